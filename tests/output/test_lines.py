"""With debug information, gdb, perf and addr2line find functions, files, lines and inlined calls."""

import re
import struct
import subprocess
import unittest
from pathlib import Path

from support import (ALL_TARGETS, PLATFORMS, RIFFLE, Target, attempt, clang_ir, in_parallel, link, llc_object,
                     riffle_object, run, scratch)

HOST = ALL_TARGETS["sse2"]

HEADER = """__attribute__((nomerge)) void stop(int);
static inline __attribute__((always_inline)) void inner(int x) {
    stop(x + 1);
    stop(x + 2);
}
"""

SOURCE = """#include "inner.h"
int raise(int);
__attribute__((noinline)) void stop(int x) {
    if (x == 13)
        raise(5);
    __asm__ volatile("");
}
static inline __attribute__((always_inline)) void middle(int x) {
    for (int i = 0; i < x; i++) {
        inner(i);
    }
    stop(0);
}
__attribute__((noinline)) void outer(int x) {
    switch (x) {
    case 1: stop(5); break;
    case 7: inner(70); break;
    default: middle(x);
    }
    stop(-1);
}
int main(int count, char **arguments) {
    outer(count + 12);
    return 0;
}
"""

BACKTRACE = [("stop", "lines.c", "5"), ("inner", "inner.h", "4"), ("middle", "lines.c", "10"),
             ("outer", "lines.c", "18"), ("main", "lines.c", "23")]

MALFORMED = """
define void @f(ptr %p) !dbg !3 {
  store volatile i32 1, ptr %p, !dbg !DILocation(line: 7, scope: !3)
  store volatile i32 2, ptr %p, !dbg !4
  store volatile i32 3, ptr %p, !dbg !6
  store volatile i32 4, ptr %p, !dbg !7
  ret void, !dbg !99
}
!1 = !DIFile(filename: "a \\22b\\22.c", directory: "/d")
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: KIND)
!3 = distinct !DISubprogram(name: "f", file: !1, line: 6, unit: !2)
!4 = !DILocation(line: 20, scope: !5)
!5 = distinct !DILexicalBlock(scope: !5, file: !1)
!6 = distinct !DILocation(line: 21, scope: !3, inlinedAt: !6)
!7 = !DILocation(line: 22, scope: !1)
"""


def make_ir(target: Target, work: Path, *flags: str) -> Path:
    (work / "inner.h").write_text(HEADER)
    (work / "lines.c").write_text(SOURCE)
    return clang_ir(target, work / "lines.c", work / "lines.ll", "-fPIC", "-fno-unroll-loops",
                    "-fno-optimize-sibling-calls", *flags)


def frames_of_calls(target: Target, code: Path, tool: str) -> set[tuple[str, ...]]:
    """For each call of `stop`: its function, file and line, and those of the calls that it was inlined at."""
    program = link(target, [code], code.with_suffix(""), "-no-pie")
    listing = run(target.tool("objdump"), "-d", program)
    calls = re.findall(r"^ *(\w+):.*\t(?:call|bl)\s.*<\.?stop[>+]", listing, re.MULTILINE)
    answers = run(tool, "-f", "-i", "-a", "-e", program, *(f"0x{call}" for call in calls))
    plain = re.sub(r" \(discriminator \d+\)|\S*/", "", answers)
    return {tuple(frames.split()) for frames in re.split(r"^0x\w+$", plain, flags=re.MULTILINE)[1:]}


def backtrace(*command: object) -> list[tuple[str, str, str]]:
    session = attempt("gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex", "run", "-ex", "bt", "--args",
                      *map(str, command))
    if "ptrace" in session.stderr:
        raise unittest.SkipTest("gdb may not trace here")
    return re.findall(r"^#\d+ +(?:0x\w+ in )?(\w+) \(\) at \S*?(lines\.c|inner\.h):(\d+)", session.stdout, re.MULTILINE)


class Lines(unittest.TestCase):
    def test_calls_have_the_frames_that_llc_gives_them(self) -> None:
        def check(target: Target) -> None:
            with scratch() as work:
                ir = make_ir(target, work, "-g", "-fdebug-compilation-dir=/outer")  # the linker merges that string
                expected = frames_of_calls(target, llc_object(target, ir, work / "llc.o", "-O0"), "llvm-addr2line-22")
                self.assertIn(("inner", "inner.h:4", "middle", "lines.c:10", "outer", "lines.c:18"), expected)
                run(RIFFLE, *target.flags, "-O0", ir, "-o", work / "text.s")
                run(target.tool("as"), work / "text.s", "-o", work / "text.o")
                for code in (work / "text.o", riffle_object(target, ir, work / "0.o", "-O0", "-function-sections"),
                             riffle_object(target, ir, work / "2.o")):
                    for tool in ("llvm-addr2line-22", target.tool("addr2line")):
                        self.assertEqual(frames_of_calls(target, code, tool), expected, (target.name, code.name, tool))
                    run("llvm-dwarfdump-22", "--verify", code.with_suffix(""))

        in_parallel(check, PLATFORMS)

    def test_the_code_is_as_without_them_and_bitcode_gives_the_same(self) -> None:
        with scratch() as work:
            ir = make_ir(HOST, work, "-g")
            run("llvm-as-22", ir, "-o", work / "lines.bc")
            run("opt-22", "-strip-debug", "-S", ir, "-o", work / "plain.ll")
            text, bitcode, plain = (riffle_object(HOST, work / name, work / f"{name}.o")
                                    for name in ("lines.ll", "lines.bc", "plain.ll"))
            self.assertEqual(text.read_bytes(), bitcode.read_bytes())
            self.assertEqual(run("readelf", "-x", ".text", text), run("readelf", "-x", ".text", plain))
            self.assertNotIn(".debug", run("readelf", "-S", plain))

    def test_gdb_shows_a_backtrace(self) -> None:
        with scratch() as work:
            ir = make_ir(HOST, work, "-gline-tables-only")
            self.assertEqual(backtrace(link(HOST, [riffle_object(HOST, ir, work / "lines.o")], work / "lines", "-pie")),
                             BACKTRACE)
            self.assertEqual(backtrace(RIFFLE, "run", "--gdb", ir), BACKTRACE)

    def test_perf_is_given_the_lines_of_loaded_code(self) -> None:
        with scratch() as work:
            ir = make_ir(HOST, work, "-g")
            with subprocess.Popen([RIFFLE, "run", "--perf-map", ir, "--call", "stop", "1"]) as process:
                self.assertEqual(process.wait(), 0)
            files = Path(f"/tmp/jit-{process.pid}.dump"), Path(f"/tmp/perf-{process.pid}.map")
            dump, names = (file.read_bytes() for file in files)
            for file in files:
                file.unlink()
        magic, _, at, _, _, owner = struct.unpack_from("6I", dump)
        self.assertEqual((magic, owner), (0x4A695444, process.pid))
        lines: dict[bytes, set[int]] = {}
        while at < len(dump):
            kind, _, _, address, count = struct.unpack_from("IIQQQ", dump, at)
            at, found = at + 32, set()
            for _ in range(count):
                found.add(struct.unpack_from("I", dump, at + 8)[0])
                at = dump.index(0, at + 16) + 1
            next_kind, size, _, _, _, _, start, length, _ = struct.unpack_from("IIQIIQQQQ", dump, at)
            name = dump[at + 56:at + size - length - 1]
            self.assertEqual((kind, next_kind, start), (2, 0, address))
            self.assertIn(b"%x %x %s\n" % (start, length, name), names)
            lines[name], at = found, at + size
        self.assertLessEqual({4, 5}, lines[b"stop"])
        self.assertEqual(lines[b"main"], {23, 24})

    def test_what_is_malformed_or_silent_is_left_out(self) -> None:
        with scratch() as work:
            for kind, expected in (("FullDebug", ["6", "7", "7"]), ("NoDebug", [])):
                (work / "odd.ll").write_text(MALFORMED.replace("KIND", kind))
                table = run("llvm-dwarfdump-22", "--debug-line", riffle_object(HOST, work / "odd.ll", work / "odd.o"))
                self.assertEqual(re.findall(r"^0x\w+ +(\d+)", table, re.MULTILINE), expected)
                self.assertEqual('a \\"b\\".c' in table, bool(expected))


if __name__ == "__main__":
    unittest.main()
