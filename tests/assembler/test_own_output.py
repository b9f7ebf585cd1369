"""Assembles the text that riffle writes for a whole program, and compares its size and output with GNU as's."""

import unittest

from support import PLATFORMS, RIFFLE, ROOT, as_module_assembly, clang_ir, execute, link, riffle_object, run, scratch
from support.elf import ElfFile

PROGRAM = ROOT / "tests" / "programs" / "sources" / "language.c"


class OwnOutput(unittest.TestCase):
    def test_program(self) -> None:
        for target in PLATFORMS:
            with self.subTest(target=target.name), scratch() as folder:
                text, ours, theirs = folder / "text.s", folder / "ours.o", folder / "theirs.o"
                ir = clang_ir(target, PROGRAM, folder / "program.ll", "-w", "-funwind-tables")
                run(RIFFLE, *target.flags, ir, "-o", text)
                run(target.tool("as"), text, "-o", theirs)
                (folder / "text.ll").write_text(as_module_assembly(text.read_text()))
                riffle_object(target, folder / "text.ll", ours)
                self.assertEqual(*(len(ElfFile(path).section(".text").contents) for path in (ours, theirs)))
                self.assertEqual(*(execute(target, link(target, [path], folder / "run")) for path in (ours, theirs)))


if __name__ == "__main__":
    unittest.main()
