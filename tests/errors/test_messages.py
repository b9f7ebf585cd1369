"""Each faulty module in this folder's .ll files gets its message at its position.

Blank lines separate the modules. In each, a comment has a caret under the fault, or `<` for the first column, and then
the message. LLVM's own reader confirms that only those in refused.ll and assembly.ll are valid.
"""

import re
import unittest
from pathlib import Path

from support import RIFFLE, attempt

EXPECTATION = re.compile(r"^(;<|; *\^) (.*)\n", re.MULTILINE)


class Messages(unittest.TestCase):
    def check_file(self, name: str, is_valid: bool) -> None:
        modules = (Path(__file__).parent / name).read_text().split("\n\n")[1:]
        self.assertTrue(modules)
        for module in modules:
            with self.subTest(module=module):
                [expectation] = EXPECTATION.finditer(module + "\n")
                line = module.count("\n", 0, expectation.start())
                column = 1 if expectation[1] == ";<" else len(expectation[1])
                result = attempt(RIFFLE, "-mtriple=x86_64-linux-gnu", "-filetype=null", stdin=module)
                self.assertEqual(result.stderr.split("\n")[0], f"<stdin>:{line}:{column}: error: {expectation[2]}")
                self.assertEqual(result.returncode, 1)
                self.assertEqual(attempt("llvm-as-22", "-disable-output", stdin=module).returncode == 0, is_valid)

    def test_syntax(self) -> None:
        self.check_file("syntax.ll", is_valid=False)

    def test_meaning(self) -> None:
        self.check_file("meaning.ll", is_valid=False)

    def test_assembly(self) -> None:
        self.check_file("assembly.ll", is_valid=True)

    def test_refused(self) -> None:
        self.check_file("refused.ll", is_valid=True)


if __name__ == "__main__":
    unittest.main()
