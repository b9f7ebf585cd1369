"""Every architecture's control registers on every target, and the sticky saturation flags at home."""

import re
import unittest
from dataclasses import replace
from itertools import product

from differential import intrinsics
from differential.values import splat
from programs.harness import SOURCES
from support import (ALL_TARGETS, OTHER_CPUS, PLATFORMS, RIFFLE, Target, attempt, execute, link, llc_object,
                     riffle_object, scratch)


# For each family: the code that clears the flag, that which leaves its register in %r, and the flag's bit.
SATURATION = {
    "aarch64": ("call void @llvm.aarch64.set.fpsr(i64 0)",
                "%w = call i64 @llvm.aarch64.get.fpsr()\n%r = trunc i64 %w to i32", 27),
    "arm": ("call void @llvm.arm.set.fpscr(i32 0)", "%r = call i32 @llvm.arm.get.fpscr()", 27),
    "ppc": ("call void @llvm.ppc.altivec.mtvscr(<4 x i32> <i32 65536, i32 0, i32 0, i32 0>)",
            "%w = call <8 x i16> @llvm.ppc.altivec.mfvscr()\n%v = bitcast <8 x i16> %w to <4 x i32>\n"
            "%r = extractelement <4 x i32> %v, i32 0", 0),
}
SATURATES = r"\.(scalar\.)?(sq|uq|suq|usq|vq)|altivec\.v((add|sub)[su][bhw]s|pk\w+s|mhr?add|msum.hs|sum|ct[su]xs)"


def error(body: str, target: str) -> str:
    text = f"define void @f(i32 %x, <4 x i32> %v, ptr %p) {{\n{body}\nret void\n}}\n!0 = !{{!\"sp\"}}\n"
    result = attempt(RIFFLE, *ALL_TARGETS[target].flags, "-filetype=null", stdin=text)
    return result.stderr if result.returncode == 1 else ""


def saturation_probe(number: int, form: intrinsics.Form, lanes: tuple[int, int], hides: bool) -> str:
    """A function that gives the flag after the intrinsic. Its operands are constants, unless it hides the first."""
    clear, read, bit = SATURATION[form.family]
    operands = [each.operand for each in form.parameters if each.operand]
    values = [splat(operand.type, operand.within[0] if operand.within else lanes[i > 0] % (1 << operand.type.bits))
              for i, operand in enumerate(operands)]
    is_overloaded = form.family != "ppc" and not form.name.endswith(".scalar")
    name = f"{form.name}.{form.results[0].suffix}" if is_overloaded else form.name
    first = operands[0].type
    load = f"store volatile {first} {values[0]}, ptr @sink\n%x = load volatile {first}, ptr @sink\n"
    arguments = ", ".join(f"{operand.type} {value}"
                          for operand, value in zip(operands, ["%x" if hides else values[0], *values[1:]]))
    return (f"define internal void @work{number}() {{\n{load}%y = call {form.results[0]} @{name}({arguments})\n"
            f"store volatile {form.results[0]} %y, ptr @sink\nret void\n}}\n"
            f"define internal i32 @probe{number}() {{\n{clear}\ncall void @work{number}()\n{read}\n"
            f"%s = lshr i32 %r, {bit}\n%b = and i32 %s, 1\nret i32 %b\n}}\n")


class ControlRegisters(unittest.TestCase):
    def test_each_register_acts_on_each_target(self) -> None:
        for target, level in product(PLATFORMS, ("-O0", "-O2")):
            with self.subTest(target.name, level=level), scratch() as folder:
                code = riffle_object(target, SOURCES / "control_registers.ll", folder / "registers.o", level)
                program = link(target, ["-frounding-math", SOURCES / "control_registers.c", code], folder / "program")
                self.assertEqual(execute(target, program), "right\n")

    def test_a_mode_that_the_target_lacks_is_refused(self) -> None:
        flush = "%on = or i32 %x, 32768\nstore i32 %on, ptr %p\ncall void @llvm.arm.set.fpscr(i32 %on)"
        self.assertIn("changes the bits 0x8000 of FPSCR, for which this target has no mode", error(flush, "avx2"))
        self.assertEqual(error(flush, "armv7"), "")
        self.assertIn("bits 0x1000000 of FPCR", error("call void @llvm.aarch64.set.fpcr(i64 16777216)", "pwr8"))
        self.assertIn("of VSCR", error("call void @llvm.ppc.altivec.mtvscr(<4 x i32> zeroinitializer)", "avx2"))
        self.assertIn("of the rounding mode", error("call void @llvm.set.rounding(i32 4)", "aarch64"))

    def test_other_named_registers_are_refused(self) -> None:
        self.assertRegex(error("call i64 @llvm.read_register.i64(metadata !0)", "aarch64"), ":2:43: error: only the")
        self.assertIn("of 64 bits", error('call i32 @llvm.read_register.i32(metadata !{!"fpcr"})', "aarch64"))

    def test_the_interpreter_only_rounds_to_nearest(self) -> None:
        text = ("define i32 @f(i32 %mode) {\ncall void @llvm.set.rounding(i32 %mode)\n"
                "%r = call i32 @llvm.get.rounding()\nret i32 %r\n}\n")
        nearest, up = (attempt(RIFFLE, "run", "-interpret", "-", "--call", "f", mode, stdin=text) for mode in "12")
        self.assertEqual(nearest.stdout, "1\n")
        self.assertIn("a rounding mode other than to nearest", up.stderr)

    def test_the_saturation_flag_is_refused_abroad(self) -> None:
        body = ("%s = call <4 x i32> @llvm.aarch64.neon.sqadd.v4i32(<4 x i32> %v, <4 x i32> %v)\n"
                "store <4 x i32> %s, ptr %p\ncall i64 @llvm.aarch64.get.fpsr()")
        self.assertIn("it saturates and the module reads FPSR", error(body, "avx2"))
        self.assertEqual(error(body, "aarch64"), "")

    def check_saturation(self, target: Target, family: str) -> None:
        probes = [(form, lane) for form in intrinsics.forms() if form.family == family
                  and re.search(SATURATES, form.name) and all(each.operand for each in form.parameters)
                  for first in [form.parameters[0].operand] if first
                  for least, large in [(1 << first.type.bits - 1, 0x7F7F7F7F7F7F7F7F)]
                  for lane in ((1, 1), (1, -1), (large, large), (least, least), (least, 1))]
        calls = "".join(f"%f{i} = call i32 @probe{i}()\n%c{i} = add i32 %f{i}, 48\ncall i32 @putchar(i32 %c{i})\n"
                        for i in range(len(probes)))
        outputs = []
        for build, hides in ((riffle_object, False), (llc_object, True)):  # llc folds some, and loses the flag
            with scratch() as folder:
                (folder / "probes.ll").write_text(
                    "@sink = global <4 x i32> zeroinitializer\ndeclare i32 @putchar(i32 signext)\n"
                    + "".join(saturation_probe(i, *probe, hides) for i, probe in enumerate(probes))
                    + f"define i32 @main() {{\n{calls}ret i32 0\n}}\n")
                code = build(target, folder / "probes.ll", folder / "probes.o", f"-mattr={intrinsics.HOMES[family][1]}")
                outputs.append(execute(target, link(target, [code], folder / "program")))
        ours, theirs = outputs
        self.assertEqual(set(theirs), {"0", "1"})
        self.assertEqual([(form.label, lane, flag) for (form, lane), flag, right in zip(probes, ours, theirs)
                          if flag != right], [])

    def test_each_saturating_intrinsic_sets_the_flag_as_with_llc(self) -> None:
        for family in SATURATION:
            with self.subTest(family):
                target = ALL_TARGETS[intrinsics.HOMES[family][0]]
                if target.arch == "aarch64":  # for the extensions
                    target = replace(target, emulator=OTHER_CPUS["v1"].emulator)
                self.check_saturation(target, family)


if __name__ == "__main__":
    unittest.main()
