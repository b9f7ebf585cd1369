"""Runs the programs in `sources`, which check themselves: from an object, from assembly text, and in the JIT."""

import unittest
from pathlib import Path

from support import (ALL_TARGETS, OTHER_CPUS, PLATFORMS, RIFFLE, TARGETS, Target, clang_ir, execute, link,
                     riffle_object, run, scratch)

SOURCES = Path(__file__).parent / "sources"


class Programs(unittest.TestCase):
    def check(self, target: Target, name: str) -> None:
        with self.subTest(target=target.name, program=name), scratch() as folder:
            for level, flags in (("-O2", ["-funwind-tables"]), ("-O0", ["-funwind-tables", "-O0"])):
                ir = clang_ir(target, SOURCES / f"{name}.c", folder / "program.ll", *flags)
                inputs = [riffle_object(target, ir, folder / "program.o", level)]
                if level == "-O2":
                    run(RIFFLE, *target.flags, ir, "-o", folder / "program.s")
                    inputs.append(folder / "program.s")
                for source in inputs:
                    self.assertEqual(execute(target, link(target, [source], folder / "program")), "done\n")
                if target is ALL_TARGETS["avx2"] and not target.emulator:
                    self.assertEqual(run(RIFFLE, "run", ir), "done\n")

    def test_platforms(self) -> None:
        for target in PLATFORMS:
            self.check(target, "shared")
            self.check(target, target.arch)

    @unittest.skipUnless(ALL_TARGETS["avx2"] in TARGETS, "x86 is left out")
    def test_avx512(self) -> None:
        self.check(OTHER_CPUS["avx512"], "x86")


if __name__ == "__main__":
    unittest.main()
