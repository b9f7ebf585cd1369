"""riffle's code calls LLVM's, and LLVM's calls riffle's, through generated signatures: in C, and in IR.

RIFFLE_ABI_ROUNDS sets how many files of them run on each target, and RIFFLE_ABI_SEED the first seed.
"""

import unittest
from pathlib import Path

from programs import ir_signatures
from programs.harness import BROAD, IS_THOROUGH, SOURCES, ProgramTest, count_from
from programs.signatures import generate
from support import Target, attempt, clang_ir, emulator, execute, link, llc_object, riffle_object, scratch

FUNCTIONS = 16
IR_FUNCTIONS = 24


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


def wrong_cases(target: Target, objects: list[Path], cases: list[ir_signatures.Case]) -> set[int]:
    program = link(target, [SOURCES / "run_cases.c", *objects], objects[0].with_name("mixed"))
    faulted, digits = execute(target, program).split("\n")
    seen = bytes.fromhex(digits)
    return {*map(int, faulted.split()),
            *(i for i, case in enumerate(cases)
              if any(not seen.startswith(value, offset) for offset, value in case.expected.items()))}


def check_ir(case: tuple[int, Target]) -> None:
    seed, target = case
    *modules, cases = ir_signatures.generate(target, seed, IR_FUNCTIONS)
    with scratch() as work:
        ours, theirs = [], []
        for side, text in zip(("callers", "callees"), modules):
            (work / f"{side}.ll").write_text(text)
            ours.append(riffle_object(target, work / f"{side}.ll", work / f"{side}-riffle.o"))
            try:
                theirs.append(llc_object(target, work / f"{side}.ll", work / f"{side}-llvm.o", "-O1"))
            except AssertionError as error:  # a rare module crashes llc; another takes its place, but only once
                if "Stack dump" not in str(error) or seed < 0:
                    raise
                check_ir((-seed - 1, target))
                return
        wrong = {"calls": wrong_cases(target, [ours[0], theirs[1]], cases),
                 "is called": wrong_cases(target, [theirs[0], ours[1]], cases)}
        if any(wrong.values()):  # where llc's code disagrees with itself, riffle's need only agree with itself
            excused = wrong_cases(target, theirs, cases)
            assert len(excused) < len(cases) // 2, f"{target.name}, seed {seed}: llc fails {len(excused)} cases"
            wrong = {name: numbers - excused for name, numbers in wrong.items()}
            wrong["calls itself"] = wrong_cases(target, ours, cases)
    failures = [f"{target.name}, seed {seed}, where riffle's code {name}: {cases[i].description}"
                for name, numbers in wrong.items() for i in sorted(numbers)]
    if failures:
        raise AssertionError("\n".join(failures))


def rounds() -> list[tuple[int, Target]]:
    first = count_from("RIFFLE_ABI_SEED", 1)
    seeds = range(first, first + count_from("RIFFLE_ABI_ROUNDS", 20 if IS_THOROUGH else 1))
    return [(seed, target) for seed in seeds for target in BROAD]


class Abi(ProgramTest):
    def test_signatures_of_c(self) -> None:
        self.check_all(check, rounds())

    def test_signatures_of_ir(self) -> None:
        self.check_all(check_ir, rounds())


if __name__ == "__main__":
    unittest.main()
