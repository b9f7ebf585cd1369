"""Compiled operations against the interpreter. Each target takes another share of the cases; `hunt` runs them all."""

import unittest

from differential import edges, idioms, intrinsics, operations
from differential.cases import Case
from differential.harness import Failure, check, report
from support import ALL_TARGETS, TARGETS, Target, in_parallel

ROUNDS = 8


def share_of(cases: list[Case], target: Target, shares: int) -> list[Case]:
    return cases[list(ALL_TARGETS).index(target.name) % shares::shares]


class Operations(unittest.TestCase):
    def assert_agree(self, cases: list[Case], shares: int) -> None:
        self.assertGreater(len(cases), 1000)
        results = in_parallel(lambda target: check(target, share_of(cases, target, shares), ROUNDS), TARGETS)
        failures: list[Failure] = sum(results, [])
        self.assertFalse(bool(failures), report(failures))

    def test_portable_operations(self) -> None:
        self.assert_agree(operations.all_cases(), shares=11)

    def test_idioms(self) -> None:
        self.assert_agree(idioms.all_cases(), shares=5)

    def test_intrinsics(self) -> None:
        self.assert_agree(intrinsics.all_cases(), shares=7)

    def test_accesses_beside_unmapped_pages(self) -> None:
        self.assert_agree(edges.all_cases(), shares=1)


if __name__ == "__main__":
    unittest.main()
