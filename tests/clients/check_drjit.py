"""Dr.Jit's kernels give the same bits on riffle as on LLVM, also when they come from its cache."""

import unittest
from pathlib import Path

from clients import ON_LLVM, ON_RIFFLE, STAND_INS, drjit_command, reported
from support import attempt, run, scratch


def digests(output: str) -> dict[str, str]:
    return {name: digest for name, digest, *_ in reported(output, "kernel")}


class DrJit(unittest.TestCase):
    def test_kernels(self) -> None:
        with scratch() as home:
            expected = digests(run(*drjit_command(ON_LLVM, home), "1"))
            self.assertGreaterEqual(len(expected), 8)
            for is_cached in (False, True):
                result = attempt("env", "RIFFLE_LLVM_TIMES=1", *drjit_command(ON_RIFFLE, home), "1")
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertEqual(digests(result.stdout), expected)
                self.assertEqual([Path(path).parent for path, in reported(result.stdout, "library")], [STAND_INS])
                # LLVM has filled the cache, and riffle must not take what it left.
                compiled = result.stderr.count("riffle: compiled")
                self.assertTrue(compiled == 0 if is_cached else compiled >= len(expected), result.stderr)


if __name__ == "__main__":
    unittest.main()
