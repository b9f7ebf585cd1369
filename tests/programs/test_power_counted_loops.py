"""Runs loops whose rounds POWER counts in the count register, for each width, step and kind of bound."""

import itertools
import unittest

from support import TARGETS, execute, link, riffle_object, scratch

ROUNDS = 5
JUNK = 0x1234 << 32  # above a 32-bit counter, in the register that passes it

# The store gives the counter a second use.
FUNCTION = """
define i64 @{name}(i64 %wide_start, i64 %wide_bound) noinline {{
entry:
  %start = {cast} i64 %wide_start to i{bits}
  %bound = {cast} i64 %wide_bound to i{bits}
  br label %loop
loop:
  %i = phi i{bits} [ %start, %entry ], [ %next, %loop ]
  %product = phi i64 [ 1, %entry ], [ %tripled, %loop ]
  %tripled = mul i64 %product, 3
  store volatile {stored}, ptr @seen
  %next = add i{bits} %i, {step}
  %done = icmp eq i{bits} {compared}
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %tripled
}}
"""

MODULE = """
@seen = global i64 0
@format = constant [5 x i8] c"%ld\\0A\\00"
declare i32 @printf(ptr, ...)
{functions}
define i32 @main() {{
{calls}  ret i32 0
}}
"""


def module() -> tuple[str, int]:
    functions: list[str] = []
    calls: list[str] = []
    for bits, step, bound, form, is_stored in itertools.product((32, 64), (1, -1, 4, -4), (0, 8, -8), range(3), (0, 1)):
        name = f"loop{len(functions)}"
        functions.append(FUNCTION.format(name=name, bits=bits, step=step, cast="trunc" if bits == 32 else "bitcast",
                                         stored=f"i{bits} %i" if is_stored else "i64 0",
                                         compared=("%next, %bound", "%bound, %next", f"%next, {bound}")[form]))
        start = bound - ROUNDS * step + (JUNK if bits == 32 else 0)
        calls.append(f"  %{name} = call i64 @{name}(i64 {start}, i64 {bound})\n"
                     f"  call i32 (ptr, ...) @printf(ptr @format, i64 %{name})\n")
    return MODULE.format(functions="".join(functions), calls="".join(calls)), len(calls)


class CountedLoops(unittest.TestCase):
    def test_each_loop_runs_its_rounds(self) -> None:
        text, count = module()
        for target in (target for target in TARGETS if target.triple.startswith("powerpc")):
            with self.subTest(target=target.name), scratch() as work:
                (work / "loops.ll").write_text(text)
                program = link(target, [riffle_object(target, work / "loops.ll", work / "loops.o")], work / "loops")
                self.assertEqual(execute(target, program), f"{3 ** ROUNDS}\n" * count)


if __name__ == "__main__":
    unittest.main()
