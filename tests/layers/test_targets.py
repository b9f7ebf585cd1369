"""Every target has the same files and the same kind of instruction table, as CONTRIBUTING.md lists them."""

import re
import unittest
from pathlib import Path

from support import ROOT

TARGETS = sorted(path.parent for path in (ROOT / "src/target").glob("*/arch.c"))
LISTED = re.findall(r"^\| (`.*?) \|", (ROOT / "CONTRIBUTING.md").read_text().partition("## A target's files")[2], re.M)
REQUIRED = {name for cell in LISTED for name in re.findall(r"`(\w+\.\w+)`", cell)}
JOBS = {name.partition(".")[0] for name in REQUIRED} | {"finish"}

# The rows that code expects to follow one with this trait, by what they add to its name.
FOLLOWERS = {"WITH_ADDEND": ["_IMM", "_EXT"], "WITH_BITMASK": ["_IMM"], "WITH_LANE": ["_LANE"],
             "TAKES_IMMEDIATE": ["_IMM"], "PAIRED": ["X"]}


def rows(target: Path) -> list[tuple[str, list[str]]]:
    """The name of each row, and the words of its traits."""
    text = "".join(path.read_text() for path in sorted(target.glob("instructions*.def")))
    found = re.findall(r"^ *ROW\(([\w#]+), *\w+(?:\(.*?\))?, *([^,]+), *\d+,", text, re.M)
    assert len(found) == len(re.findall(r"^ *ROW\(", text, re.M)), f"a row of {target.name} has other columns"
    return [(name.replace("##", ""), re.findall(r"\w+", traits)) for name, traits in found]


class Targets(unittest.TestCase):
    def test_each_has_every_listed_file(self) -> None:
        self.assertGreaterEqual(len(TARGETS), 4)
        self.assertIn("instructions.def", REQUIRED)
        self.assertEqual([target / name for target in TARGETS for name in REQUIRED if not (target / name).exists()], [])

    def test_further_files_are_named_for_a_job(self) -> None:
        files = (ROOT / "src/target").glob("*/*")
        self.assertEqual([path for path in files if path.stem.partition("_")[0] not in JOBS], [])

    def test_variants_follow_their_rows(self) -> None:
        checked = set()
        for target in TARGETS:
            table = rows(target)
            for index, (name, traits) in enumerate(table):
                for trait in FOLLOWERS.keys() & traits:
                    expected = [name + ending for ending in FOLLOWERS[trait]]
                    self.assertEqual([other for other, _ in table[index + 1:][:len(expected)]], expected)
                    checked.add(trait)
        self.assertEqual(checked, FOLLOWERS.keys())


if __name__ == "__main__":
    unittest.main()
