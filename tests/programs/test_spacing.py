"""The reader's short ways expect LLVM's own spacing. Any other takes the general ways, and must give the same code."""

import re
import unittest
from collections.abc import Callable

from support import RIFFLE, ROOT, TARGETS, clang_ir, run, scratch

STRING_OR_COMMENT = re.compile(r'("[^"]*"|;.*)')
SPACINGS: dict[str, Callable[[str], str]] = {
    "tabs": lambda text: text.replace(" ", "\t"),
    "doubled spaces": lambda text: text.replace(" ", "  "),
    "comments": lambda text: text.replace(" ", " /* , */ "),
    "spaces before commas": lambda text: text.replace(", ", " ,"),
    "no space after commas": lambda text: text.replace(", ", ","),
    "no indentation": lambda text: text.replace("\n  ", "\r\n"),
}


class Spacing(unittest.TestCase):
    def test_spacing_does_not_change_the_code(self) -> None:
        target = TARGETS[0]
        compile_text = (RIFFLE, f"-mtriple={target.triple}", "-o", "-")
        for source, flags in [("loops.c", ["-O2"]), ("language.c", ["-O0"]),
                              ("language.c", ["-O2", "-fno-discard-value-names"])]:
            with scratch() as folder:
                text = clang_ir(target, ROOT / "tests/programs/sources" / source, folder / "in.ll", *flags).read_text()
            expected = run(*compile_text, stdin=text)
            pieces = STRING_OR_COMMENT.split(text)
            for name, respace in SPACINGS.items():
                with self.subTest(source=source, flags=flags, spacing=name):
                    changed = "".join(piece if i % 2 else respace(piece) for i, piece in enumerate(pieces))
                    self.assertNotEqual(changed, text)
                    self.assertTrue(run(*compile_text, stdin=changed) == expected)


if __name__ == "__main__":
    unittest.main()
