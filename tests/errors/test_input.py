"""Odd encodings, text that is cut short, and input at and past the limits."""

import os
import re
import subprocess
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from support import RIFFLE, ROOT, attempt, in_parallel, run, scratch

SAMPLE = ROOT / "tests" / "programs" / "sources" / "syntax.ll"
FLAGS = ("-mtriple=x86_64-linux-gnu", "-filetype=obj")
MOST_KILOBYTES = 256 * 1024


@dataclass(frozen=True)
class Outcome:
    status: int
    message: str
    code: bytes
    kilobytes: int


def compile_in(work: Path, stdin: IO[bytes] | None = None) -> Outcome:
    with subprocess.Popen([RIFFLE, *FLAGS, "-" if stdin else "in.ll", "-o", "in.o"], cwd=work, stdin=stdin,
                          stderr=subprocess.PIPE) as process:
        assert process.stderr
        message = process.stderr.read().decode(errors="replace")
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    code = (work / "in.o").read_bytes() if process.returncode == 0 else b""
    return Outcome(process.returncode, message, code, usage.ru_maxrss)


def compile_bytes(text: bytes) -> Outcome:
    with scratch() as work:
        (work / "in.ll").write_bytes(text)
        return compile_in(work)


class Input(unittest.TestCase):
    def assert_refused(self, text: bytes, words: str) -> None:
        outcome = compile_bytes(text)
        self.assertEqual(outcome.status, 1, outcome.message)
        self.assertIn(words, outcome.message)
        self.assertRegex(outcome.message, r"^(riffle: error: )?in\.ll:")
        self.assertLess(outcome.kilobytes, MOST_KILOBYTES)

    def assert_compiles(self, text: str) -> None:
        outcome = compile_bytes(text.encode())
        self.assertEqual(outcome.status, 0, outcome.message)
        self.assertLess(outcome.kilobytes, MOST_KILOBYTES)

    def test_line_ends_marks_and_comments_change_nothing(self) -> None:
        clean = SAMPLE.read_bytes()
        expected = compile_bytes(clean).code
        self.assertTrue(expected)
        for text in (clean.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + clean, clean.rstrip(),
                     clean.replace(b"\n", b"\r"),
                     clean.replace(b"\n  ", b"\n\t").replace(b", ", b",\t"),
                     clean.replace(b"\n", " ; größer ≥ \"{\n".encode())):
            self.assertEqual(compile_bytes(text).code, expected)

    def test_line_ends_do_not_move_an_error(self) -> None:
        for ending in (b"\n", b"\r\n", b"\r"):
            text = ending.join([b"; a comment", b"define i32 @f() {", b"  ret i32 %x", b"}"])
            self.assert_refused(text, "in.ll:3:11: error: use of undefined value '%x'\n  ret i32 %x\n")

    def test_debug_information_hides_nothing_on_its_line(self) -> None:
        record = "#dbg_value(i8 1, !0, !DIExpression(), !1)"
        text = ("define void @f(ptr %p) {{\n{0} store i8 1, ptr %p {0}\n{0} store i8 2, ptr @g ; , !1)\nret void }}\n"
                "{1} @g = global i8 add (i8 1, i8 2)\n!1 = !{{}}\n")
        expected = compile_bytes(text.format("", "").encode()).code
        self.assertTrue(expected)
        self.assertEqual(compile_bytes(text.format(record, "!0 = !DIExpression()").encode()).code, expected)

    def test_a_file_that_fills_its_last_page(self) -> None:
        function = b"define i32 @f() { ret i32 7 }"
        for size in (4095, 4096, 65536):
            self.assertEqual(compile_bytes(function.rjust(size)).code, compile_bytes(function).code)
        self.assertIn("in.ll:1:", compile_bytes(function[:-1].rjust(4096)).message)

    def test_other_formats_are_named(self) -> None:
        for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
            self.assert_refused(SAMPLE.read_text().encode(encoding), "UTF-16")
        self.assert_refused(b"@g = global i8 0\n\0\n@h = global i8 0", "the byte 0x00")

    def test_text_cut_anywhere_is_compiled_or_reported(self) -> None:
        text = SAMPLE.read_text()
        for result in in_parallel(lambda end: attempt(RIFFLE, FLAGS[0], "-filetype=null", stdin=text[:end]),
                                  range(0, len(text), 47)):
            self.assertIn(result.returncode, (0, 1), result.stderr)
            self.assertEqual(bool(re.match(r"<stdin>:\d+:\d+: error: ", result.stderr)), result.returncode == 1)

    def test_deep_nesting(self) -> None:
        depth = 100000
        self.assert_refused(b"@g = external global " + b"[1 x " * depth, "past the limit of 256 levels")
        self.assert_refused(b"@g = external global " + b"i8 (" * depth, "past the limit of 256 levels")
        self.assert_refused(b"@g = global i8 " + b"add (i8 1, i8 " * depth, "past the limit of 256 levels")
        chain = "".join(f"%t{i} = type {{ %t{i + 1} }}\n" for i in range(depth))
        self.assert_refused(f"{chain}@g = global %t0 undef".encode(), "past the limit of 256 levels")
        self.assert_refused(b"%t = type { %t }\n@g = global %t undef", "contains itself")
        self.assert_compiles("!0 = " + "!{" * depth + "}" * depth)

    def test_types_that_double_at_each_level(self) -> None:
        chain = "%t0 = type {}\n" + "".join(f"%t{i + 1} = type {{ %t{i}, %t{i} }}\n" for i in range(200))
        self.assert_compiles(chain + "define void @f(ptr %p) { store { %t200, i8 } zeroinitializer, ptr %p ret void }")

    def test_zeros_take_no_memory(self) -> None:
        self.assert_compiles("@g = global [100000000000 x i8] zeroinitializer")

    def test_zeros_among_other_data_take_no_memory(self) -> None:
        text = "@g = global { i8, [N x i8], i8 } { i8 7, [N x i8] zeroinitializer, i8 9 }"
        self.assertTrue(b"\7" + bytes(9000000) + b"\11" in compile_bytes(text.replace("N", "9000000").encode()).code)
        with scratch() as work:
            (work / "in.ll").write_text(text.replace("N", "260000000"))
            (work / "in.o").symlink_to(os.devnull)
            outcome = compile_in(work)
        self.assertEqual(outcome.status, 0, outcome.message)
        self.assertLess(outcome.kilobytes, MOST_KILOBYTES // 2)

    def test_an_endless_pipe_is_refused(self) -> None:
        with scratch() as work, subprocess.Popen(["yes", "; a comment"], stdout=subprocess.PIPE) as writer:
            outcome = compile_in(work, writer.stdout)
        self.assertEqual(outcome.status, 1)
        self.assertIn("'<stdin>' is past the limit of 1 GiB", outcome.message)
        self.assertLess(outcome.kilobytes, (1 << 20) + MOST_KILOBYTES)

    def test_a_pipe_takes_what_a_file_takes(self) -> None:
        function = "define i32 @f() { ret i32 7 }"
        for size in (65535, 65536, 65537, 140 << 20):
            script = f"yes '; {'-' * 5000}' | head -c {size - len(function) - 1}; printf '\\n{function}'"
            with scratch() as work, subprocess.Popen(["sh", "-c", script], stdout=subprocess.PIPE) as writer:
                self.assertEqual(compile_in(work, writer.stdout).code, compile_bytes(function.encode()).code)

    @unittest.skipIf(b"__asan_init" in RIFFLE.read_bytes(), "AddressSanitizer reserves terabytes")
    def test_address_space_is_taken_as_needed(self) -> None:
        with scratch() as work:
            (work / "in.ll").write_text("define i32 @f() { ret i32 7 }")
            (work / "big.ll").write_text("".join(f"@g{i} = global i8 1\n" for i in range(400000)))
            limited = ("sh", "-c", 'ulimit -v 32768; exec "$0" "$@"', RIFFLE, FLAGS[0], "-o", "-")
            self.assertIn("$7", run(*limited, work / "in.ll"))
            self.assertIn("$7", run(*limited, stdin=(work / "in.ll").read_text()))
            self.assertIn("big.ll: out of memory", attempt(*limited, work / "big.ll").stderr)

    def test_standard_input_is_read_from_where_it_stands(self) -> None:
        function = b"define i32 @f() { ret i32 7 }"
        for skipped in (b"", b"junk"):
            with scratch() as work, open(work / "in.ll", "w+b", buffering=0) as file:
                file.write(skipped + function)
                file.seek(len(skipped))
                self.assertEqual(compile_in(work, file).code, compile_bytes(function).code)

    def test_a_little_text_cannot_ask_for_much_memory(self) -> None:
        self.assert_refused(b"@g = global i8 1, align 536870912", "past the limit of 256 MiB")
        self.assert_refused(b"define void @f() align 536870912 { ret void }", "past the limit of 256 MiB")
        self.assert_refused(b'@g = global [900000000 x i8] zeroinitializer, section "s"', "past the limit of 256 MiB")
        splats = "".join(f"@g{i} = global <4096 x i64> splat (i64 {i + 1})\n" for i in range(20000))
        self.assert_refused(splats.encode(), "the text expands past the limit")
        loads = "".join(f"%v{i} = load [1024 x i8], ptr %p\n" for i in range(20000))
        self.assert_refused(f"define void @f(ptr %p) {{ {loads} ret void }}".encode(), "the text expands past")

    def test_a_file_past_the_limit_is_not_read(self) -> None:
        with scratch() as work:
            with open(work / "in.ll", "wb") as sparse:
                sparse.truncate((1 << 30) + 1)
            outcome = compile_in(work)
        self.assertEqual(outcome.status, 1)
        self.assertIn("the limit is 1073741824", outcome.message)
        self.assertLess(outcome.kilobytes, MOST_KILOBYTES)

    def test_a_short_function_cannot_become_a_huge_one(self) -> None:
        for name, operation in (("<4096 x i63>", "call T @llvm.cttz(T %a, i1 false)"),
                                ("<256 x i1024>", "sdiv T %a, %b"), ("[1024 x <4096 x i64>]", "freeze T %a")):
            text = ("define void @f(ptr %p) { %a = load T, ptr %p\n %b = load volatile T, ptr %p\n"
                    f" %c = {operation}\n store T %c, ptr %p\n ret void }}")
            self.assert_refused(text.replace("T", name).encode(), "expand past the limit")

    def test_one_long_instruction_pays_for_its_own_values(self) -> None:
        cases = "".join(f"i32 {7 * i}, label %found\n" for i in range(50000))
        self.assert_compiles(f"define i1 @f(i32 %x) {{ switch i32 %x, label %other [{cases}]\n"
                             "found: ret i1 true\nother: ret i1 false }")

    def test_numbers_may_leap(self) -> None:
        self.assert_compiles("define i8 @f(i8 %0) {\n br label %900000000\n900000000:\n %999999999 = add i8 %0, 1\n"
                             " ret i8 %999999999\n}")

    def test_a_number_keeps_its_meaning_when_others_catch_up(self) -> None:
        def function(last: int) -> bytes:
            steps = "".join(f" %{i} = mul i32 %0, %0\n" for i in range(2, 3000))
            return (f"define i32 @f(i32 %0) {{\n br label %{last}\ndead:\n{steps} br label %{last}\n"
                    f"{last}:\n ret i32 %0\n}}").encode()
        self.assertTrue(compile_bytes(function(3000)).code)
        self.assertEqual(compile_bytes(function(3000)).code, compile_bytes(function(3000000)).code)

    def test_values_at_the_limits(self) -> None:
        for name in ("i1024", "<4096 x i8>"):
            self.assert_compiles(f"define void @f(ptr %p) {{ %a = load {name}, ptr %p\n %b = add {name} %a, %a\n"
                                 f" store {name} %b, ptr %p\n ret void }}")

    def test_what_is_only_declared_is_no_error(self) -> None:
        self.assert_compiles("""
            %unused = type { x86_amx, <vscale x 2 x i64>, i5000, ptr addrspace(3) }
            declare win64cc x86_fp80 @f(half, ptr nest, <vscale x 4 x float>, i8 signext)
            declare token @llvm.unknown.thing(metadata)
            @g = external global %unused""")


if __name__ == "__main__":
    unittest.main()
