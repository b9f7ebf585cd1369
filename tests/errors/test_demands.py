"""What clang's flags ask of the code generator is done or refused, and never dropped."""

import unittest

from support import RIFFLE, attempt, in_parallel, run

SOURCE = "int g(char *); int f(int x) { char buffer[6]; return g(buffer) + x; }"
DENSE_SWITCH = "int g(int); int f(int x) { switch (x) {" + "".join(
    f"case {i}: return g({i * i}) * x + {i};" for i in range(12)) + "} return 0; }"

REFUSED = [
    ("x86_64", "-fcf-protection=branch", "cf-protection-branch"),
    ("x86_64", "-fzero-call-used-regs=used", "zero-call-used-regs"),
    ("x86_64", "-mfunction-return=thunk-extern", "thunk_extern"),
    ("x86_64", "-mretpoline", "+retpoline"),
    ("x86_64", "-mspeculative-load-hardening", "speculative_load_hardening"),
    ("x86_64", "-mstack-protector-guard=global", "stack-protector-guard"),
    ("x86_64", "-mstackrealign", "stackrealign"),
    ("x86_64", "-mno-implicit-float", "noimplicitfloat"),
    ("x86_64", "-mcmodel=large", "Code Model"),
    ("x86_64", "-fsplit-stack", "split-stack"),
    ("x86_64", "-fpatchable-function-entry=2", "patchable-function-entry"),
    ("x86_64", "-pg", "instrument-function-entry-inlined"),
    ("x86_64", "-ftrap-function=stop", "trap-func-name"),
    ("aarch64", "-mbranch-protection=bti", "branch-target-enforcement"),
    ("aarch64", "-mbranch-protection=pac-ret", "sign-return-address"),
    ("aarch64", "-ffixed-x18", "+reserve-x18"),
    ("aarch64", "-mstrict-align", "+strict-align"),
    ("powerpc64le", "-msoft-float", "-hard-float"),
    ("powerpc64le", "-mrop-protect", "+rop-protect"),
]


def from_clang(arch: str, *flags: str, source: str = SOURCE) -> str:
    return run("clang-22", f"--target={arch}-linux-gnu", "-O1", "-S", "-emit-llvm", *flags, "-xc", "-", "-o", "-",
               stdin=source)


class Demands(unittest.TestCase):
    def test_flags_that_are_refused(self) -> None:
        results = in_parallel(lambda row: attempt(RIFFLE, stdin=from_clang(row[0], row[1])), REFUSED)
        for (_, flag, name), result in zip(REFUSED, results):
            with self.subTest(flag):
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, r"^<stdin>:\d+:\d+: error: .* is not supported")
                self.assertIn(name, result.stderr.splitlines()[0])

    def test_values_that_ask_for_nothing(self) -> None:
        self.assertIn("f:", run(RIFFLE, stdin="""
            declare void @g() "sign-return-address"="all" "target-features"="+reserve-x18"
            define void @f() "sign-return-address"="none" "use-soft-float"="false" "patchable-function-entry"="0"
                             "no-jump-tables"="true" "stack-probe-size"="4096" "target-features"="-retpoline" {
                call void @g()
                ret void
            }
            !0 = !{i32 8, !"branch-target-enforcement", i32 0}
            !1 = !{i32 1, !"Code Model", i32 1}"""))

    def test_calls_that_need_another_convention(self) -> None:
        for name in ("aarch64_pstate_sm_enabled", "no_callee_saved_registers"):
            for text in (f'declare void @g() "{name}"\ndefine void @f() {{ call void @g() ret void }}',
                         f'define void @f(ptr %g) {{ call void %g() "{name}" ret void }}',
                         f'define void @f(ptr %g) {{ call void %g() #0 ret void }}\nattributes #0 = {{ "{name}" }}'):
                with self.subTest(text):
                    result = attempt(RIFFLE, "-mtriple=aarch64-linux-gnu", stdin=text)
                    self.assertEqual(result.returncode, 1)
                    self.assertIn(f"the attribute '{name}' is not supported", result.stderr)

    def test_a_section_that_a_pragma_names(self) -> None:
        text = from_clang("x86_64", source='#pragma clang section bss="kept"\nint x;')
        self.assertIn("the attribute 'bss-section' is not supported", attempt(RIFFLE, stdin=text).stderr)

    def test_no_jump_tables(self) -> None:
        text = from_clang("x86_64", "-fno-jump-tables", source=DENSE_SWITCH)
        self.assertIn("'no-jump-tables' is not supported", attempt(RIFFLE, stdin=text).stderr)

    def test_the_size_of_protected_buffers(self) -> None:
        for size, is_protected in ((6, True), (7, False)):
            text = from_clang("x86_64", "-fstack-protector", "--param", f"ssp-buffer-size={size}")
            self.assertEqual("__stack_chk_fail" in run(RIFFLE, stdin=text), is_protected)


if __name__ == "__main__":
    unittest.main()
