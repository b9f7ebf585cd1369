"""What clang's flags ask of the code generator is done or refused, and never dropped."""

import re
import unittest
from itertools import product

from support import RIFFLE, attempt, in_parallel, run

SOURCE = "int g(char *); int f(int x) { char buffer[6]; return g(buffer) + x; }"
DENSE_SWITCH = "int g(int); int f(int x) { switch (x) {" + "".join(
    f"case {i}: return g({i * i}) * x + {i};" for i in range(12)) + "} return 0; }"

REFUSED = [
    ("x86_64", "-mfunction-return=thunk-extern", "thunk_extern"),
    ("x86_64", "-mretpoline", "+retpoline"),
    ("x86_64", "-mspeculative-load-hardening", "speculative_load_hardening"),
    ("x86_64", "-mstack-protector-guard=global", "stack-protector-guard"),
    ("x86_64", "-mstackrealign", "stackrealign"),
    ("x86_64", "-mno-implicit-float", "noimplicitfloat"),
    ("x86_64", "-mcmodel=large", "Code Model"),
    ("x86_64", "-fsplit-stack", "split-stack"),
    ("x86_64", "-fpatchable-function-entry=2", "patchable-function-entry"),
    ("x86_64", "-ftrap-function=stop", "trap-func-name"),
    ("x86_64", "-mgeneral-regs-only", "'sse'"),
    ("x86_64", "-fsanitize=kcfi", "kcfi"),
    ("x86_64", "-fexperimental-sanitize-metadata=covered", "pcsections"),
    ("aarch64", "-mgeneral-regs-only", "'fp-armv8'"),
    ("aarch64", "-mbranch-protection=pac-ret+b-key", "sign-return-address-"),
    ("aarch64", "-mbranch-protection=pac-ret+pc", "branch-protection-pauth-lr"),
    ("aarch64", "-ffixed-x18", "+reserve-x18"),
    ("aarch64", "-mstrict-align", "+strict-align"),
    ("powerpc64le", "-msoft-float", "-hard-float"),
    ("powerpc64le", "-mno-isel", "'isel'"),
    ("powerpc64le", "-mcpu=pwr7", "'pwr7'"),
    ("powerpc64le", "-mlongcall", "+longcall"),
    ("powerpc64", "-mabi=elfv2", "Fn32"),
    ("powerpc64le", "-mrop-protect", "+rop-protect"),
]


def from_clang(arch: str, *flags: str, source: str = SOURCE) -> str:
    triple = f"{arch}-linux-gnueabihf" if arch.startswith("arm") else f"{arch}-linux-gnu"
    return run("clang-22", f"--target={triple}", "-O1", "-S", "-emit-llvm", *flags, "-xc", "-", "-o", "-", stdin=source)


class Demands(unittest.TestCase):
    def test_flags_that_are_refused(self) -> None:
        results = in_parallel(lambda row: attempt(RIFFLE, stdin=from_clang(row[0], row[1])), REFUSED)
        for (_, flag, name), result in zip(REFUSED, results):
            with self.subTest(flag):
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, r"^<stdin>:\d+:\d+: error: .* (is not supported|cannot be turned off)")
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

    def test_defences_that_the_target_lacks(self) -> None:
        for triple, text in (("x86_64-linux-gnu", 'define void @f() "sign-return-address"="all" { ret void }'),
                             ("armv7-linux-gnueabihf", 'define void @f() "zero-call-used-regs"="used" { ret void }'),
                             ("powerpc64le-linux-gnu", '!0 = !{i32 8, !"cf-protection-branch", i32 1}')):
            with self.subTest(triple):
                result = attempt(RIFFLE, f"-mtriple={triple}", stdin=text)
                self.assertIn("is not supported on this target", result.stderr)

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

    def test_calls_that_must_not_survive(self) -> None:
        def compiled(kind: str, condition: str, level: str) -> tuple[int, str]:
            result = attempt(RIFFLE, level, stdin=f"""
                define void @f(i1 %c) {{
                    br i1 {condition}, label %call, label %end
                call:
                    tail call void @g()
                    ret void
                end:
                    ret void
                }}
                declare void @g() #0
                attributes #0 = {{ "dontcall-{kind}"="too big" }}""")
            return result.returncode, result.stderr

        for (kind, status, word), level in product((("error", 1, "error"), ("warn", 0, "warning")), ("-O0", "-O2")):
            self.assertEqual(compiled(kind, "false", level), (0, ""))
            returncode, message = compiled(kind, "%c", level)
            self.assertEqual(returncode, status)
            self.assertRegex(message, rf"""^<stdin>:2:\d+: {word}: '@f' calls '@g', .*"dontcall-{kind}": too big\n""")

    def test_a_warning_of_a_large_frame(self) -> None:
        source = "void g(char *); void f(void) { char buffer[4000]; g(buffer); }"
        for limit, warns in ((3000, True), (5000, False)):
            result = attempt(RIFFLE, stdin=from_clang("x86_64", f"-Wframe-larger-than={limit}", source=source))
            self.assertEqual((result.returncode, "warning: the frame of '@f'" in result.stderr), (0, warns))

    def test_probes_for_the_whole_module(self) -> None:
        def function(attributes: str) -> str:
            return (f"declare void @g(ptr) define void @f() {attributes} {{ %p = alloca [99999 x i8] "
                    "call void @g(ptr %p) ret void }\n")

        plain, by_attribute, by_flag = (run(RIFFLE, "-mtriple=aarch64-linux-gnu", stdin=text) for text in (
            function(""), function('"probe-stack"="inline-asm"'),
            function("") + '!llvm.module.flags = !{!0}\n!0 = !{i32 4, !"probe-stack", !"inline-asm"}'))
        self.assertEqual(by_flag, by_attribute)
        self.assertNotEqual(by_flag, plain)

    def test_data_layouts(self) -> None:
        for item in ("i64:32", "f64:32:64", "i16:32", "v128:64", "a:64", "A5", "p:64:128"):
            result = attempt(RIFFLE, "-mtriple=x86_64-linux-gnu", stdin=f'target datalayout = "e-{item}-S128"')
            self.assertIn(f"error: the '{item}' of the module's data layout is not supported", result.stderr)
        # Another architecture's module keeps its own layout.
        source = """typedef float V __attribute__((vector_size(16)));
                    struct { int a; long long b; } x = {1, 2}; struct { int a; double b; } y = {1, 2};
                    struct { int a; V b; } z = {1};"""
        text = run(RIFFLE, "-mtriple=armv7-linux-gnueabihf", stdin=from_clang("i386", source=source))
        self.assertEqual(re.findall(r"\.size\t[xyz], (\d+)", text), ["12", "12", "32"])

    def test_ordinary_flags_compile_in_silence(self) -> None:
        rows = [("x86_64", flags) for flags in ("-O0 -g", "-O3 -ffast-math -march=znver5", "-march=diamondrapids",
                                                "-flto", "-flto=thin -fwhole-program-vtables", "-fno-plt -fPIC",
                                                "-fdenormal-fp-math=preserve-sign", "-fsanitize=address")]
        rows += [("aarch64", "-mcpu=apple-m4"), ("aarch64", "-march=armv9.4-a+sve2+memtag"), ("powerpc64", "-g"),
                 ("powerpc64le", "-mcpu=pwr11"), ("armv8a", "-mthumb"), ("arm", "-mcpu=cortex-a9")]
        for arch, flags in rows:
            with self.subTest((arch, flags)):
                result = attempt(RIFFLE, stdin=from_clang(arch, *flags.split()))
                self.assertEqual((result.returncode, result.stderr), (0, ""))


if __name__ == "__main__":
    unittest.main()
