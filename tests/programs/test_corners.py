"""Shapes that the simplifier and the legalizer treat specially, and that chance seldom makes, behave as with LLVM."""

import unittest
from collections.abc import Iterator

from programs.harness import ProgramTest
from programs.test_ir import outputs
from support import PLATFORMS, Target

ROUNDS = 6
BYTES = 640

# A case's name, and instructions that read the bytes at %in and change those at %out.
Case = tuple[str, list[str]]


def odd_lanes() -> Iterator[Case]:
    """What is known of the bits of every lane says little of wider lanes that are no multiple of them."""
    shapes = (24, 4, 32, 0xFF, 0xFF0000FF), (12, 4, 16, 0xF, 0xF00F), (3, 8, 8, 1, 0x49)
    for bits, lanes, wide_bits, kept, tested in shapes:
        odd, wide = f"<{lanes} x i{bits}>", f"<{lanes * bits // wide_bits} x i{wide_bits}>"
        yield f"{odd} as {wide}", [
            f"%x = load <{lanes} x i32>, ptr %in, align 4", f"%odd = trunc <{lanes} x i32> %x to {odd}",
            f"%low = and {odd} %odd, splat (i{bits} {kept})", f"%wide = bitcast {odd} %low to {wide}",
            f"%r = and {wide} %wide, splat (i{wide_bits} {tested})", f"store {wide} %r, ptr %out, align 4"]


def extended_sums() -> Iterator[Case]:
    for extension in ("zext", "sext"):
        for lanes, bits, wide_bits in ((16, 8, 16), (16, 8, 64), (24, 8, 32), (64, 8, 32), (8, 16, 64), (8, 32, 64)):
            narrow, wide = f"<{lanes} x i{bits}>", f"<{lanes} x i{wide_bits}>"
            yield f"sum of {narrow} {extension} to {wide}", [
                f"%x = load {narrow}, ptr %in, align 4", f"%wide = {extension} {narrow} %x to {wide}",
                f"%r = call i{wide_bits} @llvm.vector.reduce.add({wide} %wide)", f"store i{wide_bits} %r, ptr %out"]


def in_line_blocks() -> Iterator[Case]:
    """A size that is not known is from 0 to 3."""
    for size in ("257", "384", "639", "%size"):
        sized = ["%word = load i32, ptr %in", "%size = lshr i32 %word, 30", "%byte = load i8, ptr %in"]
        yield f"memcpy of {size}", [*sized, f"call void @llvm.memcpy.inline(ptr %out, ptr %in, i32 {size}, i1 false)"]
        yield f"memset of {size}", [*sized, f"call void @llvm.memset.inline(ptr %out, i8 %byte, i32 {size}, i1 false)"]


CASES = [*odd_lanes(), *extended_sums(), *in_line_blocks()]


def module_text() -> str:
    lines = ["declare void @show(ptr, i32 signext)", "declare void @fill(ptr, i32 signext)"]
    for number, (_, code) in enumerate(CASES):
        lines += [f"define void @case{number}() {{",
                  *(f"%{name} = alloca [{BYTES} x i8], align 16" for name in ("in", "out")),
                  f"call void @fill(ptr %in, i32 {BYTES})", f"call void @fill(ptr %out, i32 {BYTES})", *code,
                  f"call void @show(ptr %out, i32 {BYTES})", "ret void", "}"]
    calls = [f"call void @case{number}()" for number in range(len(CASES)) for _ in range(ROUNDS)]
    return "\n".join([*lines, "define void @run() {", *calls, "ret void", "}"])


class Corners(ProgramTest):
    def test_corners(self) -> None:
        def check(target: Target) -> None:
            theirs, ours = outputs(target, module_text().replace(".inline", ""), module_text())
            self.assertEqual(len(theirs), len(CASES) * ROUNDS)
            pairs = enumerate(zip(theirs, ours, strict=True))
            self.assertFalse({CASES[line // ROUNDS][0] for line, (want, got) in pairs if want != got})

        self.check_all(check, PLATFORMS)


if __name__ == "__main__":
    unittest.main()
