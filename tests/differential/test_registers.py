"""Callee-saved registers survive, and nothing is left in the others across a call."""

import unittest

from differential.batch import Batch
from differential.cases import Case
from differential.harness import Failure, Harness, check, report
from differential.values import Operand, Type, parse_types
from support import PLATFORMS, TARGETS, Target, in_parallel, scratch

KEPT, CHANGED = 0, 2  # as in protocol.h

# Frames that a prologue makes in different ways.
FRAMES = {"plain": "", "aligned": "alloca i8, align 256", "large": "alloca [70000 x i8]",
          "variable": "alloca i8, i32 %n"}

# Instructions that each change a callee-saved register.
VANDALS = {"x86": ("not %rbx", "not %rbp", "not %r15"),
           "aarch64": ("mvn x19, x19", "mvn x28, x28", "fneg d8, d8", "fneg d15, d15"),
           "armv7": ("mvn r4, r4", "mvn r10, r10", "vmvn d8, d8", "vmvn d15, d15"),
           "power": ("not 14, 14", "not 30, 30", "fneg 14, 14", "fneg 31, 31", "vnot 20, 20", "vnot 31, 31",
                     "crnot 8, 8", "crnot 19, 19")}


def crowded(types: list[Type], count: int, frame: str, calls: bool) -> Case:
    """Every value is live in a loop, with the results of compares too."""
    case = Case(f"{count} of {'+'.join(each.suffix for each in types)}, {frame}, calls {calls}", is_straight=False)
    case.lines.append("entry:")
    if FRAMES[frame]:
        case.lines += [f"  %n = add {case.load(Operand(Type(32), (1, 99)))}, 0", f"  %room = {FRAMES[frame]}",
                       "  store volatile i8 1, ptr %room"]
    values = [case.load(Operand(type_)) for type_ in types for _ in range(count)]
    tests = [case.compare("ult", left, right.text) for left, right in zip(values[:min(count - 1, 8)], values[1:])]
    case.lines += ["  br label %loop", "loop:", "  %round = phi i32 [0, %entry], [%next, %loop]"]
    if calls:
        case.clobber_registers()
    for value in values + [case.cast("zext", test, test.type.with_bits(8)) for test in tests]:
        case.store(value)
    case.lines += ["  %next = add i32 %round, 1", "  %again = icmp ult i32 %round, 2",
                   "  br i1 %again, label %loop, label %done", "done:"]
    return case


def vandalism(target: Target) -> list[int]:
    """The outcomes of an empty case, and of one for each vandal."""
    lines = [f'  call void asm sideeffect "{line}", ""()' for line in ("", *VANDALS[target.arch])]
    batch = Batch([Case("vandal", lines=[line]) for line in lines], 1)
    with scratch() as folder:
        harness = Harness(target, folder, 1, ["llc-22"])
        harness.build(batch)
        return [results[0] for results in harness.execute(batch)]


class Registers(unittest.TestCase):
    def test_crowded_frames(self) -> None:
        mixes = [parse_types(mix) for mix in ("i32", "i64", "f32", "f64", "v2i32", "v4i32", "v8f32", "i32 f64 v16i8")]
        cases = [crowded(types, count, frame, calls) for types in mixes for count in (1, 2, 5, 11, 20, 36, 70)
                 for frame in FRAMES for calls in (False, True)]
        failures: list[Failure] = sum(in_parallel(lambda target: check(target, cases, 2), TARGETS), [])
        self.assertFalse(bool(failures), report(failures)[:4000])

    def test_the_runner_sees_each_kind_of_register(self) -> None:
        for target, outcomes in zip(PLATFORMS, in_parallel(vandalism, PLATFORMS)):
            self.assertEqual(outcomes, [KEPT] + [CHANGED] * len(VANDALS[target.arch]), target.name)


if __name__ == "__main__":
    unittest.main()
