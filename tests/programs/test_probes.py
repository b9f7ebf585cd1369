"""A function with "probe-stack" cannot step over a guard page."""

import unittest

from programs.harness import SOURCES
from support import PLATFORMS, execute, link, riffle_object, scratch


class Probes(unittest.TestCase):
    def test_a_guard_page_within_the_frame_is_hit(self) -> None:
        for target in PLATFORMS:
            with self.subTest(target.name), scratch() as work:
                functions = riffle_object(target, SOURCES / "probes.ll", work / "probes.o")
                program = link(target, [SOURCES / "probes.c", functions], work / "probes")
                self.assertEqual(execute(target, program).splitlines(), ["1 0"] * 4)


if __name__ == "__main__":
    unittest.main()
