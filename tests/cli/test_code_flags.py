"""The flags of llc that build systems pass."""

import re
import unittest

from support import ALL_TARGETS, PLATFORMS, RIFFLE, attempt, execute, link, run, scratch

PROGRAM = """
@kept = global i32 7
@unused_variable = global [99 x i32] zeroinitializer
@unused_table = constant ptr @unused_function
define i32 @unused_function(i32 %x) {
  switch i32 %x, label %a [ i32 0, label %b  i32 1, label %c  i32 2, label %d  i32 3, label %b  i32 4, label %c ]
a: ret i32 3
b: %v = load i32, ptr @unused_variable
   ret i32 %v
c: ret i32 %x
d: ret i32 9
}
define i32 @main() {
  %v = load volatile i32, ptr @kept
  %r = sub i32 %v, 7
  ret i32 %r
}
"""

FOLDED = """
define internal i32 @called(i32 %x) { %y = mul i32 %x, 77  ret i32 %y }
define internal i32 @also_called(i32 %x) { %y = mul i32 %x, 77  ret i32 %y }
define internal i32 @named(i32 %x) { %y = mul i32 %x, 55  ret i32 %y }
define internal i32 @also_named(i32 %x) { %y = mul i32 %x, 55  ret i32 %y }
@table = global [2 x ptr] [ptr @named, ptr @also_named]
define i32 @_start(i32 %x) { %a = call i32 @called(i32 %x)  %b = call i32 @also_called(i32 %a)  ret i32 %b }
"""

FLOATS = """
define float @asked(float %x, float %y) {
  %r = call float @llvm.fmuladd.f32(float %x, float %y, float %y)
  ret float %r
}
define float @apart(float %x, float %y) { %p = fmul float %x, %y  %r = fadd float %p, %y  ret float %r }
"""


class CodeFlags(unittest.TestCase):
    def test_sections_let_the_linker_drop_what_is_unused(self) -> None:
        for target in PLATFORMS:
            for kind, name in (("obj", "x.o"), ("asm", "x.s")):
                with scratch() as folder:
                    run(RIFFLE, *target.flags, "-function-sections", "--data-sections=true", f"-filetype={kind}", "-o",
                        folder / name, stdin=PROGRAM)
                    program = link(target, [folder / name, "-Wl,--gc-sections"], folder / "x")
                    execute(target, program)
                    self.assertEqual(re.findall(r"\b(kept|unused_\w+)$", run("llvm-nm-22", program), re.M), ["kept"])

    def test_the_address_table_lets_the_linker_fold_what_is_only_called(self) -> None:
        flags = [*ALL_TARGETS["sse2"].flags, "-function-sections", "-addrsig"]
        with scratch() as folder:
            run(RIFFLE, *flags, "-filetype=obj", "-o", folder / "x.o", stdin=FOLDED)
            run("llvm-mc-22", "-triple=x86_64", "-filetype=obj", "-o", folder / "y.o",
                stdin=run(RIFFLE, *flags, stdin=FOLDED))
            for name in ("x.o", "y.o"):
                run("ld.lld-22", "--icf=safe", folder / name, "-o", folder / "x")
                places = {line.split()[2]: line.split()[0] for line in run("llvm-nm-22", folder / "x").splitlines()}
                self.assertEqual(places["called"], places["also_called"])
                self.assertNotEqual(places["named"], places["also_named"])

    def test_frame_pointers_are_for_functions_that_do_not_say(self) -> None:
        text = ('define void @leaf() { ret void }\ndefine void @calls() { call void @leaf()  ret void }\n'
                'define void @says() "frame-pointer"="none" { call void @leaf()  ret void }\n')
        for kind, count in (("none", 0), ("non-leaf", 1), ("all", 2)):
            assembly = run(RIFFLE, "-mtriple=x86_64-linux-gnu", f"-frame-pointer={kind}", stdin=text)
            self.assertEqual(assembly.count("%rsp, %rbp"), count)

    def test_contraction(self) -> None:
        for kind, count in (("off", 0), ("on", 1), ("fast", 2)):
            assembly = run(RIFFLE, "-mtriple=aarch64-linux-gnu", f"-fp-contract={kind}", stdin=FLOATS)
            self.assertEqual(assembly.count("fmadd"), count)

    def test_hard_floats_and_what_is_only_accepted(self) -> None:
        self.assertEqual(run(RIFFLE, "-mtriple=armv7-linux-gnueabi", "-float-abi=hard", "-code-model=small",
                             "-asm-verbose=false", stdin=FLOATS),
                         run(RIFFLE, "-mtriple=armv7-linux-gnueabihf", stdin=FLOATS))
        for flag in ("-float-abi=soft", "-code-model=large"):
            self.assertIn(f"{flag.partition('=')[0]} takes", attempt(RIFFLE, flag, stdin=FLOATS).stderr)

    def test_response_files(self) -> None:
        with scratch() as folder:
            (folder / "a b.ll").write_text(FLOATS)
            (folder / "inner").write_text(f'"{folder}/a b.ll"\t-o -')
            (folder / "outer").write_bytes(f"\ufeff-mtriple=aarch64-linux-gnu\r\n\r\n@{folder}/inner\r\n".encode())
            self.assertIn("fmadd", run(RIFFLE, f"@{folder}/outer"))
            (folder / "inner").write_text(f"@{folder}/inner")
            self.assertIn("past the limit", attempt(RIFFLE, f"@{folder}/outer").stderr)
            self.assertIn("cannot read", attempt(RIFFLE, f"@{folder}/absent").stderr)


if __name__ == "__main__":
    unittest.main()
