"""Turning slots into values stops short where it would take quadratic room, and the code is right all the same."""

import unittest

from programs.harness import SOURCES
from support import RIFFLE, TARGETS, attempt, execute, link, riffle_object, scratch

COUNT = 1000
HEADER = ["declare void @show(ptr, i32 signext)", "define void @run() {", "%out = alloca i32", "%total = alloca i32"]
FOOTER = ["end:", "%result = load i32, ptr %total", "store i32 %result, ptr %out", "call void @show(ptr %out, i32 4)",
          "ret void", "}"]


def added(name: str, slot: str, amount: str) -> list[str]:
    return [f"%{name}.old = load i32, ptr {slot}", f"%{name} = add i32 %{name}.old, {amount}",
            f"store i32 %{name}, ptr {slot}"]


def many_cases() -> tuple[list[str], int]:
    """Each case of a switch in a loop has its own variable, which would need a phi with an input from every case.

    The loop goes through the cases twice, and each time case i adds i to its variable and that to the total.
    """
    lines = [f"%slot{i} = alloca i32" for i in range(COUNT)] + ["%round = alloca i32", "store i32 -1, ptr %round"]
    lines += [f"store i32 0, ptr %slot{i}" for i in range(COUNT)] + ["store i32 0, ptr %total", "br label %loop"]
    lines += ["loop:", *added("next", "%round", "1"), f"%done = icmp eq i32 %next, {2 * COUNT}",
              f"%which = urem i32 %next, {COUNT}", "br i1 %done, label %end, label %choose", "choose:",
              "switch i32 %which, label %end [", *(f"i32 {i}, label %case{i}" for i in range(COUNT)), "]"]
    for i in range(COUNT):
        lines += [f"case{i}:", *added(f"own{i}", f"%slot{i}", str(i)), *added(f"sum{i}", "%total", f"%own{i}"),
                  "br label %loop"]
    return lines, 3 * sum(range(COUNT))


def nested_loops() -> tuple[list[str], int]:
    """Each loop's header is in the frontier of all the blocks inside it. Only the innermost goes round, 5 times."""
    lines = ["store i32 0, ptr %total", "br label %head0"]
    for i in range(COUNT):
        lines += [f"head{i}:", f"br label %{f'head{i + 1}' if i + 1 < COUNT else f'tail{i}'}"]
    for i in reversed(range(COUNT)):
        lines += [f"tail{i}:", *added(f"sum{i}", "%total", "1"), f"%again{i} = icmp ult i32 %sum{i}, 5",
                  f"br i1 %again{i}, label %head{i}, label %{f'tail{i - 1}' if i else 'end'}"]
    return lines, 4 + COUNT


class ManySlots(unittest.TestCase):
    def test_slots_past_the_budget_stay_in_memory(self) -> None:
        target = TARGETS[0]
        for shape in (many_cases, nested_loops):
            lines, total = shape()
            with self.subTest(shape.__name__), scratch() as work:
                (work / "test.ll").write_text("\n".join([*HEADER, *lines, *FOOTER]))
                code = riffle_object(target, work / "test.ll", work / "test.o")
                output = execute(target, link(target, [SOURCES / "show.c", code], work / "test"))
                self.assertEqual(output.strip(), total.to_bytes(4, "big" if target.big_endian else "little").hex())
                stages = attempt(RIFFLE, *target.flags, "-print-after-all", work / "test.ll", "-o", work / "test.s")
                self.assertTrue("= load" in stages.stderr.partition("; after simplify")[2], "all slots became values")


if __name__ == "__main__":
    unittest.main()
