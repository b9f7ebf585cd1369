"""A module made for one architecture, compiled for another: a call across its edge is right, or is refused."""

import re
import unittest

from support import ALL_TARGETS, RIFFLE, attempt, clang_ir, execute, link, riffle_object, run, scratch

HOMES = ("avx2", "aarch64", "pwr8")

# For each C type: its definition, a value, and an expression in `x` that depends on all of it.
TYPES = {
    "int": ("typedef int T", "-5", "x"),
    "short": ("typedef short T", "-5", "x"),
    "bool": ("typedef _Bool T", "1", "x"),
    "vector": ("typedef int T __attribute__((vector_size(16)))", "{1, 2, 3, 4}", "x[0] + x[3]"),
    "long vector": ("typedef int T __attribute__((vector_size(32)))", "{1, 2, 3, 4, 5, 6, 7, 8}", "x[0] + x[7]"),
    "two floats": ("typedef struct { float a, b; } T", "{1, 2}", "x.a + 9 * x.b"),
    "two doubles": ("typedef struct { double a, b; } T", "{1, 2}", "x.a + 9 * x.b"),
    "two longs": ("typedef struct { long a, b; } T", "{1, 2}", "x.a + 9 * x.b"),
    "mixed": ("typedef struct { double a; long b; } T", "{1, 2}", "x.a + 9 * x.b"),
    "three doubles": ("typedef struct { double a, b, c; } T", "{1, 2, 3}", "x.a + 9 * x.c"),
    "large": ("typedef struct { long a[12]; } T", "{{1, [11] = 2}}", "x.a[0] + 9 * x.a[11]"),
}

# Those that must compile, as arguments and as results, from one home for one target.
PORTABLE = {
    ("avx2", "aarch64"): ("int, short, bool, vector, two doubles, two longs",
                          "int, short, bool, vector, two doubles, two longs, large"),
    ("avx2", "pwr8"): ("int, short, bool, vector, two doubles, two longs, large",
                       "int, short, bool, vector, two doubles, two longs, large"),
    ("aarch64", "avx2"): ("int, short, bool, vector, two doubles", "int, short, bool, vector, two doubles, large"),
    ("aarch64", "pwr8"): ("int, short, bool, vector, two floats, two doubles, two longs, mixed, three doubles",
                          "int, short, bool, vector, two floats, two doubles, two longs, mixed, three doubles, large"),
    ("pwr8", "avx2"): ("int, short, bool, vector, two doubles, large", "int, short, bool, vector, two doubles, large"),
    ("pwr8", "aarch64"): ("int, short, bool, vector, two floats, two doubles, two longs, mixed, three doubles",
                          "int, short, bool, vector, two floats, two doubles, two longs, mixed, three doubles, large"),
}


def side(number: int, kind: str, is_result: bool, own: str, other: str) -> str:
    """Defines a function, and a check that calls the other side's by name and through a pointer."""
    definition, value, digest = TYPES[kind]
    function = "T NAME(void) { return value; }" if is_result else f"long NAME(T x) {{ return {digest}; }}"
    call = "digest({}())" if is_result else "{}(value)"
    return re.sub(r"\b(T|value|digest|ours|theirs|pointer|check)\b", rf"\g<1>{number}", f"""{definition};
        static volatile T value = {value};
        static long digest(T x) {{ return {digest}; }}
        {function.replace("NAME", own)}
        __typeof__({own}) {other};
        static __typeof__({own}) *volatile pointer = {other};
        long {own}_check{number}(void) {{
            return {call.format(other)} == digest(value) && {call.format("pointer")} == digest(value);
        }}
    """)


def message(text: str, home: str, target: str, *flags: str) -> str:
    header = f'target triple = "{ALL_TARGETS[home].triple}"\n'
    result = attempt(RIFFLE, *ALL_TARGETS[target].flags, "-filetype=null", *flags, stdin=header + text)
    assert result.returncode == bool(result.stderr), result.stderr
    return result.stderr.partition("\n")[0]


def calling(callee: str, argument: str, linkage: str = "") -> str:
    type_ = argument.rpartition(" ")[0]
    return (f"declare void @{callee}({type_})\n"
            f"define {linkage} void @f(i32 %x, i8 %byte, ptr %p) {{\n%small = and i32 %x, 255\n"
            f"call void {'%p' if callee == 'none' else '@' + callee}({argument})\nret void\n}}\n")


class Foreign(unittest.TestCase):
    def test_c_types_cross_rightly_or_are_refused(self) -> None:
        cases = [(kind, is_result) for kind in TYPES for is_result in (False, True)]
        sources = [side(i, *case, "ours", "theirs") for i, case in enumerate(cases)]
        with scratch() as folder:
            for home in HOMES:
                (folder / "all.c").write_text("".join(sources))
                whole = clang_ir(ALL_TARGETS[home], folder / "all.c", folder / "all.ll", "-w")
                pieces = [run("llvm-extract-22", "-S", f"-rfunc=^ours(_check)?{i}$", f"-rglob=^(value|pointer){i}$",
                              whole, "-o", "-") for i in range(len(cases))]
                for target in (ALL_TARGETS[name] for name in HOMES if name != home):
                    command = [str(RIFFLE), *target.flags, "-foreign-integers=signed", "-filetype=null"]
                    taken = [i for i, piece in enumerate(pieces) if not attempt(*command, stdin=piece).stderr]
                    self.assertEqual(tuple(", ".join(cases[i][0] for i in taken if cases[i][1] == is_result)
                                           for is_result in (False, True)), PORTABLE[home, target.name],
                                     (home, target.name))
                    (folder / "ours.c").write_text("".join(sources[i] for i in taken))
                    checks = "".join(f"long ours_check{i}(void); if (!ours_check{i}() || !theirs_check{i}()) "
                                     f'puts("{cases[i]}");' for i in taken)
                    (folder / "theirs.c").write_text("".join(side(i, *cases[i], "theirs", "ours") for i in taken)
                                                     + f"int puts(const char *); int main(void) {{ {checks} }}")
                    ours = clang_ir(ALL_TARGETS[home], folder / "ours.c", folder / "ours.ll", "-w")
                    riffle_object(target, ours, folder / "ours.o", "-foreign-integers=signed")
                    run("clang-22", *target.clang_flags, "-O2", "-c", folder / "theirs.c", "-o", folder / "theirs.o")
                    program = link(target, [folder / "ours.o", folder / "theirs.o"], folder / "program")
                    self.assertEqual(execute(target, program), "", (home, target.name))

    def test_an_unmarked_integer_is_refused_where_the_target_extends_it(self) -> None:
        self.assertRegex(message(calling("g", "i32 %x"), "avx2", "pwr8"),
                         "^<stdin>:2:14: error: '@g' passes an integer without .*-foreign-integers=")
        self.assertIn("'@g' passes an integer", message(calling("g", "i8 %byte"), "aarch64", "avx2"))
        self.assertIn("a call through a pointer in '@f'", message(calling("none", "i32 %x"), "avx2", "pwr8"))
        self.assertIn("'@f' passes", message("define i32 @f(i32 %x) {\nret i32 %x\n}", "avx2", "pwr8"))
        self.assertEqual(message(calling("g", "i32 %x"), "avx2", "aarch64"), "")
        self.assertEqual(message(calling("g", "i32 %x"), "pwr8", "pwr8"), "")

    def test_the_ir_may_tell_enough(self) -> None:
        for text in (calling("g", "i32 %small"), calling("putchar", "i32 %x"), calling("none", "i32 %x", "internal"),
                     "%hidden = type opaque\ndeclare void @unused(ptr sret(%hidden), i32)",
                     "define i32 @main(i32 %x) {\nret i32 %x\n}", "define internal i32 @f(i32 %x) {\nret i32 %x\n}"):
            self.assertEqual(message(text, "avx2", "pwr8"), "", text)

    def test_only_a_front_end_gives_a_long_vector_another_meaning(self) -> None:
        text = calling("g", "<8 x i32> zeroinitializer")
        self.assertEqual(message(text, "avx2", "aarch64"), "")
        self.assertIn("passes a vector", message(text + "!llvm.ident = !{}", "avx2", "aarch64"))

    def test_a_function_whose_address_escapes_is_at_the_edge(self) -> None:
        text = "@table = global ptr @f\ndefine internal i32 @f(i32 %x) {\nret i32 %x\n}"
        self.assertIn("'@f' passes", message(text, "avx2", "pwr8"))
        self.assertEqual(message(text.replace("global", "internal global"), "avx2", "pwr8"), "")

    def test_the_user_can_state_what_is_missing(self) -> None:
        text = 'target triple = "x86_64-linux-gnu"\ndefine i32 @f(i32 %x) {\nret i32 %x\n}'
        for flag, instruction in (("integers=signed", "extsw"), ("integers=unsigned", "rldicl"),
                                  ("signatures=as-written", "blr")):
            code = run(RIFFLE, *ALL_TARGETS["pwr8"].flags, f"-foreign-{flag}", stdin=text)
            self.assertEqual(re.findall(r"^\t([a-z]+)", code, re.MULTILINE)[0], instruction)
        pair = calling("g", "<2 x float> zeroinitializer")
        self.assertIn("-foreign-signatures=as-written", message(pair, "avx2", "aarch64"))
        self.assertEqual(message(pair, "avx2", "aarch64", "-foreign-signatures=as-written"), "")

    def test_a_va_list_is_refused(self) -> None:
        text = "define void @f(ptr %list, ...) {\ncall void @llvm.va_start.p0(ptr %list)\nret void\n}\n"
        self.assertRegex(message(text, "aarch64", "avx2"), "^<stdin>:2:13: error: .*'va_list' is laid out for the")
        for arch, system, status in (("aarch64", "apple-macosx14", 1), ("x86_64", "pc-windows-msvc", 1),
                                     ("x86_64", "apple-macosx14", 0), ("aarch64", "unknown-freebsd", 0)):
            result = attempt(RIFFLE, f"-mtriple={arch}-linux-gnu", stdin=f'target triple = "{arch}-{system}"\n{text}')
            self.assertEqual(result.returncode, status, system)


if __name__ == "__main__":
    unittest.main()
