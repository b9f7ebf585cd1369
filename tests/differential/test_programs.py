"""Generated programs against the interpreter. Each target takes other seeds; `hunt` runs many more."""

import unittest

from differential.harness import Failure, check, report
from differential.programs import program
from support import ALL_TARGETS, OTHER_CPUS, TARGETS, Target, in_parallel

PROGRAMS, ROUNDS = 300, 8


def check_programs(target: Target, count: int = PROGRAMS) -> list[Failure]:
    first = list(ALL_TARGETS | OTHER_CPUS).index(target.name) * PROGRAMS
    return check(target, [program(seed, target.has_avx512) for seed in range(first, first + count)], ROUNDS)


class Programs(unittest.TestCase):
    def test_programs(self) -> None:
        failures: list[Failure] = sum(in_parallel(check_programs, TARGETS), [])
        self.assertFalse(bool(failures), report(failures))

    def test_avx512(self) -> None:
        targets = [target for target in OTHER_CPUS.values() if target.has_avx512]
        failures: list[Failure] = sum(in_parallel(lambda target: check_programs(target, PROGRAMS // 3), targets), [])
        self.assertFalse(bool(failures), report(failures))


if __name__ == "__main__":
    unittest.main()
