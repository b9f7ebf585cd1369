"""Early ways out, merged tails, shared spill slots and their kin, against LLVM's code."""

import unittest

from programs.harness import BROAD, ProgramTest, check_program, source_reference


class ScalarCode(ProgramTest):
    def test_scalar_code(self) -> None:
        self.check_all(lambda target: check_program(
            target, source_reference(target, "scalar_code", ["-funwind-tables"])), BROAD)


if __name__ == "__main__":
    unittest.main()
