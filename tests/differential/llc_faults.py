"""Where llc 22's code is no reference for a generated program."""

import re

from differential.cases import Case
from support import Target


def _casts_between_uneven_lanes(text: str) -> bool:
    """It folds such a constant wrongly, as from <2 x i48> to <3 x i32>."""
    widths = [(int(old), int(new)) for old, new in re.findall(r"bitcast <\d+ x i(\d+)> .* to <\d+ x i(\d+)>", text)]
    return any(old % new and new % old for old, new in widths)


def llc_may_differ(case: Case, target: Target) -> bool:
    text = "\n".join(case.helpers + case.lines)
    # It leaves out the swap after a load, so a sum carries from the high half to the low.
    swaps_halves = target.name == "pwr8" and " x i128>" in text
    # What it leaves above the narrow result depends on the use.
    has_open_bits = re.search(r"neon\.s(addl?|min|max)v\.i32\.v\d+i(8|16)", text) is not None
    # A frozen poison value may differ from one use to the next.
    thaws = re.search(r"= freeze .*\n.* = add .*\n  store volatile", text) is not None
    # It compares the operand without extending it.
    compares_loosely = target.arch == "power" and re.search(r"atomicrmw um(in|ax) .*, i(8|16) ", text) is not None
    # A lane that such a shuffle takes from the zeros may come out as another.
    loses_zeros = target.name == "pwr9be" and "<4 x i32> zeroinitializer, <3 x i32>" in text
    # It saturates a product of two fractions, which always fits.
    saturates = re.search(r"umul\.fix\.sat\.(v\d+)?i(\d+)\(.*, i32 \2\)", text) is not None
    # It rounds twice, by way of float.
    rounds_twice = re.search(r"llvm\.fma\.(v\d+)?bf16|[su]itofp .* to (<\d+ x )?bfloat", text) is not None
    return (rounds_twice or swaps_halves or saturates or has_open_bits or thaws or compares_loosely or loses_zeros
            or _casts_between_uneven_lanes(text))
