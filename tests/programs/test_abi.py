"""riffle's code calls LLVM's, and LLVM's calls riffle's, through generated signatures.

RIFFLE_ABI_ROUNDS sets how many files of them run on each target, and RIFFLE_ABI_SEED the first seed.
"""

import unittest

from programs.harness import BROAD, IS_THOROUGH, ProgramTest, count_from
from programs.signatures import generate
from support import Target, attempt, clang_ir, emulator, execute, link, llc_object, riffle_object, scratch

FUNCTIONS = 16


def check(case: tuple[int, Target]) -> None:
    seed, target = case
    with scratch() as work:
        ours, theirs = [], []
        for side, text in zip(("callers", "callees"), generate(target, seed, FUNCTIONS)):
            (work / f"{side}.c").write_text(text)
            ir = clang_ir(target, work / f"{side}.c", work / f"{side}.ll", "-w", "-O1", "-fno-inline")
            ours.append(riffle_object(target, ir, work / f"{side}-riffle.o"))
            theirs.append(llc_object(target, ir, work / f"{side}-llvm.o", "-O1"))

        # clang does not always agree with itself, so its own run is the standard.
        expected = execute(target, link(target, theirs, work / "llvm"))
        for name, objects in (("calls", [ours[0], theirs[1]]), ("is called", [theirs[0], ours[1]])):
            result = attempt(*emulator(target), link(target, objects, work / "mixed"))
            wrong = [line for line in result.stdout.splitlines()[:-1] if line not in expected]
            if wrong or result.returncode or not result.stdout.endswith(" failures\n"):
                raise AssertionError(f"{target.name}, seed {seed}, where riffle's code {name}: "
                                     f"status {result.returncode}, {wrong[:5]}")


class Abi(ProgramTest):
    def test_both_ways(self) -> None:
        first = count_from("RIFFLE_ABI_SEED", 1)
        seeds = range(first, first + count_from("RIFFLE_ABI_ROUNDS", 20 if IS_THOROUGH else 1))
        self.check_all(check, [(seed, target) for seed in seeds for target in BROAD])


if __name__ == "__main__":
    unittest.main()
