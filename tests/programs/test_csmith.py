"""Csmith's random programs compute the same checksums through riffle as through LLVM.

RIFFLE_CSMITH_PROGRAMS sets how many run on each target, and RIFFLE_CSMITH_SEED the first seed.
"""

import functools
import unittest

from programs.harness import ProgramTest, check_program, count_from, reference
from support import TARGETS, Target, attempt, scratch

# Programs that LLVM's code cannot finish in this time are skipped.
SECONDS = 2

# Optimised programs are mostly folded away, so the seeds take turns at these.
LEVELS = ("-O2", "-O0", "-O1", "-O3")


@functools.cache
def generate(seed: int) -> str:
    with scratch() as work:
        # Csmith leaves a file in its working folder.
        return attempt("env", "-C", work, "csmith", "--seed", str(seed)).stdout


class Csmith(ProgramTest):
    def test_checksums(self) -> None:
        first = count_from("RIFFLE_CSMITH_SEED", 1)
        seeds = range(first, first + count_from("RIFFLE_CSMITH_PROGRAMS", 4))
        finished = []

        def check(case: tuple[int, Target]) -> None:
            seed, target = case
            flags = (LEVELS[seed % len(LEVELS)], "-I/usr/include/csmith")
            expected = reference(target, f"csmith{seed}", generate(seed), flags, SECONDS)
            if expected.output is not None:
                finished.append(case)
                check_program(target, expected)

        self.check_all(check, [(seed, target) for seed in seeds for target in TARGETS])
        print(f"{len(finished)} of {len(seeds) * len(TARGETS)} programs finished in time")
        self.assertGreater(len(finished), len(seeds) * len(TARGETS) // 2)


if __name__ == "__main__":
    unittest.main()
