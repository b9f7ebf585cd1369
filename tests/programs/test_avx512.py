"""A C program of AVX-512's intrinsics prints on every target what LLVM's code prints on Ice Lake."""

import re
import unittest

from programs.harness import ProgramTest, Reference, check_program, source_reference, with_libm
from support import OTHER_CPUS, RIFFLE, TARGETS, Target, attempt, run, scratch

ICE_LAKE = OTHER_CPUS["icelake"]


def calling(name: str, result: str, *arguments: str) -> str:
    return f"define {result} @f() {{\n%r = call {result} @llvm.x86.avx512.{name}({', '.join(arguments)})\n" \
           f"ret {result} %r\n}}\n"


class Avx512(ProgramTest):
    def test_program(self) -> None:
        expected = source_reference(ICE_LAKE, "avx512")
        with scratch() as folder:
            for_any_cpu = Reference(folder / "program.ll", expected.output)
            for_any_cpu.ir.write_text(re.sub(r'"(target|tune)-\w+"="[^"]*"', "", expected.ir.read_text()))

            def check(target: Target) -> None:
                for level in ("-O0", "-O2"):
                    check_program(target, for_any_cpu, level)

            same_layout = [target for target in TARGETS if target.pointer_bits == 64 and not target.big_endian]
            self.check_all(check, [*with_libm(same_layout), ICE_LAKE])

    def test_dot_products_take_their_older_types(self) -> None:
        operands = (f"<4 x i32> splat (i32 {lane})" for lane in (5, 0x01020380, 0x0000FF02))
        text = calling("vpdpbusd.128", "<4 x i32>", *operands)
        self.assertEqual(re.findall(r"\d+", run(RIFFLE, "run", "-", "--call", "f", stdin=text))[-1], "258")

    def test_a_rounding_control_does_not_reach_earlier_operations(self) -> None:
        text = run(RIFFLE, "-mtriple=aarch64-linux-gnu", stdin="""
            define <8 x double> @f(<8 x double> %x, <8 x double> %y) {
              %a = call <8 x double> SCALE(<8 x double> %x, <8 x double> %y, <8 x double> %x, i8 -1, i32 4)
              %b = call <8 x double> SCALE(<8 x double> %a, <8 x double> %y, <8 x double> %x, i8 -1, i32 9)
              ret <8 x double> %b
            }""".replace("SCALE", "@llvm.x86.avx512.mask.scalef.pd.512"))
        before, within, after = (part.count("fmul") for part in text.split("msr"))
        self.assertEqual((before > 0, within, after), (True, before, 0))

    def test_faulty_calls_are_refused(self) -> None:
        zeros = "<4 x float> zeroinitializer"
        for text, message in [
            (calling("vcvtss2si32", "i32", zeros, "i32 5"), "needs a rounding control of 4, or of 8 or more"),
            (calling("vcvtss2si32", "i32", zeros, "i32 1"), "must be a constant from 4 to 11"),
            (calling("vcvtsd2si32", "i32", zeros, "i32 4"), "has no form of type"),
            (calling("conflict.w.128", "<8 x i16>", "<8 x i16> zeroinitializer"), "is unknown or not supported"),
        ]:
            with self.subTest(message):
                self.assertIn(message, attempt(RIFFLE, "-", "-o", "-", stdin=text).stderr)


if __name__ == "__main__":
    unittest.main()
