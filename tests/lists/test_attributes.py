"""Walks LLVM's own lists of attributes, metadata and module flags, and fails on a name that riffle has not classed."""

import platform
import re
import struct
import unittest
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from support import RIFFLE, ROOT, attempt, run

HEADERS = Path(run("llvm-config-22", "--includedir").strip()) / "llvm/IR"
LIBRARIES = Path(run("llvm-config-22", "--libdir").strip())
DEMANDS = (ROOT / "src/lowering/demands.def").read_text()
WORDS = dict(re.findall(r"^WORD\((\w+), (\w+)", (ROOT / "src/text/words.def").read_text(), re.MULTILINE))
X86 = "-mtriple=x86_64-linux-gnu"


def rows(table: str) -> dict[str, str]:
    """The treatment of each name in a table of demands.def."""
    found = dict(re.findall(rf'^{table}\("([^"]+)", (\w+)', DEMANDS, re.MULTILINE))
    for names in re.findall(rf"^HARMLESS\({table},([^)]*)\)", DEMANDS, re.MULTILINE):
        found |= dict.fromkeys(names.replace('"', " ").split(), "HARMLESS")
    return found


def defined_attributes(kinds: str) -> dict[str, str]:
    """With the rest of each definition."""
    return dict(re.findall(rf'^def \w+\s*: (?:{kinds})<"([^"]+)"([^;]*);', (HEADERS / "Attributes.td").read_text(),
                           re.MULTILINE))


def objects_of(archive: Path) -> Iterator[bytes]:
    data, at = archive.read_bytes(), 8
    while at < len(data):
        size = int(data[at + 48:at + 58])
        if data.startswith(b"\x7fELF", at + 60) and data.find(b"StringRef", at, at + 60 + size) >= 0:
            yield data[at + 60:at + 60 + size]
        at += 60 + size + size % 2


LOOK_UPS = {"ATTRIBUTE": rb"(?:FnAttr|[st]Attribute|ParamAttr|RetAttr)\w*", "MODULE_FLAG": rb"getModuleFlag",
            "NAMED_METADATA": rb"getNamedMetadata", "ATTACHMENT": rb"getMetadata\w*"}


def names_looked_up(elf: bytes) -> Iterator[tuple[str, str]]:
    """The strings that an x86-64 object's code loads shortly before it calls one of LOOK_UPS, with that one's table."""
    def string(at: int) -> bytes:
        return elf[at:elf.index(b"\0", at)]

    (headers,), (count,) = struct.unpack_from("<Q", elf, 0x28), struct.unpack_from("<H", elf, 0x3C)
    # The type, flags, offset, size, link and info of each.
    sections = [struct.unpack_from("<4xIQ8xQQII", elf, headers + 64 * i) for i in range(count)]
    _, _, start, size, names, _ = next(section for section in sections if section[0] == 2)
    symbols = list(struct.iter_unpack("<I2xHQ8x", elf[start:start + size]))
    calls = {index: table for index, (name, section, _) in enumerate(symbols) if section == 0
             for spelling in [string(sections[names][2] + name)] if b"StringRef" in spelling
             for table, pattern in LOOK_UPS.items() if re.search(pattern + rb"E\w*StringRef", spelling)}
    for kind, _, start, size, _, patched in sections if calls else []:
        if kind != 4 or not sections[patched][1] & 4:  # relocations of code
            continue
        loaded_at, loaded = -1000, b""
        for offset, index, addend in sorted(struct.iter_unpack("<Q4xIq", elf[start:start + size])):
            _, section, value = symbols[index]
            if 0 < section < count and sections[section][1] & 0x20:  # of strings
                loaded_at, loaded = offset, string(sections[section][2] + value + addend + 4)
            elif index in calls and offset - loaded_at < 90:
                yield calls[index], loaded.decode()


class Lists(unittest.TestCase):
    def test_attributes_that_are_words(self) -> None:
        attributes = defined_attributes("EnumAttr|IntAttr|TypeAttr|ConstantRangeAttr|ConstantRangeListAttr")
        self.assertGreater(len(attributes), 90)
        self.assertEqual([name for name in attributes if not re.search("ATTRIBUTE|REFUSED", WORDS.get(name, ""))], [])
        plain = [name for name, rest in defined_attributes("EnumAttr").items() if "FnAttr" in rest]
        refused = [name for name in plain if "REFUSED" in WORDS[name]]
        self.assertIn("f:", run(RIFFLE, X86, stdin="define void @f() #0 { ret void }\nattributes #0 = { " +
                                " ".join(name for name in plain if name not in refused) + " }"))
        for name in [*refused, "preallocated", "of_the_future"]:
            self.assert_refused(name, f"define void @f() #0 {{ ret void }}\nattributes #0 = {{ {name} }}")

    def test_attributes_that_are_strings(self) -> None:
        attributes = defined_attributes("StrBoolAttr|ComplexStrAttr")
        self.assertGreater(len(attributes), 10)
        self.assertEqual(attributes.keys() - rows("ATTRIBUTE").keys(), set())

    def test_kinds_of_metadata(self) -> None:
        kinds = re.findall(r'^LLVM_FIXED_MD_KIND\(\w+,\s*"([^"]+)"', (HEADERS / "FixedMetadataKinds.def").read_text(),
                           re.MULTILINE)
        self.assertGreater(len(kinds), 40)
        self.assertEqual(set(kinds) - rows("ATTACHMENT").keys(), set())

    @unittest.skipUnless(platform.machine() == "x86_64", "it reads x86-64's relocations")
    def test_names_that_the_code_generators_look_up(self) -> None:
        found = defaultdict(set)
        for library in ("CodeGen", "SelectionDAG", "AsmPrinter", "Target", "X86CodeGen", "AArch64CodeGen",
                        "ARMCodeGen", "PowerPCCodeGen"):
            for elf in objects_of(LIBRARIES / f"libLLVM{library}.a"):
                for table, name in names_looked_up(elf):
                    found[table].add(name)
        values = {"all", "false", "non-leaf", "+pauth", "+thumb-mode"}  # loaded for a compare just before
        self.assertGreater(len(found["ATTRIBUTE"]), 60)
        self.assertEqual(found.keys(), LOOK_UPS.keys())
        self.assertEqual({(table, name) for table in found for name in found[table] - values - rows(table).keys()},
                         set())

    def test_operand_bundles(self) -> None:
        tags = re.findall(r'OB_\w+ = \d+, +// "([^"]+)"', (HEADERS / "LLVMContext.h").read_text())
        self.assertGreater(len(tags), 10)
        for tag in tags:
            for callee in ("%g", "@llvm.trap"):
                self.assert_refused("operand bundles",
                                    f'define void @f(ptr %g) {{ call void {callee}() [ "{tag}"(i32 1) ] ret void }}')
        self.assertIn("f:", run(RIFFLE, X86, stdin='define void @f(ptr %p) { call void @llvm.assume(i1 true) '
                                                   '[ "align"(ptr %p, i64 8) ] ret void }'))

    def assert_refused(self, name: str, text: str) -> None:
        with self.subTest(text):
            result = attempt(RIFFLE, X86, stdin=text)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, rf"^<stdin>:\d+:\d+: error: .*{re.escape(name)}.* not supported")

    def test_what_is_classed_as_refused_is_refused(self) -> None:
        def refused(table: str) -> list[str]:
            return [name for name, treatment in rows(table).items() if treatment.startswith("REFUSED")]

        for name in refused("ATTRIBUTE"):
            self.assert_refused(name, f'define void @f() "{name}" {{ ret void }}')
        for name in refused("MODULE_FLAG"):
            self.assert_refused(name, f'!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !"{name}", i32 1}}')
        for name in refused("ATTACHMENT"):
            self.assert_refused(name, f"define void @f() !{name} !0 {{ ret void }}\n!0 = !{{}}")
            self.assert_refused(name, f"@x = global i32 0, !{name} !0\n!0 = !{{}}")
        self.assert_refused("pcsections", "define void @f() { ret void, !tbaa !0, !pcsections !0 }\n!0 = !{}")
        self.assert_refused("absolute_symbol", r"@x = external global i8, !\61bsolute_symbol !{i64 0, i64 9}")
        for clause, name in (('code_model "large"', "large"), ('partition "p"', "partition"),
                             ("sanitize_memtag", "sanitize_memtag")):
            self.assert_refused(name, f"@x = global i32 0, {clause}")

    def test_what_is_classed_as_harmless_changes_nothing(self) -> None:
        def harmless(table: str) -> list[str]:
            return [name for name, treatment in rows(table).items() if treatment == "HARMLESS"] + ["front.end"]

        def module(attributes: str, attachments: list[str], rest: str) -> str:
            return (f"define i32 @f(ptr %p) {attributes} {' '.join(attachments)} {{\n"
                    f"{', '.join(['%x = load i32, ptr %p', *attachments])}\nret i32 %x }}\n!0 = !{{}}\n{rest}")

        rest = [f"!{name} = !{{!0}}" for name in harmless("NAMED_METADATA")]
        rest += [f'!{i + 1} = !{{i32 1, !"{name}", i32 1}}' for i, name in enumerate(harmless("MODULE_FLAG"))]
        laden = module(" ".join(f'"{name}"="true"' for name in harmless("ATTRIBUTE")),
                       [f"!{name} !0" for name in harmless("ATTACHMENT")], "\n".join(rest))
        self.assertEqual(run(RIFFLE, X86, stdin=laden), run(RIFFLE, X86, stdin=module("", [], "")))


if __name__ == "__main__":
    unittest.main()
