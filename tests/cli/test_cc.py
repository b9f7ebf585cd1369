"""`riffle cc` does what clang does with a command line, with riffle making the code."""

import os
import subprocess
import unittest
from pathlib import Path

from support import PLATFORMS, RIFFLE, Argument, execute, run, scratch

MAIN = '#include <stdio.h>\nint twice(int);\nint main(void) { printf("%d\\n", twice(N)); }\n'
TWICE = "int twice(int x) { return 2 * x; }\n"
UNSUPPORTED = "__attribute__((preserve_all)) int f(void) { return 1; }\n"


def cc(folder: Path, *arguments: Argument, stdin: str = "", **settings: str) -> subprocess.CompletedProcess[str]:
    (folder / "tmp").mkdir(exist_ok=True)
    result = subprocess.run([RIFFLE, *arguments], cwd=folder, input=stdin, capture_output=True, text=True, check=False,
                            env={**os.environ, "TMPDIR": str(folder / "tmp"), **settings})
    assert not list((folder / "tmp").iterdir())
    return result


def is_from_llvm(path: Path) -> bool:
    """LLVM's back end names its clang in a comment."""
    return ".comment" in run("readelf", "-SW", path)


class Cc(unittest.TestCase):
    def succeed(self, folder: Path, *arguments: Argument, stdin: str = "") -> str:
        result = cc(folder, *arguments, stdin=stdin)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def test_each_kind_of_output(self) -> None:
        with scratch() as folder:
            (folder / 'a "$b".c').write_text(MAIN)
            (folder / "twice.c").write_text(TWICE)
            (folder / "flags").write_text("-O2\r\n'-DN=20 + 1'")
            self.succeed(folder, "cc", "@flags", 'a "$b".c', "twice.c", "-Xlinker", "-E")
            self.assertEqual(run(folder / "a.out"), "42\n")
            for flags in ("", "-O2 -flto", "-fno-integrated-as -g", "-save-temps"):
                self.succeed(folder, "cc", "-c", "-MD", "twice.c", *flags.split())
                self.assertFalse(is_from_llvm(folder / "twice.o"))
            self.assertRegex((folder / "twice.d").read_text(), r"^twice\.o: twice\.c")
            self.assertIn("twice:", self.succeed(folder, "cc", "-S", "-xc", "-", "-o", "-", stdin=TWICE))
            self.assertIn("2 * x", self.succeed(folder, "cc", "-E", "twice.c"))
            self.assertIn("define ", self.succeed(folder, "cc", "-S", "-emit-llvm", "twice.c", "-o", "-"))
            self.assertIn("clang version", self.succeed(folder, "cc", "--version"))

    def test_questions_are_answered_once(self) -> None:
        with scratch() as folder:
            for flag in ("-print-prog-name=ld", "-print-search-dirs", "-dumpmachine", "-dumpversion", "--version"):
                self.assertEqual(cc(folder, "cc", flag, RIFFLE_CLANG="clang-22").stdout, run("clang-22", flag))

    def test_other_architectures(self) -> None:
        with scratch() as folder:
            (folder / "x.c").write_text(MAIN + TWICE)
            for target in PLATFORMS:
                self.succeed(folder, "cc", *target.clang_flags, "-static", "-O1", "-DN=4", "x.c")
                self.assertEqual(execute(target, folder / "a.out"), "8\n")

    def test_faults(self) -> None:
        with scratch() as folder:
            (folder / "x.o").write_text("old")
            for text, flags, message in (("int x = ;", "", "x.c:1:9: error"), (TWICE, "-fnonsense", "-fnonsense"),
                                         (TWICE, "-femulated-tls", "x.c: clang's '-femulated-tls' is not supported"),
                                         (UNSUPPORTED, "", "in '@f': the calling convention")):
                (folder / "x.c").write_text(text)
                result = cc(folder, "cc", "-c", "x.c", *flags.split())
                self.assertIn(message, result.stderr)
                self.assertEqual((result.returncode, (folder / "x.o").read_text()), (1, "old"))
            self.assertIn("LLVM compiles this file", cc(folder, "cc", "-c", "x.c", RIFFLE_CC_FALLBACK="1").stderr)
            self.assertTrue(is_from_llvm(folder / "x.o"))
            (folder / "x.c").write_text(TWICE)
            self.assertIn("unused during compilation", cc(folder, "cc", "-c", "x.c", "-Lnowhere").stderr)
            self.assertEqual(cc(folder, "cc", "x.c").returncode, 1)

    def test_the_choice_of_clang(self) -> None:
        with scratch() as folder:
            for name in ("clang", "clang-15", "clang-19", "clang-99"):
                (folder / name).write_text(f"#!/bin/sh\necho {name} >&2\necho {name}\n")
                (folder / name).chmod(0o755)
            self.assertIn("clang-19", cc(folder, "cc", "--version", PATH=f"/nowhere::{folder}").stdout)
            self.assertIn("clang version 14", cc(folder, "cc", "--version", RIFFLE_CLANG="clang-14").stdout)
            self.assertIn("there is no clang", cc(folder, "cc", "x.c", PATH="/nowhere").stderr)
            self.assertIn("cannot run 'absent'", cc(folder, "cc", "x.c", RIFFLE_CLANG="absent").stderr)

    def test_cmake(self) -> None:
        with scratch() as folder:
            (folder / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.21)\nproject(x CXX)\n"
                                                   "add_executable(x x.cpp)\n"
                                                   'file(WRITE libraries "${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES}")\n')
            (folder / "x.cpp").write_text('extern "C" int puts(const char *);\n'
                                          'int main() { try { throw "caught"; } catch (const char *s) { puts(s); } }\n')
            run("env", f"CXX={RIFFLE} c++", "cmake", "-S", folder, "-B", folder / "b")
            run("cmake", "--build", folder / "b")
            self.assertEqual(run(folder / "b/x"), "caught\n")
            self.assertIn("stdc++", (folder / "libraries").read_text())
            self.assertFalse(is_from_llvm(folder / "b/CMakeFiles/x.dir/x.cpp.o"))


if __name__ == "__main__":
    unittest.main()
