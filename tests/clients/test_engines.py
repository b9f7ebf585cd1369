"""Programs that are written against llvm-c give the same output with libLLVM and with libriffle-llvm."""

import unittest

from clients import HERE, build_client
from support import ROOT, attempt, run, scratch


class Engines(unittest.TestCase):
    maxDiff = None

    def test_the_small_language(self) -> None:
        with scratch() as folder:
            for on_riffle in (False, True):
                program = build_client(ROOT / "examples/tiny.c", folder / "tiny", on_riffle)
                self.assertEqual("libLLVM" in run("ldd", program), not on_riffle)
                output = run(program, stdin=(ROOT / "examples/numbers.tiny").read_text())
                self.assertEqual(output.split(), ["21", "1", "832040", "9592", "-17"])

    def test_targets_and_jits(self) -> None:
        with scratch() as folder:
            theirs, ours = (build_client(HERE / "engines/main.c", folder / name, name == "ours")
                            for name in ("theirs", "ours"))
            self.assertEqual(run(ours).splitlines(), run(theirs).splitlines())
            output = run(ours, "riffle")
        for way in ("lookup", "handler", "engine", "emit"):
            self.assertRegex(output, rf"(?m)^{way}: .*llvm\.nvvm\.read")
        for line in ("passes: unknown pass name 'asan'", '"f") = 0', "product = -15", "is_flat = 1"):
            self.assertIn(line, output)
        self.assertEqual(output.count("&& result = 1"), 4)

    def test_a_function_that_is_not_provided_says_its_name(self) -> None:
        with scratch() as folder:
            (folder / "x.c").write_text("#include <llvm-c/Remarks.h>\n"
                                        "int main(void) { return !LLVMRemarkParserCreateYAML(0, 0); }\n")
            result = attempt(build_client(folder / "x.c", folder / "x", True))
        self.assertEqual(result.stderr, "riffle: error: LLVMRemarkParserCreateYAML is not provided\n")
        self.assertNotEqual(result.returncode, 0)


if __name__ == "__main__":
    unittest.main()
