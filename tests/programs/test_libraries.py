"""Real libraries and C programs print the same through riffle as through LLVM."""

import unittest
from collections.abc import Sequence

from programs.harness import BROAD, ProgramTest, check_program, sample, source_reference, with_libm
from support import OTHER_CPUS, TARGETS, Target


class Libraries(ProgramTest):
    def check(self, name: str, *flags: str, targets: Sequence[Target] = TARGETS) -> None:
        self.check_all(lambda target: check_program(target, source_reference(target, name, flags)), targets)

    def test_xxhash(self) -> None:
        self.check("xxhash", targets=[*TARGETS, OTHER_CPUS["icelake"]])

    def test_image_writing_and_decoding(self) -> None:
        self.check("images", targets=sample("avx2", "aarch64"))

    def test_image_resizing(self) -> None:
        self.check("resize", targets=sample("sse4", "pwr9be"))

    def test_truetype(self) -> None:
        self.check("truetype", targets=with_libm(sample("armv7", "pwr8")))

    def test_sprintf(self) -> None:
        self.check("sprintf", targets=sample("sse2", "pwr9"))

    def test_vectorised_loops(self) -> None:
        self.check("loops", "-O3", "-fno-math-errno")

    def test_language_features(self) -> None:
        self.check("language", "-fno-math-errno", targets=with_libm(BROAD))

    def test_linkage_features(self) -> None:
        self.check("linkage", "-fcommon", targets=BROAD)


if __name__ == "__main__":
    unittest.main()
