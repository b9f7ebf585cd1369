"""Globals land in the sections that llc gives them, in objects and by way of assembly text."""

import re
import unittest
from pathlib import Path

from support import PLATFORMS, RIFFLE, Target, attempt, execute, link, llc_object, riffle_object, run, scratch

HERE = Path(__file__).parent
SECTION = re.compile(r"^ +\[ *(\d+)\] (\S+) +(\w+) +\w+ \w+ \w+ \w+ +([A-Za-z]*) +\d+ +\d+ +(\d+)$", re.MULTILINE)
SYMBOL = re.compile(r"^ +\d+: (\w+) +(\w+) (\w+) +(\w+) +(\w+) +(?:\[.*\] +)?(\w+) ([a-z]\w*)$", re.MULTILINE)


def assembled_object(target: Target, source: Path, output: Path, *flags: str) -> Path:
    run(RIFFLE, *target.flags, *flags, source, "-o", output.with_suffix(".s"))
    run(target.tool("as"), "--fatal-warnings", output.with_suffix(".s"), "-o", output)
    return output


def placements(code: Path, named: set[str]) -> dict[str, tuple[object, ...]]:
    """What a program can tell of each symbol. Its offset counts only in a named section."""
    listing = run("llvm-readelf-22", "-SsW", code)
    sections = {number: rest for number, *rest in SECTION.findall(listing)}
    found: dict[str, tuple[object, ...]] = {}
    for value, size, kind, binding, visibility, number, name in SYMBOL.findall(listing):
        section = sections.get(number, [number, value])
        if kind == "FUNC":
            found[name] = (kind, binding, visibility, section[:3])
        elif kind != "SECTION":
            found[name] = (kind, binding, visibility, size, (section, value) if section[0] in named else section[:3])
    return found


def many_functions(count: int) -> str:
    """Each has a comdat and a variable, and main returns 0 if the last one works."""
    parts = [f"$f{i} = comdat any\n@v{i} = linkonce_odr global i32 {i}, comdat($f{i})\n"
             f"define linkonce_odr i32 @f{i}() comdat {{\n%x = load i32, ptr @v{i}\nret i32 %x\n}}\n"
             for i in range(count)]
    return "".join(parts) + (f"@shared = common global i32 0\ndefine i32 @main() {{\n%x = call i32 @f{count - 1}()\n"
                             f"%y = load i32, ptr @shared\n%z = add i32 %x, %y\n%wrong = icmp ne i32 %z, {count - 1}\n"
                             "%status = zext i1 %wrong to i32\nret i32 %status\n}\n")


class Sections(unittest.TestCase):
    maxDiff = None

    def test_globals_are_placed_as_llc_places_them(self) -> None:
        source = HERE / "globals.ll"
        named = set(re.findall(r'section "(.*?)"', source.read_text()))
        for target in PLATFORMS:
            with scratch() as folder:
                expected = placements(llc_object(target, source, folder / "llc.o"), named)
                self.assertGreater(len(expected), 80)
                for build in riffle_object, assembled_object:
                    with self.subTest(target=target.name, way=build.__name__):
                        found = placements(build(target, source, folder / "riffle.o"), named)
                        self.assertEqual({name: (found.get(name), expected.get(name)) for name in found | expected
                                          if found.get(name) != expected.get(name)}, {})

    def test_fixed_addresses_leave_a_named_section_read_only(self) -> None:
        for target in PLATFORMS:
            with self.subTest(target=target.name), scratch() as folder:
                code = riffle_object(target, HERE / "globals.ll", folder / "code.o", "-relocation-model=static")
                flags = {row[1]: row[3] for row in SECTION.findall(run("llvm-readelf-22", "-SW", code))}
                self.assertEqual(flags["addresses"], "WA" if target.big_endian else "A")

    def test_the_linker_keeps_what_is_used(self) -> None:
        text = """@kept = internal constant i32 1
                  @dropped = internal constant i32 2, section "spare"
                  @llvm.used = appending global [2 x ptr] [ptr @kept, ptr @kept_function]
                  define internal void @kept_function() section "spare_code" { ret void }
                  define internal void @dropped_function() section "spare_code" { ret void }
                  define i32 @main() { ret i32 0 }"""
        for target in PLATFORMS:
            for build in riffle_object, assembled_object:
                with self.subTest(target=target.name, way=build.__name__), scratch() as folder:
                    (folder / "used.ll").write_text(text)
                    code = build(target, folder / "used.ll", folder / "used.o")
                    program = link(target, ["-Wl,--gc-sections", code], folder / "program", "-pie")
                    names = re.findall(r" ((?:kept|dropped)\w*)", run(target.tool("nm"), program))
                    undivided = ["dropped_function"] if target.arch == "armv7" else []
                    self.assertEqual(names, [*undivided, "kept", "kept_function"])

    def test_writable_code_is_refused(self) -> None:
        for text in '@x = global i32 1, section ".text.x"', 'define void @x() section ".data" { ret void }':
            self.assertIn("both writable and executable", attempt(RIFFLE, "-o", "-", stdin=text).stderr)

    def test_more_sections_than_16_bits_can_number(self) -> None:
        for target in PLATFORMS:
            if target.pointer_bits == 64 and not target.big_endian:
                continue  # the next test has that format
            with self.subTest(target=target.name), scratch() as folder:
                (folder / "many.ll").write_text(many_functions(22000))
                code = riffle_object(target, folder / "many.ll", folder / "many.o")
                self.assertRegex(run("llvm-nm-22", code), r"V v21999\n")
                if not target.big_endian:  # lld has no ELFv1, and GNU ld takes long
                    execute(target, link(target, ["-fuse-ld=lld", "-B/usr/lib/llvm-22/bin", code], folder / "many",
                                         "-pie"))

    def test_section_counts_around_the_limit(self) -> None:
        with scratch() as folder:
            for count in range(65272, 65279):
                (folder / "edge.ll").write_text("".join(f'@v{i} = global i8 1, section "s{i}"\n' for i in range(count)))
                run(RIFFLE, "-mtriple=x86_64-linux-gnu", "-filetype=obj", folder / "edge.ll")
                listing = run("llvm-objdump-22", "-t", folder / "edge.o")
                self.assertRegex(listing[-200:], rf"O s{count - 1}\s+0+1 v{count - 1}\n")


if __name__ == "__main__":
    unittest.main()
