"""Includes point one way: each folder of src may use only those before it."""

import re
import unittest
from collections.abc import Iterator

from support import ROOT

LAYERS = ["riffle", "base", "ir", "interp", "floats", "intrinsics", "shuffle", "simplify", "lowering", "text",
          "bitcode", "legalize", "machine", "output", "assembler", "target", "api", "llvm"]
ARCHITECTURES = {"x86", "aarch64", "armv7", "power"}


def includes() -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """The parts of each file's path within src, with those of each header that it names."""
    for path in sorted((ROOT / "src").rglob("*.[ch]")):
        for header in re.findall(r'^#include "(\w+/[^"]+)"', path.read_text(), re.MULTILINE):
            yield path.relative_to(ROOT / "src").parts, tuple(header.split("/"))


class Includes(unittest.TestCase):
    def test_folders_use_only_earlier_ones(self) -> None:
        pairs = [(user, used) for user, used in includes() if user[0] != "cli"]
        self.assertGreater(len(pairs), 100)
        self.assertEqual([(user, used) for user, used in pairs if LAYERS.index(used[0]) > LAYERS.index(user[0])], [])

    def test_the_command_uses_only_the_public_api(self) -> None:
        others = {used for user, used in includes() if user[0] == "cli" and used[0] != "riffle"}
        self.assertEqual(others, {("base", "nearest.h")})  # which needs nothing else of the library

    def test_only_the_lowering_sees_its_state(self) -> None:
        users = {user[0] for user, used in includes() if used == ("lowering", "module_state.h")}
        self.assertEqual(users, {"lowering"})

    def test_only_an_architecture_uses_its_own_headers(self) -> None:
        self.assertEqual([(user, used) for user, used in includes()
                          if used[0] == "target" and used[1] in ARCHITECTURES and used[:2] != user[:2]], [])

    def test_only_what_writes_or_loads_elf_knows_its_numbers(self) -> None:
        users = {path.name for path in (ROOT / "src").rglob("*.[ch]")
                 if re.search(r"^#include <(elf|link)\.h>", path.read_text(), re.MULTILINE)}
        self.assertEqual(users, {"linking.c", "elf_file.c", "elf_symbols.c", "reservation.c", "chooser.c"})


if __name__ == "__main__":
    unittest.main()
