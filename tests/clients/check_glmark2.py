"""glmark2 validates the same scenes on riffle as on LLVM."""

import re
import unittest

from clients import ON_LLVM, ON_RIFFLE, SYSTEM_MESA
from support import Argument, attempt


def validate(engine: list[Argument]) -> tuple[list[str], str]:
    result = attempt(*SYSTEM_MESA.command(2), "RIFFLE_LLVM_TIMES=1", "xvfb-run", "--auto-servernum", *engine,
                     "glmark2", "--validate")
    assert result.returncode == 0, result.stderr
    log = result.stdout + result.stderr
    return re.findall(r"^\[.*Validation: \w+", re.sub(r"riffle: compiled.*\n", "", log), re.M), log


class Glmark2(unittest.TestCase):
    def test_validation(self) -> None:
        (expected, _), (verdicts, log) = validate(ON_LLVM), validate(ON_RIFFLE)
        self.assertGreater(sum(verdict.endswith("Success") for verdict in expected), 20)
        self.assertEqual(verdicts, expected)
        self.assertIn("riffle: compiled", log)


if __name__ == "__main__":
    unittest.main()
