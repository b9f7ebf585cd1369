"""Checks that a program on Bochs gets its arguments and input, and gives its output, exit status and signals."""

import random
import signal
import unittest
from pathlib import Path

from support import ALL_TARGETS, ON_BOCHS, attempt, link, run, scratch


class Runner(unittest.TestCase):
    folder: Path
    program: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = cls.enterClassContext(scratch())
        sources = ["-march=icelake-server", str(Path(__file__).with_name("sample.c"))]
        cls.program = link(ALL_TARGETS["sse2"], sources, cls.folder / "sample")

    def test_input_and_output(self) -> None:
        text = random.Random(1).randbytes(1_500_000).hex()
        self.assertEqual(run(ON_BOCHS, self.program, "copy", stdin=text), text)

    def test_a_file_that_an_argument_names(self) -> None:
        (self.folder / "file").write_text("from a file")
        self.assertEqual(run(ON_BOCHS, self.program, "copy", self.folder / "file", stdin="other"), "from a file")

    def test_errors_and_status(self) -> None:
        result = attempt(ON_BOCHS, self.program, "complain", "two words", "")
        self.assertEqual((result.returncode, result.stdout, result.stderr), (4, "", "two words"))

    def test_a_handler_returns_to_the_same_registers(self) -> None:
        self.assertEqual(run(ON_BOCHS, self.program, "resume"), "112\n")

    def test_faults_are_signals(self) -> None:
        for what, number in [("divide", signal.SIGFPE), ("trap", signal.SIGILL), ("abort", signal.SIGABRT),
                             ("overflow", signal.SIGSEGV), ("hang", signal.SIGALRM)]:
            with self.subTest(what):
                self.assertEqual(attempt(ON_BOCHS, self.program, what).returncode, -number)

    def test_other_files_are_refused(self) -> None:
        self.assertIn("is not an x86-64 program", attempt(ON_BOCHS, __file__).stderr)


if __name__ == "__main__":
    unittest.main()
