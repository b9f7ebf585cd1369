"""`riffle run` and `riffle intrinsics`."""

import unittest

from support import PLATFORMS, RIFFLE, ROOT, attempt, run

MODES: list[list[str]] = [[], ["--interpret"]]

FUNCTIONS = """
target triple = "aarch64-linux-gnu"
define <4 x i32> @add(<4 x i32> %a, <4 x i32> %b) {
  %sum = add <4 x i32> %a, %b
  ret <4 x i32> %sum
}
define internal {<2 x float>, double, i1} @halves(<2 x float> %a, double %b, i8 signext %c) {
  %x = fmul <2 x float> %a, splat (float 0.5)
  %y = fmul double %b, 0.5
  %z = icmp slt i8 %c, 0
  %1 = insertvalue {<2 x float>, double, i1} poison, <2 x float> %x, 0
  %2 = insertvalue {<2 x float>, double, i1} %1, double %y, 1
  %3 = insertvalue {<2 x float>, double, i1} %2, i1 %z, 2
  ret {<2 x float>, double, i1} %3
}
define i64 @divide(i64 %a, i64 %b) {
  %quotient = sdiv i64 %a, %b
  ret i64 %quotient
}
define i128 @wide() {
  ret i128 0
}
define i32 @main(i32 %count, ptr %arguments) {
  %at = getelementptr ptr, ptr %arguments, i32 1
  %first = load ptr, ptr %at
  %letter = load i8, ptr %first
  %wide = zext i8 %letter to i32
  %status = add i32 %wide, %count
  ret i32 %status
}
"""

HELLO = """
@hello = constant [6 x i8] c"hello\\00"
@bye = constant [4 x i8] c"bye\\00"
declare i32 @puts(ptr)
declare i32 @atexit(ptr)
define void @leave() {
  call i32 @puts(ptr @bye)
  ret void
}
define i32 @main() {
  call i32 @atexit(ptr @leave)
  call i32 @puts(ptr @hello)
  ret i32 0
}
"""


class Run(unittest.TestCase):
    def assert_prints(self, expected: str, *arguments: str) -> None:
        for mode in MODES:
            self.assertEqual(run(RIFFLE, "run", "-verify", *mode, "-", "--call", *arguments, stdin=FUNCTIONS), expected)

    def assert_refused(self, message: str, *arguments: str, stdin: str = FUNCTIONS) -> None:
        result = attempt(RIFFLE, "run", "-", *arguments, stdin=stdin)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn(message, result.stderr)

    def test_every_error_names_the_file(self) -> None:
        text = "declare void @absent()\ndefine void @f(i8 %x) { call void @absent()\n ret void }"
        for arguments in ("", "--call f", "--call f x", "--call f 1", "--call f 1 --interpret"):
            self.assert_refused("<stdin>:", *arguments.split(), stdin=text)

    def test_numbers_and_vectors(self) -> None:
        self.assert_prints("11,22,33,-36\n", "add", "1,2,3,4", "10,20,30,-40")
        self.assert_prints("15,18,19,20\n", "add", "-1,2,3,4", "0x10")
        self.assert_prints("4294967295,0,1,2\n", "add", "0,1,2,3", "4294967295", "--unsigned")
        self.assert_prints("0.05,-inf\n1e+100\n1\n", "halves", "0.1,-inf", "2e100", "-128")
        self.assert_prints("-4611686018427387904\n", "divide", "-9223372036854775808", "2")

    def test_main_gets_its_arguments(self) -> None:
        for mode in MODES:
            result = attempt(RIFFLE, "run", *mode, "-", "--", "-x", "y", stdin=FUNCTIONS)
            self.assertEqual(result.returncode, ord("-") + 3)

    def test_main_uses_the_c_library(self) -> None:
        self.assertEqual(run(RIFFLE, "run", "-", stdin=HELLO), "hello\nbye\n")

    def test_mistakes(self) -> None:
        self.assert_refused("defines no function '@absent'", "--call", "absent")
        self.assert_refused("defines no function '@main'", stdin="")
        self.assert_refused("takes 2 arguments, not 1", "--call", "add", "1")
        self.assert_refused("argument 2 takes 4 numbers, or one for every lane, not 3", "--call", "add", "1", "1,2,3")
        self.assert_refused("'x' is not a number that fits i32", "--call", "add", "1,x,3,4", "1")
        self.assert_refused("'' is not a number", "--call", "add", "1,2,3,4,", "1")
        self.assert_refused("'256' is not a number that fits i8", "--call", "halves", "1", "1", "256")
        self.assert_refused("'1e39' is not a number that fits f32", "--call", "halves", "1e39", "1", "1")
        self.assert_refused("up to 64 bits", "--call", "wide")
        self.assert_refused("the interpreter stopped", "--interpret", "--call", "divide", "1", "0")
        self.assert_refused("the interpreter stopped", "--interpret", stdin=HELLO)
        self.assert_refused("takes no -mtriple", "-mtriple=aarch64-linux-gnu")

    def test_demo(self) -> None:
        shown = run(ROOT / "examples" / "demo", RIFFLE)
        self.assertRegex(shown, r"(?s)uqrshrn\t.*vqrshrn.*vpackuswb.*\n255,255,255,225,150,75,15,0\n$")


class Intrinsics(unittest.TestCase):
    def test_native_at_home_and_expanded_abroad(self) -> None:
        form = r"llvm.aarch64.neon.sqrshl +{} +\d+  <8 x i16> \(<8 x i16>, <8 x i16>\)\n"
        self.assertRegex(run(RIFFLE, "intrinsics", "sqrshl", "-march=aarch64"), form.format("native"))
        self.assertRegex(run(RIFFLE, "intrinsics", "sqrshl", "-march=x86-64"), form.format("expanded"))

    def test_features_matter(self) -> None:
        self.assertIn("expanded", run(RIFFLE, "intrinsics", "ssse3.pshuf.b", "-march=x86-64"))
        self.assertIn("native", run(RIFFLE, "intrinsics", "ssse3.pshuf.b", "-march=x86-64", "-mattr=+ssse3"))

    def test_every_form_compiles_everywhere(self) -> None:
        for target in PLATFORMS:
            with self.subTest(target=target.name):
                lines = run(RIFFLE, "intrinsics", "-verify", *target.flags).splitlines()
                self.assertGreater(len(lines), 1000)
                refused = {line.split()[0] for line in lines if " refused " in line}
                # These read what only one kind of CPU has, or convert POWER's own long double.
                expected = {f"llvm.x86.{name}.{bits}" for name in ("rdrand", "rdseed") for bits in (16, 32, 64)}
                if target.arch != "x86":
                    expected |= {"llvm.x86.xgetbv", "llvm.x86.rdtsc", "llvm.x86.rdtscp"}
                if target.arch != "power":
                    expected |= {"llvm.ppc.convert.f128.to.ppcf128", "llvm.ppc.convert.ppcf128.to.f128"}
                if target.arch == "armv7":  # which cannot pass one
                    expected |= {"llvm.ppc.pack.longdouble", "llvm.ppc.unpack.longdouble"}
                self.assertEqual(refused, expected)

    def test_no_match(self) -> None:
        result = attempt(RIFFLE, "intrinsics", "no.such")
        self.assertEqual((result.returncode, result.stdout), (1, ""))


if __name__ == "__main__":
    unittest.main()
