"""Exceptions in C++ and C, computed goto and `asm goto`, against what LLVM's code prints."""

import re
import unittest
from pathlib import Path

from programs.harness import SOURCES, ProgramTest, check_program, source_reference
from support import (ALL_TARGETS, PLATFORMS, RIFFLE, Argument, Target, clang_ir, execute, link, llc_object,
                     riffle_object, run, scratch)

HOST = ALL_TARGETS["avx2"]
CPP_FLAGS = ("-std=c++14", "-w", "-fPIC")


def output_of(target: Target, work: Path, *inputs: Argument, mode: str = "-pie") -> str:
    return execute(target, link(target, [*inputs, "-lstdc++"], work / "program", mode))


class Exceptions(ProgramTest):
    def test_cpp(self) -> None:
        def check(target: Target) -> None:
            with scratch() as work:
                ir = clang_ir(target, SOURCES / "exceptions.cpp", work / "source.ll", *CPP_FLAGS)
                expected = output_of(target, work, llc_object(target, ir, work / "llvm.o", "-O0"))
                self.assertIn("~3 ~100 ~1 other\n", expected)
                self.assertTrue(expected.endswith("~8 terminated\n"))
                code = riffle_object(target, ir, work / "riffle.o")
                self.assertEqual(output_of(target, work, code, mode="-static"), expected)
                library = link(target, [code, "-Wl,-z,text", "-lstdc++"], work / "library.so", "-shared")
                self.assertEqual(output_of(target, work, library), expected)
                run(RIFFLE, *target.flags, "-O0", "-verify", ir, "-o", work / "riffle.s")
                self.assertEqual(output_of(target, work, work / "riffle.s", "-Wl,--gc-sections"), expected)

        self.check_all(check, PLATFORMS)


class Labels(ProgramTest):
    def test_interpreters(self) -> None:
        def check(target: Target) -> None:
            for level in ("-O0", "-O2"):
                check_program(target, source_reference(target, "labels", ["-fexceptions", level]), level, mode="-pie")

        self.check_all(check, PLATFORMS)

    def test_assembly_that_jumps(self) -> None:
        def check(target: Target) -> None:
            expected = source_reference(target, "asm_goto")
            for level in ("-O0", "-O2"):
                check_program(target, expected, level)
            with scratch() as work:
                run("llvm-as-22", expected.ir, "-o", work / "source.bc")
                run(RIFFLE, *target.flags, work / "source.bc", "-o", work / "riffle.s")
                self.assertEqual(output_of(target, work, work / "riffle.s", mode="-static"), expected.output)

        self.check_all(check, PLATFORMS)

    def test_each_goto_has_its_own_jump(self) -> None:
        jumps = {"x86": r"jmpq?\t\*", "aarch64": r"\tbr\t", "armv7": r"\tbx\t", "power": r"\tbctr\n"}
        for target in PLATFORMS:
            text = run(RIFFLE, *target.flags, source_reference(target, "labels", ["-fexceptions", "-O2"]).ir, "-o", "-")
            function = text[text.index("\nby_address:"):text.index(".size\tby_address")]
            self.assertGreaterEqual(len(re.findall(jumps[target.arch], function)), 8, target.name)


if __name__ == "__main__":
    unittest.main()
