"""Rewrites that work their way up a chain of operands need no more stack for a longer chain."""

import unittest

from support import RIFFLE, run, scratch

LINKS = 20000
STACK_KILOBYTES = 512
WORDS = "<4 x i32>"


def masks() -> list[str]:
    """A truncation moves up through each `and`."""
    links = [f"%x{i + 1} = and {WORDS} %x{i}, <i32 -1, i32 {-2 - i}, i32 -1, i32 -1>" for i in range(LINKS)]
    return [*links, f"%narrow = trunc {WORDS} %x{LINKS} to <4 x i16>", f"%r = zext <4 x i16> %narrow to {WORDS}"]


def shuffles() -> list[str]:
    """An addition moves up through each pair of equal shuffles."""
    links = [f"%{name}{i + 1} = shufflevector {WORDS} %{name}{i}, {WORDS} poison, {WORDS} <i32 1, i32 2, i32 0, i32 0>"
             for i in range(LINKS) for name in "xy"]
    return [*links, f"%r = add {WORDS} %x{LINKS}, %y{LINKS}"]


class Chains(unittest.TestCase):
    def test_long_chains_compile_on_a_small_stack(self) -> None:
        for chain in (masks, shuffles):
            with self.subTest(chain.__name__), scratch() as folder:
                lines = [f"define {WORDS} @f({WORDS} %x0, {WORDS} %y0) {{", *chain(), f"ret {WORDS} %r", "}"]
                (folder / "chain.ll").write_text("\n".join(lines))
                assembly = run("sh", "-c", f'ulimit -s {STACK_KILOBYTES} && exec "$@"', "sh", RIFFLE,
                               "-mtriple=aarch64-linux-gnu", folder / "chain.ll", "-o", "-")
                self.assertIn("\tret\n", assembly)


if __name__ == "__main__":
    unittest.main()
