"""Where QEMU 7.2 departs from the manuals, and how to keep that from passing for a fault of the compiler."""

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


def without_misread_instructions(target: Target, assembly: str) -> str:
    """The same code, with other instructions for those that QEMU runs wrongly.

    Of two equal operands its xsmaxcdp gives the first, and the real one the second, which shows in the sign of a zero.
    Its cvtdq2pd reads 16 bytes of memory, and the real one 8.
    """
    if not target.emulator:
        return assembly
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
