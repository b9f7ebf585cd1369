"""Runs generated functions in which many values live across statements with ties, named registers and clobbers.

Each statement spoils all that it may. The same program with plain C in their place must print the same.
"""

import os
import random
import unittest
from typing import NamedTuple

from support import PLATFORMS, Target, clang_ir, execute, link, riffle_object, scratch

FUNCTIONS = int(os.environ.get("RIFFLE_SAMPLES", "12"))


class Dialect(NamedTuple):
    add: str  # of {1} to {0}
    move: str
    spoil: str
    registers: list[str]


DIALECTS = {
    "x86": Dialect("add {1}, {0};", "mov {1}, {0};", "mov $-1, %%{0};",
                   ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r11", "r12", "r15"]),
    "aarch64": Dialect("add {0}, {0}, {1};", "mov {0}, {1};", "mov {0}, -1;",
                       [f"x{n}" for n in (0, 1, 2, 8, 9, 16, 17, 19, 20, 28, 30)]),
    "armv7": Dialect("add {0}, {0}, {1};", "mov {0}, {1};", "mvn {0}, #0;",
                     [f"r{n}" for n in (0, 1, 2, 3, 4, 8, 12, 14)]),
    "power": Dialect("add {0},{0},{1};", "mr {0},{1};", "li %%{0},-1;",
                     [f"r{n}" for n in (0, 3, 4, 5, 11, 12, 14, 30)]),
}


def statement(dialect: Dialect, rng: random.Random, count: int) -> tuple[str, str]:
    """In assembly, and in C."""
    x, y = (f"v{i}" for i in rng.sample(range(count), 2))
    a, b = (f"v{rng.randrange(count)}" for _ in range(2))
    first, second, third, *others = rng.sample(dialect.registers, rng.randrange(3, 8))
    spoil = "".join(dialect.spoil.format(name) for name in others)
    clobbers = ", ".join(f'"{name}"' for name in ["cc", *others])
    add, move = dialect.add.format, dialect.move.format
    kind = rng.randrange(5)
    if kind == 0:
        return f'asm("{spoil}{add("%0", "%2")}" : "=r"({x}) : "0"({a}), "r"({b}) : {clobbers});', f"{x} = {a} + {b};"
    if kind == 1:
        code = move("%0", "%1") + spoil + add("%0", "%2") + add("%0", "%1")
        return f'asm("{code}" : "=&r"({x}) : "r"({a}), "r"({b}) : {clobbers});', f"{x} = 2 * {a} + {b};"
    if kind == 2:
        code = add("%0", "%1") + spoil + add("%1", "%0")
        return (f'asm("{code}" : "=r"({x}), "=r"({y}) : "0"({a}), "1"({b}) : {clobbers});',
                f"{{ Word a = {a}, b = {b}; {x} = a + b; {y} = a + 2 * b; }}")
    if kind == 3:
        code = move("%0", "%1") + spoil + add("%0", "%2")
        return (f'{{ register Word r asm("{first}"), s asm("{second}") = {a}, t asm("{third}") = {b};'
                f'asm("{code}" : "=&r"(r) : "r"(s), "r"(t) : {clobbers}); {x} = r; }}', f"{x} = {a} + {b};")
    plain = rng.choice([f"{x} = other({a});", f"{x} ^= {a} >> ({b} & 7);", f"if ({a} & 4) {x} = {b} * 3;"])
    return plain, plain


def programs(target: Target) -> list[str]:
    rng = random.Random(1)
    texts = ["int printf(const char *, ...); typedef unsigned long Word;"
             "__attribute__((weak)) Word other(Word x) { return x * 5 + 1; }\n"] * 2
    for function in range(FUNCTIONS):
        count = rng.choice([3, 8, 16, 40])
        start = "".join(f"Word v{i} = other(n + {i});" for i in range(count))
        steps = [statement(DIALECTS[target.arch], rng, count) for _ in range(30)]
        end = " ^ ".join(f"v{i} * {2 * i + 1}" for i in range(count))
        for side in range(2):
            lines = [step[side] for step in steps]
            texts[side] += "\n".join([f"__attribute__((weak)) Word f{function}(Word n) {{ {start}", *lines[:8],
                                      "while (n--) {", *lines[8:16], "if (v0 & 2) {", *lines[16:22], "} }",
                                      *lines[22:], f"return {end}; }}\n"])
    calls = "".join(f'printf("%lx\\n", f{function}(7));' for function in range(FUNCTIONS))
    return [f"{text}int main(void) {{ {calls} }}\n" for text in texts]


class Allocation(unittest.TestCase):
    def test_generated(self) -> None:
        for target in PLATFORMS:
            with self.subTest(target=target.name), scratch() as folder:
                with_assembly, plain = folder / "assembly.c", folder / "plain.c"
                for path, text in zip((with_assembly, plain), programs(target)):
                    path.write_text(text)
                expected = execute(target, link(target, [plain], folder / "program"))
                ir = clang_ir(target, with_assembly, folder / "program.ll")
                for level in ("-O0", "-O2"):
                    built = link(target, [riffle_object(target, ir, folder / "program.o", level)], folder / "program")
                    self.assertEqual(execute(target, built), expected)


if __name__ == "__main__":
    unittest.main()
