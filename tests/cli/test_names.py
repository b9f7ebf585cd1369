"""Quoted names come through an object, and through assembly and an assembler, as they were written."""

import re
import unittest

from support import ALL_TARGETS, RIFFLE, attempt, run, scratch

NAMES = ["two words", 'a "quote"', "back\\slash", "größe", "a;b#c//d", "a,b:c", "1st", "a+b-c", "(a)",
         "$d", "a@b", "it's", "/*a", "a$b", "%rax", "%r3", "1f", "x0", "SP", "v0.16b", "nzcv", "r0", "cr0"]
IMPLICIT = {".TOC.", "_GLOBAL_OFFSET_TABLE_", "__aeabi_unwind_cpp_pr0", "__tls_get_addr"}


def quoted(name: str) -> str:
    return '@"' + "".join(f"\\{byte:02X}" for byte in name.encode()) + '"'


def module(names: list[str]) -> str:
    """Defines and uses a function and a variable for each name."""
    return "".join(f"""
        {quoted(name + " data")} = global ptr {quoted(name)}
        {quoted(name + " local")} = internal thread_local global i8 0
        define ptr {quoted(name)}() {{
            call ptr {quoted(name)}()
            store i8 1, ptr {quoted(name + " local")}
            ret ptr {quoted(name + " data")}
        }}""" for name in names)


class Names(unittest.TestCase):
    def test_every_architecture(self) -> None:
        expected = {*NAMES, *(name + " data" for name in NAMES)}
        for target in {(each.arch, each.big_endian): each for each in ALL_TARGETS.values()}.values():
            with self.subTest(target.name), scratch() as work:
                run(RIFFLE, *target.flags, "-filetype=obj", "-o", work / "direct.o", stdin=module(NAMES))
                text = run(RIFFLE, *target.flags, stdin=module(NAMES))
                run(target.tool("as"), "-o", work / "gnu.o", stdin=text)
                run("llvm-mc-22", f"-triple={target.triple}", "-filetype=obj", "-o", work / "llvm.o", stdin=text)
                for path in work.iterdir():
                    listed = run("llvm-nm-22", "--extern-only", "--special-syms", "--just-symbol-name", "--no-weak",
                                 path)
                    self.assertEqual(set(listed.splitlines()) - IMPLICIT, expected, path.name)
                for path in (work / "direct.o", work / "gnu.o"):
                    called = re.findall(r"^\S+ +\S+_(?:PLT32|CALL26|CALL|REL24) +(.*?)(?:-0x4)?$",
                                        run("llvm-objdump-22", "-r", path), re.MULTILINE)
                    self.assertEqual([name for name in called if name in NAMES], NAMES, path.name)

    def test_what_assembly_cannot_spell(self) -> None:
        for name in ("a\nb", "a\rb", "a\tb"):
            result = attempt(RIFFLE, stdin=module([name]))
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertIn("cannot spell", result.stderr)

    def test_a_name_that_is_also_a_sections(self) -> None:
        for text in (module([".text"]), '@table = global i8 1, section "table"',
                     "@.data = external global i8\n@p = constant ptr @.data"):
            result = attempt(RIFFLE, stdin=text)
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertRegex(result.stderr, r"<stdin>:\d+:\d+: error: .*name of the section")
            run(RIFFLE, "-filetype=null", stdin=text)


if __name__ == "__main__":
    unittest.main()
