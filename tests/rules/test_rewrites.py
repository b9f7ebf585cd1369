"""Checks every rewrite rule against the interpreter, on random nodes in the shape of its pattern.

RIFFLE_THOROUGH=1 tries far harder to reach each rule, goes through every value of 8-bit operands,
and lists the rules that were still not reached.
"""

import os
import unittest
from pathlib import Path

from support import ROOT, attempt, in_parallel, tool

THOROUGH = bool(os.environ.get("RIFFLE_THOROUGH"))
EFFORT = ["300000", "exhaustive"] if THOROUGH else ["3000"]


def check(path: Path) -> tuple[int, str]:
    result = attempt(tool("tool_rules"), path, *EFFORT)
    return result.returncode, result.stdout + result.stderr


class Rewrites(unittest.TestCase):
    def test_rules_keep_the_meaning(self) -> None:
        files = [path for path in sorted((ROOT / "src").rglob("*.rules")) if "\nrewrite " in path.read_text()]
        lines = []
        for path, (status, output) in zip(files, in_parallel(check, files)):
            lines += output.splitlines()
            with self.subTest(path.name):
                faults = [line for line in output.splitlines() if not line.endswith(("agrees", "not reached"))]
                self.assertEqual(status, 0, "\n".join(faults))
        agreed = sum(line.endswith(": agrees") for line in lines)
        unreached = [line for line in lines if line.endswith(": not reached")]
        if THOROUGH:
            print(*dict.fromkeys(unreached), sep="\n")
        print(f"{agreed} rules agree, {len(unreached)} were not reached")
        self.assertGreater(agreed, 2 * len(unreached))


if __name__ == "__main__":
    unittest.main()
