"""Runs what only POWER's limits and intrinsics reach: large frames, far branches and the estimates."""

import unittest

from programs.harness import SOURCES
from support import PLATFORMS, TARGETS, clang_ir, execute, link, llc_object, riffle_object, scratch


class Running(unittest.TestCase):
    def test_large_frames_and_far_branches(self) -> None:
        for target in (target for target in TARGETS if target.triple.startswith("powerpc")):
            for probes in ("-fno-stack-clash-protection", "-fstack-clash-protection"):
                with self.subTest(target=target.name, probes=probes), scratch() as work:
                    ir = clang_ir(target, SOURCES / "power_frames.c", work / "frames.ll", probes)
                    theirs = link(target, [llc_object(target, ir, work / "llvm.o", "-O0")], work / "llvm")
                    ours = link(target, [riffle_object(target, ir, work / "riffle.o")], work / "riffle")
                    self.assertEqual(execute(target, ours), execute(target, theirs))

    def test_estimates_keep_their_bounds_on_other_architectures(self) -> None:
        # On POWER each is one instruction, of which QEMU's vexptefp is right only near zero.
        for target in (target for target in PLATFORMS if not target.triple.startswith("powerpc")):
            with self.subTest(target=target.name), scratch() as work:
                functions = riffle_object(target, SOURCES / "estimates.ll", work / "estimates.o")
                program = link(target, [SOURCES / "estimates.c", functions], work / "estimates")
                self.assertEqual(execute(target, program), "0 failures\n")


if __name__ == "__main__":
    unittest.main()
