"""Compiled operations against the interpreter. Each target takes another share of the cases; `hunt` runs them all."""

import unittest
from collections.abc import Sequence

from differential import edges, idioms, intrinsics, operations, patterns
from differential.cases import Case
from differential.harness import Failure, check, report
from support import ALL_TARGETS, OTHER_CPUS, TARGETS, Target, in_parallel

ROUNDS = 8


def share_of(cases: list[Case], target: Target, shares: int) -> list[Case]:
    return cases[list(ALL_TARGETS | OTHER_CPUS).index(target.name) % shares::shares]


class Operations(unittest.TestCase):
    def assert_agree(self, cases: list[Case], shares: int, targets: Sequence[Target] = TARGETS) -> None:
        self.assertGreater(len(cases), 400)
        results = in_parallel(lambda target: check(target, share_of(cases, target, shares), ROUNDS), targets)
        failures: list[Failure] = sum(results, [])
        self.assertFalse(bool(failures), report(failures))

    def test_portable_operations(self) -> None:
        self.assert_agree(operations.all_cases(), shares=11)

    def test_arithmetic_on_halves(self) -> None:
        """None of the usual targets has instructions for it."""
        cases = [case for type_ in operations.SHORT_FLOATS for operation in operations.operations(type_)
                 for case in operations.operation_cases(operation, f"{operation.name}:{type_.suffix}", 0)]
        self.assert_agree(cases, 3, [OTHER_CPUS["v1"]])

    def test_idioms(self) -> None:
        self.assert_agree(idioms.all_cases(), shares=5)

    def test_patterns(self) -> None:
        self.assert_agree(patterns.all_cases(), 1, [*TARGETS, *OTHER_CPUS.values()])

    def test_other_cpus(self) -> None:
        at_home = [case for case in intrinsics.all_cases() if case.name.startswith(("x86", "aarch64"))]
        self.assert_agree([case for case in at_home if case.name.endswith("0")], 1, list(OTHER_CPUS.values()))

    def test_avx512(self) -> None:
        cases = operations.all_cases()[::5] + idioms.all_cases() + edges.all_cases()
        self.assert_agree(cases, 7, [target for target in OTHER_CPUS.values() if target.has_avx512])

    def test_intrinsics(self) -> None:
        self.assert_agree(intrinsics.all_cases(), shares=7)

    def test_accesses_beside_unmapped_pages(self) -> None:
        self.assert_agree(edges.all_cases(), shares=1)


if __name__ == "__main__":
    unittest.main()
