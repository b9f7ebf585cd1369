"""A switch with very many scattered cases searches a table: every case, and the values beside each, must arrive."""

import random
import re
import unittest

from support import RIFFLE, TARGETS, execute, link, riffle_object, run, scratch

WIDTHS = {15: 600, 32: 700, 40: 513, 64: 1025}  # with the number of cases
ARMS, MISSED = 37, -1


def signed(value: int, bits: int) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def cases_of(bits: int) -> dict[int, int]:
    """Each value with its arm. Some are neighbours, and at two widths the type's ends are among them."""
    rng, least = random.Random(bits), -1 << bits - 1
    spacing = (1 << bits) // WIDTHS[bits]
    cases = {least + i * spacing + rng.randrange(1, spacing // 8 + 2): rng.randrange(ARMS) for i in range(WIDTHS[bits])}
    cases |= {value + 1: arm for value, arm in list(cases.items())[::50]}
    return cases | ({least: 0, ~least: 1} if bits % 32 == 0 else {})


def checker(bits: int) -> str:
    """Its result is the number of probes that went astray."""
    cases, word = cases_of(bits), f"i{bits}"
    probes = sorted({signed(value + step, bits) for value in [*cases, 1 << bits - 1] for step in (-1, 0, 1)})
    labels = " ".join(f"{word} {value}, label %arm{arm}" for value, arm in cases.items())
    arms = "".join(f"arm{arm}:\n br label %end\n" for arm in range(ARMS))
    results = "".join(f", [{arm}, %arm{arm}]" for arm in range(ARMS))
    rows = ", ".join(f"[2 x i64] [i64 {value}, i64 {cases.get(value, MISSED)}]" for value in probes)
    return f"""
@probes{bits} = constant [{len(probes)} x [2 x i64]] [{rows}]
define i32 @check{bits}() {{
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %end]
  %wrong = phi i32 [0, %entry], [%more, %end]
  %row = getelementptr [2 x i64], ptr @probes{bits}, i32 %i
  %pair = load [2 x i64], ptr %row
  %wide = extractvalue [2 x i64] %pair, 0
  %expected = extractvalue [2 x i64] %pair, 1
  %value = {'bitcast' if bits == 64 else 'trunc'} i64 %wide to {word}
  switch {word} %value, label %end [{labels}]
{arms}end:
  %arm = phi i64 [{MISSED}, %loop]{results}
  %differs = icmp ne i64 %arm, %expected
  %one = zext i1 %differs to i32
  %more = add i32 %wrong, %one
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, {len(probes)}
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}}
"""


def module_text() -> str:
    calls = "".join(f"  %r{bits} = call i32 @check{bits}()\n" for bits in WIDTHS)
    arguments = "".join(f", i32 %r{bits}" for bits in WIDTHS)
    return ("".join(map(checker, WIDTHS)) + '@format = constant [13 x i8] c"%d %d %d %d\\0A\\00"\n'
            f"declare i32 @printf(ptr, ...)\ndefine i32 @main() {{\n{calls}"
            f"  call i32 (ptr, ...) @printf(ptr @format{arguments})\n  ret i32 0\n}}\n")


class Lookup(unittest.TestCase):
    def test_every_value_arrives(self) -> None:
        with scratch() as work:
            source = work / "switches.ll"
            source.write_text(module_text())
            for target in TARGETS:
                with self.subTest(target=target.name):
                    assembly = run(RIFFLE, *target.flags, source, "-o", "-")
                    self.assertEqual(len(re.findall(r"riffle\.cases\.\d+:", assembly)), len(WIDTHS))
                    program = link(target, [riffle_object(target, source, work / "switches.o")], work / "switches")
                    self.assertEqual(execute(target, program), "0 0 0 0\n")
            self.assertEqual(run(RIFFLE, "run", source), "0 0 0 0\n")


if __name__ == "__main__":
    unittest.main()
