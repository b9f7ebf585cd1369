"""Where the emulators depart from the manuals, and how to keep that from passing for a fault of the compiler."""

import math
import re
import shutil

from differential.cases import Case
from differential.values import float_of, unpack
from support import Target, emulator

CONVERSIONS = r"fpto[su]i|fcvt[a-z][su]|vcvt|cvtt?p[sd]2u?[dq]q|vct[su]xs|xvcv[sd]p[su]x"


def _maximum_by_minimum(match: re.Match[str]) -> str:
    result, left, right = match.groups()
    before, after = ([f"xvnegdp {each}, {each}" for each in sorted(registers)]
                     for registers in ({left, right}, {left, right, result}))
    return "; ".join([*before, f"xsmincdp {result}, {left}, {right}", *after])


def _halves_without_ties(match: re.Match[str]) -> str:
    """Rounds to a half's precision first, by adding a large number and taking it off again. Flags are not compared."""
    immediate, width, source, result = match.groups()
    if int(immediate) & 7 in (1, 2, 3):
        return match[0]
    large, rounded = [number for number in range(28, 32) if f"mm{number}" not in match[0]][:2]
    constants = (0x7F800000, 113 << 23, 143 << 23, 13 << 23, -1 << 31)
    exponent, least, greatest, raised, sign = (f"{128 + 4 * i}(%rsp){{1to16}}" for i in range(len(constants)))
    x, y, z = (f"%zmm{number}" for number in (source, large, rounded))
    return "; ".join([
        "leaq -288(%rsp), %rsp", f"vmovups {y}, (%rsp)", f"vmovups {z}, 64(%rsp)",
        *(f"movl ${constant}, {128 + 4 * i}(%rsp)" for i, constant in enumerate(constants)),
        f"vpandd {exponent}, {x}, {y}", f"vpmaxsd {least}, {y}, {y}", f"vpminsd {greatest}, {y}, {y}",
        f"vpaddd {raised}, {y}, {y}", f"vpternlogd $0xF8, {sign}, {x}, {y}", f"vaddps {y}, {x}, {z}",
        f"vsubps {y}, {z}, {z}", f"vpternlogd $0xF8, {sign}, {x}, {z}",
        f"vcvtps2ph ${immediate}, %{width}mm{rounded}, {result}",
        f"vmovups (%rsp), {y}", f"vmovups 64(%rsp), {z}", "leaq 288(%rsp), %rsp"])


def without_misread_instructions(target: Target, assembly: str) -> str:
    """The same code, with other instructions for those that the emulator runs wrongly.

    Of two equal operands its xsmaxcdp gives the first, and the real one the second, which shows in the sign of a zero.
    Its cvtdq2pd reads 16 bytes of memory, and the real one 8. Bochs's vcvtps2ph rounds a tie away from zero,
    it misjudges the short displacements of EVEX's insertions and extractions of bytes and words, and its EVEX vmovddup
    reads 16 bytes for 8.
    """
    if not target.emulator:
        return assembly
    if target.has_avx512:
        assembly = re.sub(r"\bvcvtps2ph\s+\$(\d+), %([xyz])mm(\d+), (%.*)", _halves_without_ties, assembly)
        assembly = re.sub(r"\bvp(insr|extr)[bw]\s.*\(%r(?!ip)", r"{disp32} \g<0>", assembly)
        assembly = re.sub(r"\bvmovddup(\s+.*\), %xmm)", r"vpbroadcastq\1", assembly)
    assembly = re.sub(r"\bxsmaxcdp\s+(\d+), (\d+), (\d+)", _maximum_by_minimum, assembly)
    return re.sub(r"\b(v?)cvtdq2pd\s+(.*\)), (%xmm\d+)", r"\1movq \2, \3; \1cvtdq2pd \3, \3", assembly)


def emulator_for(target: Target, assembly: str) -> list[str]:
    """On a host with AVX-512, QEMU runs vrldmi as vrldnm, so it is run in turn on an emulated host without it."""
    command = emulator(target)
    if not re.search(r"\bvrldmi\b", assembly):
        return command
    return ["qemu-x86_64", "-cpu", "max", str(shutil.which(command[0])), *command[1:]]


def is_misleading_input(target: Target, case: Case, data: bytes) -> bool:
    """On POWER, QEMU's conversions of vectors to integers spoil the lanes beside a NaN."""
    if target.arch != "power" or not re.search(CONVERSIONS, case.name):
        return False
    return any(len({math.isnan(float_of(lane, each.type))
                    for lane in unpack(each.type, data[at:at + each.type.size], target.big_endian)}) > 1
               for at, each in case.inputs if each.type.is_float)
