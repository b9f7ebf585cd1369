"""Shapes that the simplifier and the legalizer treat specially, and that chance seldom makes, behave as with LLVM."""

import unittest
from collections.abc import Iterator, Sequence

from programs.harness import ProgramTest
from programs.test_ir import outputs
from support import ALL_TARGETS, PLATFORMS, Target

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
    for cleared in ("[333 x i8]", "<{[70 x i32], [9 x i8]}>"):
        yield f"clearing {cleared}", [f"store {cleared} zeroinitializer, ptr %out, align 1"]


def byte_differences() -> Iterator[Case]:
    """Seen as other lanes, psadbw's result has the same sum only if they are of 16 to 64 bits."""
    for bits in (2, 4, 8, 16, 32, 128):
        lanes = 128 // bits
        seen, padded = f"<{lanes} x i{bits}>", f"<{2 * lanes} x i{bits}>"
        mask = ", ".join(f"i32 {lane}" for lane in range(2 * lanes))
        yield f"sum of differences as {seen}", [
            "%x = load <16 x i8>, ptr %in", "%y = load <16 x i8>, ptr %out",
            "%sums = call <2 x i64> @llvm.x86.sse2.psad.bw(<16 x i8> %x, <16 x i8> %y)",
            f"%seen = bitcast <2 x i64> %sums to {seen}",
            f"%padded = shufflevector {seen} %seen, {seen} zeroinitializer, <{2 * lanes} x i32> <{mask}>",
            f"%r = call i{bits} @llvm.vector.reduce.add({padded} %padded)",
            f"%whole = zext i{bits} %r to i256", "store i256 %whole, ptr %out",
            # Sums are regrouped only in a function where one gains by it.
            "%wide = zext <16 x i8> %x to <16 x i32>", "%total = call i32 @llvm.vector.reduce.add(<16 x i32> %wide)",
            "%place = getelementptr i8, ptr %out, i32 32", "store i32 %total, ptr %place"]


def module_text(cases: Sequence[Case]) -> str:
    lines = ["declare void @show(ptr, i32 signext)", "declare void @fill(ptr, i32 signext)"]
    for number, (_, code) in enumerate(cases):
        lines += [f"define void @case{number}() {{",
                  *(f"%{name} = alloca [{BYTES} x i8], align 16" for name in ("in", "out")),
                  f"call void @fill(ptr %in, i32 {BYTES})", f"call void @fill(ptr %out, i32 {BYTES})", *code,
                  f"call void @show(ptr %out, i32 {BYTES})", "ret void", "}"]
    calls = [f"call void @case{number}()" for number in range(len(cases)) for _ in range(ROUNDS)]
    return "\n".join([*lines, "define void @run() {", *calls, "ret void", "}"])


class Corners(ProgramTest):
    def compare(self, cases: Sequence[Case], targets: Sequence[Target]) -> None:
        def check(target: Target) -> None:
            text = module_text(cases)
            theirs, ours = outputs(target, text.replace(".inline", ""), text)
            self.assertEqual(len(theirs), len(cases) * ROUNDS)
            pairs = enumerate(zip(theirs, ours, strict=True))
            self.assertFalse({cases[line // ROUNDS][0] for line, (want, got) in pairs if want != got})

        self.check_all(check, targets)

    def test_corners(self) -> None:
        self.compare([*odd_lanes(), *extended_sums(), *in_line_blocks()], PLATFORMS)

    def test_sums_of_byte_differences(self) -> None:
        self.compare([*byte_differences()], [ALL_TARGETS["sse2"]])


if __name__ == "__main__":
    unittest.main()
