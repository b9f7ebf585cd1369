"""`riffle exec` gives riffle to those who can use it, and the real LLVM to the rest."""

import unittest
from pathlib import Path

from clients import HERE, ON_RIFFLE, STAND_INS, build_client, reported
from support import BUILD, RIFFLE, ROOT, Argument, attempt, run, scratch

PROBE = """#include "{}/libraries.h"
#include <llvm-c/Core.h>
#include <llvm-c/Remarks.h>
int main(int count, char **arguments) {{
    LLVMContextDispose(LLVMContextCreate());
    if (count > 1) {};
    print_llvm_libraries();
}}
"""

# The shell has more to do afterward, so the command is its child.
AS_CHILD: list[Argument] = ["sh", "-c", '"$@" && exit', "sh"]


def probe(folder: Path, statement: str = "") -> Path:
    (folder / "probe.c").write_text(PROBE.format(HERE, statement))
    return build_client(folder / "probe.c", folder / "probe", on_riffle=False)


def llvm_folder(*command: Argument) -> Path:
    (path,), = reported(run(*command), "library")
    return Path(path).parent


class Exec(unittest.TestCase):
    def test_a_program_and_its_children_get_riffle(self) -> None:
        with scratch() as folder:
            program = probe(folder)
            self.assertNotEqual(llvm_folder(program), STAND_INS)
            self.assertEqual(llvm_folder(*ON_RIFFLE, program), STAND_INS)
            self.assertEqual(llvm_folder(*ON_RIFFLE, *AS_CHILD, program), STAND_INS)
            self.assertEqual(llvm_folder(*ON_RIFFLE, *ON_RIFFLE, "--", program), STAND_INS)

    def test_it_comes_before_an_rpath(self) -> None:
        with scratch() as folder:
            probe(folder)
            run("cc", folder / "probe.c", *run("llvm-config-22", "--cflags", "--ldflags", "--libs").split(),
                "-Wl,--disable-new-dtags,-rpath,/usr/lib/llvm-22/lib", "-o", folder / "probe")
            self.assertEqual(llvm_folder(*ON_RIFFLE, folder / "probe"), STAND_INS)

    def test_llvms_tools_get_llvm(self) -> None:
        commands: list[list[Argument]] = [["clang-22", "-O2", "-S", "-xc", "-", "-o", "-"], ["llc-15", "--version"],
                                          ["llc-22", "-mtriple=aarch64", ROOT / "examples/brighten.ll", "-o", "-"]]
        for command in commands:
            expected = run(*command, stdin="int f(int x) { return x * 5; }")
            for prefix in (ON_RIFFLE, ON_RIFFLE + AS_CHILD):
                result = attempt(*prefix, *command, stdin="int f(int x) { return x * 5; }")
                self.assertEqual((result.returncode, result.stdout, result.stderr), (0, expected, ""))

    def test_only_the_program_itself_may_meet_what_is_not_provided(self) -> None:
        with scratch() as folder:
            program = probe(folder, "LLVMRemarkParserCreateYAML(0, 0)")
            self.assertEqual(llvm_folder(*ON_RIFFLE, program), STAND_INS)
            self.assertIn("LLVMRemarkParserCreateYAML is not provided", attempt(*ON_RIFFLE, program, "call").stderr)
            self.assertNotEqual(llvm_folder(*ON_RIFFLE, *AS_CHILD, program, "call"), STAND_INS)

    def test_a_program_that_needs_cpp_is_told_so(self) -> None:
        with scratch() as folder:
            program = probe(folder, "{ void _ZN4llvm4outsEv(void); _ZN4llvm4outsEv(); }")
            result = attempt(*ON_RIFFLE, program, "call")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stderr, "needs _ZN4llvm4outsEv, so it runs on the real LLVM")

    def test_status_and_misuse(self) -> None:
        self.assertEqual(attempt(*ON_RIFFLE, "sh", "-c", "exit 7").returncode, 7)
        self.assertEqual(run(*ON_RIFFLE, "echo", "--help", "-O2"), "--help -O2\n")
        self.assertIn("RIFFLE_LLVM_DUMP", run(*ON_RIFFLE, "--help"))
        misuses: list[tuple[list[str], int, str]] = [([], 1, "name a program"), (["-x"], 1, "unknown flag"),
                                                     (["no-such-program"], 127, "cannot run")]
        for arguments, status, message in misuses:
            result = attempt(RIFFLE, "exec", *arguments)
            self.assertEqual(result.returncode, status)
            self.assertIn(message, result.stderr)

    def test_an_installed_copy(self) -> None:
        with scratch() as folder:
            run("cmake", "--install", BUILD, "--prefix", folder / "first")
            prefix = (folder / "first").rename(folder / "moved")
            stand_ins = llvm_folder(prefix / "bin/riffle", "exec", probe(folder))
            self.assertEqual((stand_ins.name, prefix in stand_ins.parents), ("riffle", True))
            self.assertEqual({path.parent for path in prefix.rglob("libLLVM*")}, {stand_ins})

            flags = run("env", f"PKG_CONFIG_PATH={next(prefix.rglob('pkgconfig'))}", "pkg-config", "--cflags", "--libs",
                        "riffle-llvm").split()
            run("cc", ROOT / "examples/tiny.c", *flags, f"-Wl,-rpath,{stand_ins.parent}", "-o", folder / "tiny")
            self.assertEqual(run(folder / "tiny", stdin="print 6 * 7;"), "42\n")


if __name__ == "__main__":
    unittest.main()
