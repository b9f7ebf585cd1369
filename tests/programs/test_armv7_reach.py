"""ARMv7's loads reach only 1020 or 4095 bytes: literals in long functions, and spills in large frames, still work."""

import unittest

from support import ALL_TARGETS, RIFFLE, clang_ir, execute, link, llc_object, riffle_object, run, scratch

PROLOGUE = """
#include <stdio.h>
typedef unsigned Words __attribute__((vector_size(16)));
volatile unsigned input = 12345;
volatile Words wide_input = {1, 2, 3, 4};
unsigned table[400];
"""


def many_literals() -> str:
    """More literals than one pool holds, in one block, and then in many."""
    steps = [f"v = (v ^ (Words){{{i * 7919}, {i}, 3, {i * i}}}) * wide_input; d = d * 0.5 + {i}.37; table[{i}] = input;"
             for i in range(400)]
    guarded = [f"if (input & {1 << i % 16}) {{ {step} }}" for i, step in enumerate(steps[:100])]
    return "\n".join(["Words v = wide_input; double d = input;", *steps, *guarded,
                      'printf("%u %u %u %u %f %u\\n", v[0], v[1], v[2], v[3], d, table[399]);'])


def many_spills() -> str:
    """So many live values that spill slots, and the array above them, are out of reach with every register in use."""
    count = 270
    loads = [f"Words v{i} = wide_input; unsigned w{i} = input; halves[{i * 9}] = w{i} + {i};" for i in range(count)]
    sums = [f"v = v * wide_input + v{i}; w = w * input + w{i} + halves[{i * 9}];" for i in reversed(range(count))]
    return "\n".join(["volatile unsigned short halves[3000]; Words v = {0}; unsigned w = 0;", *loads, *sums,
                      'printf("%u %u %u %u %u\\n", v[0], v[1], v[2], v[3], w);'])


class Reach(unittest.TestCase):
    def check(self, body: str) -> None:
        target = ALL_TARGETS["armv7"]
        with scratch() as folder:
            source, assembly = folder / "long.c", folder / "long.s"
            source.write_text(f"{PROLOGUE}\nint main(void) {{\n{body}\n}}\n")
            ir = clang_ir(target, source, folder / "long.ll", "-ffp-contract=off")
            run(RIFFLE, *target.flags, ir, "-o", assembly)
            inputs = [llc_object(target, ir, folder / "llc.o", "-O0"), riffle_object(target, ir, folder / "riffle.o"),
                      assembly]
            expected, *results = (execute(target, link(target, [path], folder / "long")) for path in inputs)
        self.assertEqual(results, [expected, expected])

    def test_literals(self) -> None:
        self.check(many_literals())

    def test_spills(self) -> None:
        self.check(many_spills())


if __name__ == "__main__":
    unittest.main()
