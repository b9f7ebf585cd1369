"""Arguments and spilled values stay right across a dynamic alloca and a longjmp."""

import unittest

from programs.harness import SOURCES
from support import PLATFORMS, execute, link, riffle_object, scratch


class Frames(unittest.TestCase):
    def test_values_survive_a_changing_frame(self) -> None:
        expected = [str(sum(range(count))) for count in (14, 14, 128)]
        for target in PLATFORMS:
            with self.subTest(target.name), scratch() as work:
                functions = riffle_object(target, SOURCES / "frames.ll", work / "frames.o")
                program = link(target, [SOURCES / "frames.c", functions], work / "frames")
                self.assertEqual(execute(target, program).split(), expected)


if __name__ == "__main__":
    unittest.main()
