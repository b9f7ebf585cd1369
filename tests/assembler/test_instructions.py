"""Assembles what a disassembler makes of arbitrary bytes, and compares the result with llvm-mc's and GNU as's.

The bytes lie near those of the lines in each syntax.def. riffle may refuse an instruction, but must know a share of
them. RIFFLE_SAMPLES asks for more of them, and lists those that are refused.
"""

import os
import random
import re
import unittest
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from support import PLATFORMS, ROOT, Target, attempt, run, scratch, tool
from support.elf import ElfFile

SAMPLES = int(os.environ.get("RIFFLE_SAMPLES", "1500"))
SLOT, FILLER = 32, b"\xee"
LLVM_FLAGS: dict[str, list[str]] = {
    "x86": [], "aarch64": ["-mattr=+v8.6a,+crypto,+sha3,+fullfp16,+fp16fml,+rand"], "power": ["-mcpu=pwr9"],
    "armv7": ["-mattr=+armv8-a,+crc,+crypto,+neon,+fp-armv8"]}
GNU_FLAGS: dict[str, list[str]] = {
    "x86": [], "aarch64": ["-march=armv8.6-a+crypto+sha3+fp16+rng"], "power": ["-mpower9", "-mregnames"],
    "armv7": ["-march=armv8-a+crc", "-mfpu=crypto-neon-fp-armv8"]}
# No instruction; prefixes that mean nothing, and may come in any order; and what GNU as replaces with an equal.
UNUSUAL = (r"<|bad|\.(long|word|inst|byte)|^$|rex|data16|^([c-gs]s|bnd|repn?[ez]) |^(rep|lock) (rep|lock|x|push|pop)"
           r"|\[.*\br(1[6-9]|[23]\d)|mtcrf")
INTEL = ".intel_syntax noprefix; "


def words(target: Target, rng: random.Random) -> Iterator[bytes]:
    lines = [[int(bits, 16) for bits in re.findall(r"(?:[:x]|, )([0-9A-F]+)[|>),]", line)]
             for table in sorted((ROOT / "src" / "target" / target.arch).glob("*.def"))
             for line in table.read_text().splitlines() if re.match(r"(WORD|ROW)\(.*[0-9A-F]{8}", line)]
    while True:
        parts = rng.choice(lines) or [0]
        word = max(reversed(parts), key=int.bit_length)
        for part in parts:
            word ^= part if part != word and rng.random() < 0.3 else 0
        noise = rng.getrandbits(32)
        for _ in range(rng.randrange(1, 5)):
            noise &= rng.getrandbits(32)
        if target.arch == "armv7" and word >> 28 == 0:
            word |= 14 << 28
        yield (word ^ noise).to_bytes(4, "big" if target.big_endian else "little")


def x86_instructions(rng: random.Random) -> Iterator[bytes]:
    """Each is followed by enough nops to end whatever its last bytes begin."""
    while True:
        prefix = rng.choice([b"", b"", b"", b"\x66", b"\x66", b"\xf2", b"\xf3", b"\x64", b"\xf0"])
        rex = bytes([0x40 + rng.randrange(1, 16)]) if rng.random() < 0.4 else b""
        unused = rng.choice([0x78, rng.randrange(16) << 3])
        vex = bytes([0xC4, rng.randrange(8) << 5 | rng.randrange(1, 4), rng.getrandbits(8) | unused])
        evex = bytes([0x62, rng.randrange(16) << 4 | rng.randrange(1, 4), rng.getrandbits(8) | unused | 4,
                      rng.getrandbits(8) & rng.getrandbits(8) | 8])
        start = rng.choice([prefix + rex + escape for escape in (b"", b"", b"\x0f", b"\x0f", b"\x0f\x38", b"\x0f\x3a")]
                           + [vex, vex, evex, evex, bytes([rng.randrange(0xD8, 0xE0)])])
        yield (start + rng.randbytes(rng.choice([1, 2, 2, 3, 8]))).ljust(SLOT, b"\x90")


def disassemble(target: Target, folder: Path, code: bytes, *flags: str) -> Iterator[str]:
    (folder / "code").write_bytes(code)
    (folder / "code.s").write_text(f'.incbin "{folder / "code"}"\n')
    run(target.tool("as"), folder / "code.s", "-o", folder / "code.o")
    run(target.tool("strip"), folder / "code.o")
    llvm = [f"--triple={target.triple}", *("-" + flag for flag in LLVM_FLAGS[target.arch])]
    for command in (["llvm-objdump-22", *llvm], [target.tool("objdump")]):
        listing = run(*command, *flags, "-d", "--no-show-raw-insn", folder / "code.o")
        for address, text in re.findall(r"^ *([0-9a-f]+): *\t(.*)", listing, re.MULTILINE):
            text = " ".join(re.split(r" *(?://|@|;|# )", text)[0].split())
            is_whole = not re.search(UNUSUAL, text)
            if is_whole and (target.arch != "x86" or int(address, 16) % SLOT == 0) and not is_branch(target, text):
                yield text


def is_branch(target: Target, text: str) -> bool:
    """Or anything else that a disassembler shows with an address, which the assembler would take for a distance."""
    patterns = {"x86": r"(^| )(j[a-z]*|call[qw]?|loop\w*|xbegin\w*)(,p.)? (0x)?[0-9a-f]+$",
                "aarch64": r"^(b|bl|bc?\.\w+|cbn?z|tbn?z|adrp?|ldr|ldrsw|prfm) [^[]*$",
                "armv7": r"^(b|bl|blx)(\w\w)? (0x)?[0-9a-f]+$", "power": r"^b.*[ ,](0x)?[0-9a-f]+$"}
    return re.search(patterns[target.arch], text) is not None


def assemble(command: list[str], folder: Path, start: str, lines: list[str]) -> list[bytes]:
    """A line that it rejects gives no bytes."""
    kept = list(lines)
    for _ in range(5):
        slots = [f"{line}; .org {(i + 1) * SLOT}, {FILLER[0]}" for i, line in enumerate(kept)]
        (folder / "lines.s").write_text("\n".join([start, *slots, ""]))
        result = attempt(*command, folder / "lines.s", "-o", folder / "lines.o")
        if result.returncode == 0:
            code = ElfFile(folder / "lines.o").section(".text").contents
            return [code[i * SLOT:(i + 1) * SLOT] for i in range(len(lines))]
        for number in re.findall(r"^\S+?:(\d+):(?:\d+:)? [Ee]rror", result.stderr, re.MULTILINE):
            kept[int(number) - 2] = ""
    raise AssertionError(result.stderr[:2000])


class Instructions(unittest.TestCase):
    def compare(self, target: Target, folder: Path, lines: list[str], start: str = "") -> None:
        answers = run(tool("tool_assemble"), target.triple, stdin="".join(f"{start}{line}\n" for line in lines))
        known, refused = {}, defaultdict(list)
        for line, answer in zip(lines, answers.splitlines(), strict=True):
            if answer.startswith("!"):
                refused[line.split()[0], "unknown" in answer].append(line)
            else:
                known[line] = bytes.fromhex(answer).ljust(SLOT, FILLER)
        start += ".syntax unified" if target.arch == "armv7" else ""
        llvm_mc = ["llvm-mc-22", f"-triple={target.triple}", *LLVM_FLAGS[target.arch], "-filetype=obj"]
        theirs = [assemble(command, folder, start, list(known))
                  for command in (llvm_mc, [target.tool("as"), *GNU_FLAGS[target.arch]])]
        wrong = [f"{line}: " + " | ".join(code.rstrip(FILLER).hex() for code in (ours, llvm, gnu))
                 for (line, ours), llvm, gnu in zip(known.items(), *theirs)
                 if ours not in (llvm, gnu) and (llvm + gnu).strip(FILLER)]
        if "RIFFLE_SAMPLES" in os.environ:
            for (_, is_unknown), examples in sorted(refused.items()):
                print("unknown" if is_unknown else "refused", len(examples), " | ".join(examples[:3]))
            print(*(f"differs {line}" for line in wrong), f"{len(known)} of {len(lines)} known", sep="\n")
        self.assertEqual(wrong[:20], [])
        self.assertGreater(len(known), len(lines) // 2)

    def test_near_every_line(self) -> None:
        for target in PLATFORMS:
            rng = random.Random(1)
            source = x86_instructions(rng) if target.arch == "x86" else words(target, rng)
            code = b"".join(next(source) for _ in range(SAMPLES))
            with self.subTest(target=target.name), scratch() as folder:
                self.compare(target, folder, sorted(set(disassemble(target, folder, code))))
            if target.arch == "x86":
                with self.subTest(dialect="Intel"), scratch() as folder:
                    self.compare(target, folder, sorted(set(disassemble(target, folder, code, "-Mintel"))), INTEL)


if __name__ == "__main__":
    unittest.main()
