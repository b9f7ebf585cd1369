"""Csmith's random programs compute the same checksums through riffle as through LLVM.

RIFFLE_CSMITH_PROGRAMS sets how many run on each target, and RIFFLE_CSMITH_SEED the first seed.
"""

import functools
import unittest

from programs.harness import BROAD, IS_THOROUGH, ProgramTest, check_program, count_from, reference
from support import Target, attempt, scratch

# Programs that LLVM's code cannot finish in this time are skipped.
SECONDS = 5

# Optimised programs are mostly folded away, so the seeds take turns at these.
LEVELS = ("-O2", "-O0", "-O1", "-O3")


@functools.cache
def generate(seed: int) -> str:
    """Gives nothing for the few seeds that keep Csmith busy for long."""
    with scratch() as work:
        # Csmith leaves a file in its working folder.
        result = attempt("env", "-C", work, "timeout", "60", "csmith", "--seed", str(seed))
        return result.stdout if result.returncode == 0 else ""


class Csmith(ProgramTest):
    def test_checksums(self) -> None:
        first = count_from("RIFFLE_CSMITH_SEED", 1)
        seeds = range(first, first + count_from("RIFFLE_CSMITH_PROGRAMS", 300 if IS_THOROUGH else 2))
        finished = []

        def check(case: tuple[int, Target]) -> None:
            seed, target = case
            if not generate(seed):
                return
            flags = (LEVELS[seed % len(LEVELS)], "-I/usr/include/csmith")
            expected = reference(target, f"csmith{seed}", generate(seed), flags, SECONDS)
            if expected.output is not None:
                finished.append(case)
                check_program(target, expected)

        self.check_all(check, [(seed, target) for seed in seeds for target in BROAD])
        print(f"{len(finished)} of {len(seeds) * len(BROAD)} programs finished in time")
        self.assertGreater(len(finished), len(seeds) * len(BROAD) // 2)


if __name__ == "__main__":
    unittest.main()
