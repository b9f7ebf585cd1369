"""Real libraries and C programs print the same through riffle as through LLVM, on every target."""

import unittest
from collections.abc import Sequence
from dataclasses import replace

from programs.harness import ProgramTest, check_program, source_reference
from support import ALL_TARGETS, TARGETS, Target

# glibc's libm uses mffsl, which a real POWER8 runs as mffs but QEMU 7.2's rejects.
WITH_LIBM = [replace(target, emulator=ALL_TARGETS["pwr9"].emulator) if target.name == "pwr8" else target
             for target in TARGETS]


class Libraries(ProgramTest):
    def check(self, name: str, *flags: str, targets: Sequence[Target] = TARGETS) -> None:
        self.check_all(lambda target: check_program(target, source_reference(target, name, flags)), targets)

    def test_xxhash(self) -> None:
        self.check("xxhash")

    def test_image_writing_and_decoding(self) -> None:
        self.check("images")

    def test_image_resizing(self) -> None:
        self.check("resize")

    def test_truetype(self) -> None:
        self.check("truetype", targets=WITH_LIBM)

    def test_sprintf(self) -> None:
        self.check("sprintf")

    def test_vectorised_loops(self) -> None:
        self.check("loops", "-O3", "-fno-math-errno")

    def test_language_features(self) -> None:
        self.check("language", "-fno-math-errno", targets=WITH_LIBM)

    def test_linkage_features(self) -> None:
        self.check("linkage", "-fcommon")


if __name__ == "__main__":
    unittest.main()
