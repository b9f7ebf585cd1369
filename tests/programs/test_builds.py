"""The ways to build a program: compiler options, kinds of linking, assembly text, unwinding and Rust."""

import shutil
import signal
import unittest

from programs.harness import SOURCES, ProgramTest, check_output, check_program, source_reference, with_libm
from support import (ALL_TARGETS, PLATFORMS, RIFFLE, Target, attempt, clang_ir, emulator, execute, link, riffle_object,
                     run, scratch)

HOST = ALL_TARGETS["avx2"]


class Options(ProgramTest):
    def test_unoptimised_ir(self) -> None:
        self.check_all(lambda target: check_program(target, source_reference(target, "language", ["-O0"])),
                       with_libm(PLATFORMS))
        check_program(HOST, source_reference(HOST, "sprintf", ["-O0"]))

    def test_riffle_without_optimisation(self) -> None:
        self.check_all(lambda target: check_program(target, source_reference(target, "xxhash"), "-O0"), PLATFORMS)

    def test_debug_information(self) -> None:
        check_program(HOST, source_reference(HOST, "sprintf", ["-g"]))

    def test_fast_math_and_frame_pointers(self) -> None:
        check_program(HOST, source_reference(HOST, "sprintf", ["-O3", "-ffast-math", "-fno-omit-frame-pointer"]))

    def test_stack_protector_catches_an_overflow(self) -> None:
        def check(target: Target) -> None:
            with scratch() as work:
                ir = clang_ir(target, SOURCES / "overflow.c", work / "overflow.ll", "-fstack-protector-strong")
                program = link(target, [riffle_object(target, ir, work / "overflow.o")], work / "overflow")
                self.assertEqual(execute(target, program, "16"), "filled 16\n")
                result = attempt(*emulator(target), program, "64")
                self.assertEqual(result.returncode, -signal.SIGABRT)
                self.assertIn("stack smashing detected", result.stderr)

        self.check_all(check, PLATFORMS)


class Linking(ProgramTest):
    def test_position_independent_and_fixed_executables(self) -> None:
        def check(target: Target) -> None:
            check_program(target, source_reference(target, "linkage", ["-fcommon"]), mode="-pie")
            fixed = source_reference(target, "linkage", ["-fno-pic"])
            check_program(target, fixed, "-relocation-model=static", mode="-no-pie")

        self.check_all(check, PLATFORMS)

    def test_shared_libraries(self) -> None:
        def check(case: tuple[Target, str]) -> None:
            target, name = case
            expected = source_reference(target, name, ["-fPIC"])
            with scratch() as work:
                code = riffle_object(target, expected.ir, work / "library.o")
                library = link(target, [code, "-Wl,-z,text"], work / "library.so", "-shared")
                check_output(expected, execute(target, link(target, [library], work / "program", "-pie")))

        self.check_all(check, [(HOST, "sprintf"), *((target, "linkage") for target in PLATFORMS)])

    def test_assembly_text(self) -> None:
        def check(case: tuple[Target, str, list[str]]) -> None:
            target, name, flags = case
            expected = source_reference(target, name, flags)
            with scratch() as work:
                run(RIFFLE, *target.flags, expected.ir, "-o", work / "program.s")
                check_output(expected, execute(target, link(target, [work / "program.s"], work / "program")))

        programs: list[tuple[str, list[str]]] = [("linkage", ["-fcommon"]), ("language", ["-fno-math-errno"]),
                                                 ("loops", ["-O3", "-fno-math-errno"])]
        self.check_all(check, [(target, name, flags) for name, flags in programs
                               for target in (with_libm(PLATFORMS) if name == "language" else PLATFORMS)])


class Unwinding(ProgramTest):
    def test_unwinding_restores_the_callers_registers(self) -> None:
        def check(target: Target) -> None:
            with scratch() as work:
                ir = clang_ir(target, SOURCES / "unwound.c", work / "unwound.ll", "-fexceptions")
                code = riffle_object(target, ir, work / "unwound.o")
                program = link(target, ["-O2", "-fexceptions", "-pthread", SOURCES / "unwinder.c", code], work / "run")
                self.assertEqual(execute(target, program), "intact\n" * 4)

        self.check_all(check, PLATFORMS)


class Rust(unittest.TestCase):
    @unittest.skipUnless(shutil.which("rustc"), "needs rustc")
    def test_core_arch(self) -> None:
        for level in ("0", "3"):
            with self.subTest(level=level), scratch() as work:
                rustc = ["rustc", "--edition=2021", "-Cpanic=abort", f"-Copt-level={level}",
                         "-Ccodegen-units=1", "--crate-type=lib", str(SOURCES / "simd.rs")]
                run(*rustc, f"--emit=llvm-ir={work / 'simd.ll'},obj={work / 'rustc.o'}")
                riffle_object(ALL_TARGETS["sse2"], work / "simd.ll", work / "riffle.o")
                outputs = []
                for code in ("rustc.o", "riffle.o"):
                    run("rustc", "-Cpanic=abort", f"-Clink-arg={work / code}", "-Clink-dead-code", "-o",
                        work / "program", "-", stdin='extern "C" { fn run(); } fn main() { unsafe { run() } }')
                    outputs.append(execute(HOST, work / "program"))
                self.assertIn("lines", outputs[0])
                self.assertEqual(outputs[0], outputs[1])


if __name__ == "__main__":
    unittest.main()
