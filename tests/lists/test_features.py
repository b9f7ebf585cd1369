"""Every CPU and feature that llc lists means to riffle what it means to LLVM, or is refused."""

import re
import unittest
from functools import cache
from pathlib import Path

from support import RIFFLE, ROOT, attempt, run, scratch, tool

X86, AARCH64, ARM, POWER = "x86_64-linux-gnu", "aarch64-linux-gnu", "armv7-linux-gnueabihf", "powerpc64le-linux-gnu"

# The least and the most that riffle knows: features are turned on in the first, and off in the second.
CPUS = {X86: ("x86-64", "diamondrapids"), AARCH64: ("generic", "neoverse-v1"), ARM: ("cortex-a8", "cortex-a76"),
        POWER: ("pwr8", "pwr11")}
BASELINES = {X86: {"64bit", "sse2"}, AARCH64: {"neon"}, ARM: {"v7", "d32"}, POWER: {"power8-vector"}}
NO_FLAGS: list[str] = []

Query = tuple[str, str, str]  # a triple, a CPU and features


@cache
def llc_names(triple: str) -> tuple[list[str], list[str]]:
    text = attempt("llc-22", f"-mtriple={triple}", "-mattr=help").stderr
    cpus, features = (re.findall(r"^  (\S+) +- ", part, re.MULTILINE) for part in text.split("Available")[1:3])
    return cpus, features


def baseline_flags(triple: str) -> str:
    """LLVM leaves these to the front end, or to llc. A lone comma is an empty list."""
    return {ARM: "+neon", X86: "+sse2"}.get(triple, ",")


class Tables(unittest.TestCase):
    oracle: Path

    @classmethod
    def setUpClass(cls) -> None:
        folder = scratch()
        cls.oracle = folder.__enter__() / "llvm_features"
        cls.addClassCleanup(folder.__exit__, None, None, None)
        flags = run("llvm-config-22", "--cxxflags", "--ldflags", "--libs").split()
        run("clang++-22", ROOT / "tests/lists/llvm_features.cpp", *flags, "-o", cls.oracle)

    def answers(self, queries: list[Query]) -> list[tuple[Query, set[str], str]]:
        """With LLVM's features, and riffle's line."""
        text = "".join(" ".join(query) + "\n" for query in queries)
        theirs, ours = (run(program, stdin=text).splitlines() for program in (self.oracle, tool("tool_features")))
        self.assertEqual((len(theirs), len(ours)), (len(queries), len(queries)))
        return [(query, set(line.split()), answer) for query, line, answer in zip(queries, theirs, ours)]

    def assert_agree(self, query: Query, theirs: set[str], ours: str) -> None:
        self.assertFalse(ours.startswith("error"), (query, ours))
        self.assertEqual([name for name in ours.split() if (name[1:] in theirs) != (name[0] == "+")], [], query)

    def test_cpus(self) -> None:
        for triple, baseline in BASELINES.items():
            cpus = [cpu for cpu in llc_names(triple)[0] if cpu not in ("generic", "ppc64")]
            self.assertGreater(len(cpus), 30)
            plain = self.answers([(triple, cpu, ",") for cpu in cpus])
            raised = self.answers([(triple, cpu, baseline_flags(triple)) for cpu in cpus])
            for (_, own, _), (query, theirs, ours) in zip(plain, raised):
                with self.subTest(query):
                    if baseline <= own:
                        self.assert_agree(query, theirs, ours)
                    else:
                        self.assertRegex(ours, "^error: the CPU .* is not supported: riffle requires")

    def test_features(self) -> None:
        for triple, (least, most) in CPUS.items():
            names = llc_names(triple)[1]
            self.assertGreater(len(names), 60)
            queries = [(triple, cpu, f"{baseline_flags(triple)},{sign}{name}")
                       for name in names for cpu, sign in ((least, "+"), (most, "-"))]
            refused = 0
            for query, theirs, ours in self.answers(queries):
                with self.subTest(query):
                    if re.match("error: the feature .* (is not supported|cannot be turned off)", ours):
                        refused += 1
                        continue
                    self.assert_agree(query, theirs, ours)
                    self.assertLessEqual(BASELINES[triple], theirs)
            self.assertLess(refused, len(queries) / 3)

    def test_levels_of_arm_in_the_triple(self) -> None:
        levels = ["7", "7a", "7ve", "8", "8a", "8.2a", "8.9a", "9a", "9.7a"]
        queries = [(f"{mode}v{level}-linux-gnueabihf", "generic", "+neon")
                   for mode in ("arm", "thumb") for level in levels]
        for answer in self.answers(queries):
            self.assert_agree(*answer)


def function(attributes: str) -> str:
    return f"define <8 x float> @f(<8 x float> %x) {attributes} {{ %y = fadd <8 x float> %x, %x ret <8 x float> %y }}"


class Attributes(unittest.TestCase):
    def test_a_feature_brings_what_it_implies(self) -> None:
        for features, has_avx in (("+f16c", True), ("+avx512vl", True), ("+xop", True), ("+avx2,-f16c", True),
                                  ("+f16c,-sse4.2", False), ("+aes", False)):
            for flags, attributes in [([f"-mattr={features}"], ""), (NO_FLAGS, f'"target-features"="{features}"')]:
                with self.subTest(features):
                    self.assertEqual("%ymm0" in run(RIFFLE, f"-mtriple={X86}", *flags, stdin=function(attributes)),
                                     has_avx)

    def test_what_is_below_the_baseline(self) -> None:
        for triple, cpu, features, cause in [
                (X86, "i686", "", "CPU 'i686'"), (X86, "x86-64", "-sse", "'sse' cannot"), (X86, "", "+x32", "+x32"),
                (AARCH64, "generic", "-fp-armv8", "'fp-armv8' cannot"), (AARCH64, "", "+reserve-x18", "reserve-x18"),
                (ARM, "cortex-m4", "", "CPU 'cortex-m4'"), (ARM, "generic", "-fpregs", "'fpregs' cannot"),
                (ARM, "cortex-a9", "-neon", "'neon' cannot"), (ARM, "", "+long-calls", "+long-calls"),
                (POWER, "pwr7", "", "CPU 'pwr7'"), (POWER, "pwr8", "-vsx", "'vsx' cannot"),
                (POWER, "", "-altivec", "'altivec' cannot")]:
            for flags, attributes in [([f"-mcpu={cpu or 'generic'}", f"-mattr={features}"], ""),
                                      (NO_FLAGS, f'"target-cpu"="{cpu}" "target-features"="{features}"')]:
                with self.subTest((triple, cpu, features, flags)):
                    result = attempt(RIFFLE, f"-mtriple={triple}", *flags, stdin=function(attributes))
                    self.assertEqual(result.returncode, 1)
                    self.assertIn(cause, result.stderr.splitlines()[0])

    def test_an_unknown_cpu_is_the_generic_one(self) -> None:
        result = attempt(RIFFLE, f"-mtriple={X86}", "-mcpu=haswell", stdin=function('"target-cpu"="future"'))
        self.assertIn("warning: ignoring the unknown CPU 'future'", result.stderr)
        self.assertIn("addps\t%xmm1", result.stdout)

    def test_help_lists_what_compiles(self) -> None:
        self.assertEqual(sorted(run(RIFFLE, f"-mtriple={AARCH64}", "-mcpu=help").split()),
                         sorted(llc_names(AARCH64)[0]))
        self.assertLessEqual({"f16c", "avx2", "xsave"}, set(run(RIFFLE, f"-mtriple={X86}", "-mattr=help").split()))


if __name__ == "__main__":
    unittest.main()
