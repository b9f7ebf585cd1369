"""Compares what a compiled case stored with what the interpreter stored."""

import math
from typing import NamedTuple, Optional

from differential.batch import inputs
from differential.cases import Case
from differential.emulation import is_misleading_input
from differential.values import Type, float_of, unpack
from support import Target

OUTCOMES = {1: "crashed", 2: "changed a callee-saved register"}  # as in protocol.h
SHOWN_LANES, SHOWN_INPUTS = 16, 3


class Verdict(NamedTuple):
    rounds: int  # that could be compared
    problem: Optional[str] = None


def _show(type_: Type, lanes: list[int], first: int = 0) -> str:
    shown = [f"{lane:x}" for lane in lanes[first:first + SHOWN_LANES]] + ["..."] * (first + SHOWN_LANES < len(lanes))
    return f"{type_.suffix}[{f'from lane {first}: ' if first else ''}{' '.join(shown)}]"


def _lanes_agree(type_: Type, left: int, right: int) -> bool:
    return left == right or (type_.is_float and all(math.isnan(float_of(lane, type_)) for lane in (left, right)))


def _difference(case: Case, big_endian: bool, got: bytes, exact: bytes, loose: bytes) -> Optional[str]:
    """Of one round, which begins with its outcome."""
    if got[0]:
        return OUTCOMES[got[0]]
    rest = bytearray(got)
    for offset, type_ in case.outputs:
        span = slice(1 + offset, 1 + offset + type_.size)
        if got[span] == exact[span]:
            continue
        rest[span] = exact[span]
        lanes = [unpack(type_, data[span], big_endian) for data in (got, exact, loose)]
        for index, (lane, *right) in enumerate(zip(*lanes)):
            if not any(_lanes_agree(type_, lane, each) for each in right):
                first = index - index % SHOWN_LANES
                return f"at offset {offset} got {_show(type_, lanes[0], first)}, not {_show(type_, lanes[1], first)}"
    return None if rest == exact else "stored outside its results"


def _circumstances(case: Case, big_endian: bool, data: bytes) -> str:
    shown = [_show(each.type, unpack(each.type, data[offset:offset + each.type.size], big_endian))
             for offset, each in case.inputs[:SHOWN_INPUTS]]
    return f", for {' '.join(shown)}" if case.is_straight and shown else ""


def compare(target: Target, case: Case, got: bytes, exact: bytes, loose: bytes) -> Verdict:
    """`loose` is with fused products and flushed denormals. Where it differs, a longer case has no one right answer."""
    size, compared = case.output_bytes + 1, 0
    outcomes = exact[::size]
    if case.is_straight and all(outcomes):
        return Verdict(0, "the interpreter runs none of its rounds")
    if got == exact:
        return Verdict(outcomes.count(0))
    for index, is_undefined in enumerate(outcomes):
        span = slice(index * size, (index + 1) * size)
        if is_undefined:
            continue
        problem = got[span] != exact[span] and _difference(case, target.big_endian, got[span], exact[span], loose[span])
        if not problem:
            compared += 1
        elif case.is_straight or exact[span] == loose[span] or (got[span][0] and not loose[span][0]):
            data = inputs(case, len(outcomes), target.big_endian)[index]
            if not is_misleading_input(target, case, data):
                return Verdict(compared, f"round {index} {problem}{_circumstances(case, target.big_endian, data)}")
    return Verdict(compared)
