"""Compares one architecture's encoder with llvm-mc and GNU as, on the instructions that ARCH.c lists.

Both assemblers must accept the text. Where an instruction has two encodings they may choose differently,
so the encoder must agree with at least one. So must riffle's own assembler, which is given the same text.
"""

import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from support import ALL_TARGETS, RIFFLE, as_module_assembly, attempt, run, scratch, tool
from support.elf import ElfFile, Relocation

FILLER = b"\xee"
MOST_SHOWN = 25


@dataclass
class Encoded:
    code: bytes = b""
    relocations: list[Relocation] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.code.hex(' ')} {[tuple(relocation) for relocation in self.relocations] or ''}"

    def matches(self, other: "Encoded") -> bool:
        return self.code.rstrip(FILLER) == other.code and sorted(self.relocations) == sorted(other.relocations)


@dataclass
class Batch:
    triple: str
    cpu: str
    slot_bytes: int
    features: str
    lines: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    expected: list[Encoded] = field(default_factory=list)


def read_batches(listing: str) -> list[Batch]:
    batches: list[Batch] = []
    for line in listing.splitlines():
        kind, *fields = line.split(" ")
        if kind == "!target":
            batches.append(Batch(fields[0], fields[1], int(fields[2]), fields[3]))
            continue
        batch = batches[-1]
        if kind == "!instruction":
            batch.expected.append(Encoded())
            batch.texts.append("")
        elif kind == "!bytes":
            batch.expected[-1].code = bytes.fromhex(fields[0])
        elif kind == "!relocation":
            batch.expected[-1].relocations.append(Relocation(int(fields[0]), int(fields[1]), fields[2], int(fields[3])))
        else:
            batch.lines.append(line)
            if batch.texts and line.startswith("\t"):
                batch.texts[-1] += line
    return batches


def assemble(batch: Batch, command: list[str], source: Path) -> list[Encoded]:
    output = source.with_suffix(".o")
    result = attempt(*command, source, "-o", output)
    if result.returncode != 0:
        faults = re.findall(r"^\S+?:(\d+):(?:\d+:)? [Ee]rror: (.*)$", result.stderr, re.MULTILINE)
        shown = [f"{batch.lines[int(line) - 1]}\t<- {message}" for line, message in faults[:MOST_SHOWN]]
        sys.exit("\n".join([f"{command[0]} rejects {len(faults)} lines:", *(shown or [result.stderr[:2000]])]))
    elf = ElfFile(output)
    relocations = defaultdict(list)
    for relocation in elf.relocations(".text"):
        slot, offset = divmod(relocation.offset, batch.slot_bytes)
        relocations[slot].append(relocation._replace(offset=offset))
    code, size = elf.section(".text").contents, batch.slot_bytes
    return [Encoded(code[i * size:(i + 1) * size].rstrip(FILLER), relocations[i]) for i in range(len(batch.expected))]


def differences(batch: Batch) -> list[str]:
    target = next(target for target in ALL_TARGETS.values() if target.triple == batch.triple)
    llvm_mc = ["llvm-mc-22", f"-triple={batch.triple}", f"-mcpu={batch.cpu}", f"-mattr={batch.features}",
               "-filetype=obj"]
    with scratch() as folder:
        source = folder / "instructions.s"
        source.write_text("\n".join(batch.lines) + "\n")
        by_llvm, by_gnu = assemble(batch, llvm_mc, source), assemble(batch, [target.tool("as")], source)
        source = folder / "instructions.ll"
        source.write_text(as_module_assembly("\n".join(batch.lines)))
        by_riffle = assemble(batch, [str(RIFFLE), f"-mtriple={batch.triple}", "-filetype=obj"], source)
    return [f"{batch.cpu}:{text}\n  {maker} {ours}\n  llvm-mc {llvm}\n  GNU as  {gnu}"
            for maker, made in (("encoded", batch.expected), ("read   ", by_riffle))
            for text, ours, llvm, gnu in zip(batch.texts, made, by_llvm, by_gnu)
            if not ours.matches(llvm) and not ours.matches(gnu)]


def main() -> int:
    batches = read_batches(run(tool(f"encoding_{sys.argv[1]}")))
    total = sum(len(batch.expected) for batch in batches)
    wrong = [difference for batch in batches for difference in differences(batch)]
    print(*wrong[::max(1, len(wrong) // MOST_SHOWN)], f"{total - len(wrong)} of {total} instructions agree", sep="\n")
    return 1 if wrong or not total else 0


if __name__ == "__main__":
    sys.exit(main())
