"""Metadata that becomes part of an object, in objects and through the assembler."""

import re
import unittest
from collections.abc import Iterator
from pathlib import Path

from support import PLATFORMS, RIFFLE, Target, attempt, execute, link, llc_object, riffle_object, run, scratch

NOTES = """
!llvm.dependent-libraries = !{!0, !1}
!llvm.linker.options = !{!2}
!llvm.commandline = !{!1}
!0 = !{!"m"}
!1 = !{!"with \\22quotes\\22; and more"}
!2 = !{!"name", !"value"}"""

HASHED = """
define i32 @first() { ret i32 1 }
define i32 @hashed() !func_sanitize !0 { ret i32 2 }
define i32 @aligned() align 64 !func_sanitize !{i32 5, i32 6} { ret i32 3 }
!0 = !{i32 -1056584962, i32 77}"""

READS_HASHES = """
#include <stdio.h>
int hashed(void), aligned(void);
const unsigned *volatile words[] = {(const unsigned *)hashed, (const unsigned *)aligned};
int main(void) {
    printf("%x %u %u %u ", words[0][-2], words[0][-1], words[1][-2], words[1][-1]);
    printf("%d %d %d", hashed(), aligned(), (int)((long)words[1] % 64));
}"""

ASSOCIATED = """
@kept_note = private global i32 1, section "notes", !associated !0
@kept = global i32 0, section ".data.kept"
@unused = global i32 0, section ".data.unused"
@unused_note = private global i32 20, section "notes", !associated !1
@code_note = private global i32 300, section "notes", !associated !{ptr @get}
define i32 @get() { %x = load i32, ptr @kept ret i32 %x }
!0 = !{ptr @kept}
!1 = !{ptr @unused}"""

SUMS_NOTES = """
#include <stdio.h>
extern int __start_notes[], __stop_notes[], get(void);
int main(void) {
    int sum = get();
    for (int *note = __start_notes; note != __stop_notes; note++) sum += *note;
    printf("%d", sum);
}"""


def objects(target: Target, text: str, folder: Path) -> Iterator[Path]:
    """riffle's own object, and the one that GNU as makes of its assembly."""
    (folder / "x.ll").write_text(text)
    yield riffle_object(target, folder / "x.ll", folder / "direct.o")
    run(target.tool("as"), "-o", folder / "assembled.o", stdin=run(RIFFLE, *target.flags, folder / "x.ll", "-o", "-"))
    yield folder / "assembled.o"


def notes(path: Path) -> list[str]:
    """The type, entry size, flags and bytes of each."""
    names = (".deplibs", ".linker-options", ".GCC.command.line")
    headers = run("llvm-readelf-22", "-S", "-W", path)
    return [" ".join(re.findall(rf"{re.escape(name)} +(\w+) +\w+ \w+ (\w+ \w+ +\w+)", headers)[0]) +
            run("llvm-readelf-22", "-x", name, path) for name in names]


class Metadata(unittest.TestCase):
    def test_notes_for_the_linker_are_those_of_llc(self) -> None:
        for target in PLATFORMS:
            with self.subTest(target.name), scratch() as folder:
                for path in objects(target, NOTES, folder):
                    self.assertEqual(notes(path), notes(llc_object(target, folder / "x.ll", folder / "llc.o")))

    def test_notes_that_are_malformed(self) -> None:
        for text in ("!{!7}", '!{!"m"}', "!{!{i32 1}}", '!{!0}\n!0 = !{!"a" !"b"}', "!{!0}\n!0 = !{!0}", "!0"):
            result = attempt(RIFFLE, stdin=f"!llvm.dependent-libraries = {text}")
            self.assertRegex(result.stderr, r"^<stdin>:\d+:\d+: error: ")

    def test_a_type_hash_stands_before_its_function(self) -> None:
        for target in PLATFORMS:
            if target.big_endian:  # its function pointers name descriptors, and clang has no -fsanitize=function there
                continue
            with self.subTest(target.name), scratch() as folder:
                (folder / "main.c").write_text(READS_HASHES)
                for path in objects(target, HASHED, folder):
                    program = link(target, [folder / "main.c", path], folder / "x")
                    self.assertEqual(execute(target, program), "c105cafe 77 5 6 2 3 0")

    def test_a_variable_lives_as_long_as_its_associate(self) -> None:
        for target in PLATFORMS:
            with self.subTest(target.name), scratch() as folder:
                (folder / "main.c").write_text(SUMS_NOTES)
                for path in objects(target, ASSOCIATED, folder):
                    program = link(target, [folder / "main.c", path, "-Wl,--gc-sections,-z,start-stop-gc"],
                                   folder / "x", "-pie")
                    self.assertEqual(execute(target, program), "301")


if __name__ == "__main__":
    unittest.main()
