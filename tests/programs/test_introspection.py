"""Frame addresses, ifuncs, thunks that pass on their `...`, and the calls and counters that profilers ask for."""

import re
import unittest

from programs.harness import SOURCES, ProgramTest, check_program, reference
from support import (ALL_TARGETS, PLATFORMS, RIFFLE, Target, clang_ir, emulator, execute, link, riffle_object, run,
                     scratch)

THUNK = """
declare i32 @vprintf(ptr, ptr)
define internal i32 @show(ptr %format, ...) {
  %list = alloca [32 x i8], align 16
  call void @llvm.va_start.p0(ptr %list)
  LOAD_LIST
  %count = call i32 @vprintf(ptr %format, ptr %passed)
  ret i32 %count
}
declare double @cos(double)
@sink = global double 1.0
define internal i32 @thunk(ptr %format, ...) {
  %x = load volatile double, ptr @sink
  %y = call double @cos(double %x)
  store volatile double %y, ptr @sink
  %rest = getelementptr i8, ptr %format, i32 1
  %count = musttail call i32 (ptr, ...) @show(ptr %rest, ...)
  ret i32 %count
}
@format = constant [62 x i8] c"!FORMAT\\00"
define i32 @main() {
  call i32 (ptr, ...) @thunk(ptr @format, ARGUMENTS)
  ret i32 0
}
""".replace("FORMAT", "%d %g " * 10).replace("ARGUMENTS", ", ".join(f"i32 {i}, double {i}.5" for i in range(10)))

PROFILED = """
#include <stdio.h>
static int depth;
int main(int count, char **arguments);
#define HOOK __attribute__((no_instrument_function))
HOOK void __cyg_profile_func_enter(void *f, void *site) { printf("in %d %d %d\\n", depth++, f == main, site != 0); }
HOOK void __cyg_profile_func_exit(void *f, void *site) { printf("out %d %d %d\\n", --depth, f == main, site != 0); }
__attribute__((noinline)) double scaled(double x, int n) { return n % 3 ? x * n : x; }
__attribute__((noinline)) double sum(double x, int n) { return n ? sum(x + scaled(x, n), n - 1) + 1 : x; }
int main(int count, char **arguments) { printf("%g\\n", sum(0.5, 6 * count)); }
"""


class Introspection(ProgramTest):
    def test_frames_and_ifuncs(self) -> None:
        def check(target: Target) -> None:
            with scratch() as work:
                ir = clang_ir(target, SOURCES / "introspection.c", work / "source.ll", "-w", "-fno-omit-frame-pointer")
                run(RIFFLE, *target.flags, ir, "-o", work / "riffle.s")
                for code, mode in ((work / "riffle.s", "-no-pie"), (riffle_object(target, ir, work / "2.o"), "-static"),
                                   (riffle_object(target, ir, work / "0.o", "-O0"), "-pie")):
                    self.assertEqual(execute(target, link(target, [code], work / "program", mode)),
                                     "1 1\n1 1 1 1\n1\n1 476\n2 6 6 12 15 21\n1\n", mode)

        self.check_all(check, PLATFORMS)

    def test_a_thunk_passes_on_its_unnamed_arguments(self) -> None:
        def check(target: Target) -> None:
            is_pointer = target.arch in ("armv7", "power")
            passed = "%passed = load ptr, ptr %list" if is_pointer else "%passed = bitcast ptr %list to ptr"
            with scratch() as work:
                (work / "thunk.ll").write_text(THUNK.replace("LOAD_LIST", passed))
                for level in "-O0", "-O2":
                    code = riffle_object(target, work / "thunk.ll", work / "thunk.o", level)
                    program = link(target, [code], work / "thunk")
                    self.assertEqual(execute(target, program), "".join(f"{i} {i}.5 " for i in range(10)))

        self.check_all(check, PLATFORMS)


class Profilers(ProgramTest):
    def test_hooks(self) -> None:
        flags = ["-finstrument-functions-after-inlining"]
        self.check_all(lambda target: check_program(target, reference(target, "hooks", PROFILED, flags)), PLATFORMS)

    def test_gprof_counts_calls(self) -> None:
        def check(target: Target) -> None:
            with scratch() as work:
                (work / "source.c").write_text(PROFILED)
                eabi = ("-meabi", "gnu") if target.arch == "armv7" else ()  # glibc has no other `mcount`
                ir = clang_ir(target, work / "source.c", work / "source.ll", "-pg", *eabi)
                program = link(target, [riffle_object(target, ir, work / "riffle.o"), "-pg"], work / "program")
                self.assertEqual(run("env", "-C", work, *emulator(target), program), "366\n")
                graph = run(target.tool("gprof"), "-b", program, work / "gmon.out")
                self.assertRegex(graph, r" 6/6 +\.?scaled ")
                self.assertRegex(graph, r" 1\+6 +\.?sum ")

        self.check_all(check, PLATFORMS)

    def test_counters_for_llvm(self) -> None:
        host = ALL_TARGETS["avx2"]
        with scratch() as work:
            (work / "source.c").write_text(PROFILED)
            ir = clang_ir(host, work / "source.c", work / "source.ll", f"-fprofile-instr-generate={work / 'raw'}")
            self.assertIn("comdat nodeduplicate", ir.read_text())
            run(RIFFLE, *host.flags, ir, "-o", work / "riffle.s")
            for code in riffle_object(host, ir, work / "riffle.o"), work / "riffle.s":
                run("clang-22", "-fprofile-instr-generate", "-Wl,--gc-sections", code, "-o", work / "program")
                run(work / "program")
                shown = run("llvm-profdata-22", "show", "--counts", "--function=scaled", work / "raw")
                self.assertEqual(re.findall(r"(?:Function count|Block counts): (.*)", shown), ["6", "[4]"])

    def test_a_group_that_is_not_deduplicated(self) -> None:
        text = '$kept = comdat nodeduplicate\n@kept = private global i32 7, section "counted", comdat\n'
        main = ("extern int __start_counted[], __stop_counted[];\n"
                'int printf(const char *, ...);\nint main() { printf("%d", (int)(__stop_counted - __start_counted)); }')
        host = ALL_TARGETS["avx2"]
        with scratch() as work:
            (work / "main.c").write_text(main)
            (work / "kept.ll").write_text(text)
            run(RIFFLE, *host.flags, work / "kept.ll", "-o", work / "kept.s")
            code = riffle_object(host, work / "kept.ll", work / "kept.o")
            program = link(host, [work / "main.c", code, code, work / "kept.s", work / "kept.s"], work / "program")
            self.assertEqual(execute(host, program), "4")


if __name__ == "__main__":
    unittest.main()
