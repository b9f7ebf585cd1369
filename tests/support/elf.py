"""Reads the sections and relocations of a relocatable ELF file."""

import struct
from pathlib import Path
from typing import NamedTuple

SHT_SYMTAB, SHT_RELA, SHT_REL = 2, 4, 9


class Section(NamedTuple):
    name: str
    type: int
    contents: bytes
    link: int
    info: int


class Relocation(NamedTuple):
    offset: int
    type: int
    symbol: str
    addend: int


def _string(table: bytes, offset: int) -> str:
    return table[offset:table.index(0, offset)].decode()


class ElfFile:
    def __init__(self, path: Path) -> None:
        image = path.read_bytes()
        self._is_wide = image[4] == 2
        self._order = "<" if image[5] == 1 else ">"
        header = struct.unpack_from(self._format("HHIWWWIHHHHHH"), image, 16)
        start, (size, count, names) = header[5], header[10:]
        rows = list(struct.iter_unpack(self._format("IIWWWWIIWW"), image[start:start + size * count]))
        contents = [image[row[4]:row[4] + row[5]] for row in rows]
        self.sections = [Section(_string(contents[names], row[0]), row[1], data, row[6], row[7])
                         for row, data in zip(rows, contents)]

    def _format(self, fields: str) -> str:
        """In `fields`, W and w stand for the unsigned and the signed word."""
        return self._order + fields.translate(str.maketrans("Ww", "Qq" if self._is_wide else "Ii"))

    def section(self, name: str) -> Section:
        return next(section for section in self.sections if section.name == name)

    def relocations(self, name: str) -> list[Relocation]:
        symbols = self.section(".symtab")
        names = [_string(self.sections[symbols.link].contents, row[0])
                 for row in struct.iter_unpack(self._format("IIWW"), symbols.contents)]
        shift = 32 if self._is_wide else 8
        return [Relocation(row[0], row[1] % (1 << shift), names[row[1] >> shift], sum(row[2:]))
                for table in self.sections
                if table.type in (SHT_REL, SHT_RELA) and self.sections[table.info].name == name
                for row in struct.iter_unpack(self._format("WWw" if table.type == SHT_RELA else "WW"), table.contents)]
