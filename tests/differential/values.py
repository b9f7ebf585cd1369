"""Types, and edge-heavy values of them, as IR text and as bytes in memory."""

import math
import random
import re
import struct
from functools import lru_cache
from typing import NamedTuple, Optional


class Type(NamedTuple):
    bits: int  # of a lane
    lanes: int = 0  # 0 for a scalar
    is_float: bool = False
    is_bfloat: bool = False  # as well

    @property
    def lane(self) -> "Type":
        return self.with_lanes(0)

    @property
    def lane_count(self) -> int:
        return self.lanes or 1

    @property
    def size(self) -> int:
        return (self.bits * self.lane_count + 7) // 8

    @property
    def suffix(self) -> str:
        """As in an intrinsic's name."""
        kind = "bf" if self.is_bfloat else "f" if self.is_float else "i"
        return (f"v{self.lanes}" if self.lanes else "") + kind + str(self.bits)

    def with_bits(self, bits: int) -> "Type":
        """The same shape, with integer lanes."""
        return Type(bits, self.lanes)

    def with_lanes(self, lanes: int) -> "Type":
        return Type(self.bits, lanes, self.is_float, self.is_bfloat)

    @lru_cache(maxsize=None)
    def __str__(self) -> str:
        floats = {16: "bfloat" if self.is_bfloat else "half", 32: "float", 64: "double"}
        lane = floats[self.bits] if self.is_float else f"i{self.bits}"
        return f"<{self.lanes} x {lane}>" if self.lanes else lane


def parse_type(suffix: str) -> Type:
    match = re.fullmatch(r"(?:v(\d+))?(i|f|bf)(\d+)", suffix)
    if not match:
        raise ValueError(f"{suffix} is not a type")
    return Type(int(match[3]), int(match[1] or 0), match[2] != "i", match[2] == "bf")


def parse_types(suffixes: str) -> list[Type]:
    return [parse_type(suffix) for suffix in suffixes.split()]


class Operand(NamedTuple):
    """The values for which an operation is defined."""

    type: Type
    within: Optional[tuple[int, int]] = None  # the least and the greatest; a float may have a fraction too
    is_nonzero: bool = False


FLOAT_FORMATS = {16: "<e", 32: "<f", 64: "<d"}


def float_bits(number: float, type_: Type) -> int:
    """A bfloat is rounded toward zero."""
    bits = 32 if type_.is_bfloat else type_.bits
    return int.from_bytes(struct.pack(FLOAT_FORMATS[bits], number), "little") >> bits - type_.bits


def float_of(lane: int, type_: Type) -> float:
    bits = 32 if type_.is_bfloat else type_.bits
    return float(struct.unpack(FLOAT_FORMATS[bits], (lane << bits - type_.bits).to_bytes(bits // 8, "little"))[0])


def _integer(rng: random.Random, bits: int) -> int:
    kind = rng.randrange(8)
    if kind < 3:
        return rng.getrandbits(bits)
    if kind == 3:
        return rng.randint(-bits - 2, bits + 2)
    if kind == 4:
        return rng.getrandbits(rng.randint(1, bits)) * rng.choice((1, -1))
    power = rng.randrange(bits) if kind == 5 else rng.choice((bits, bits - 1, bits - 1, bits // 2, (bits - 1) // 2))
    return rng.choice((1, 1, -1)) * (1 << power) + rng.choice((-1, -1, 0, 0, 1))


def _float(rng: random.Random, type_: Type) -> int:
    kind = rng.randrange(8)
    sign, nan = rng.getrandbits(1) << (type_.bits - 1), float_bits(math.nan, type_)
    is_half = type_.bits == 16 and not type_.is_bfloat
    if kind == 0:
        infinity = float_bits(math.inf, type_)
        return sign | rng.choice((0, 0, infinity, infinity - 1, nan, 1, infinity & -infinity))
    if kind == 1:
        lane = rng.getrandbits(type_.bits)
        return nan if math.isnan(float_of(lane, type_)) else lane
    if kind < 4:
        powers = (-23, -14, -1, 0, 7, 8, 10, 11, 15) if is_half else (-1, 0, 7, 8, 15, 16, 22, 23, 24, 31, 32, 51, 52,
                                                                      53, 63, 64)
        return sign | float_bits(2.0 ** rng.choice(powers), type_) + rng.choice((-1, 0, 1))
    if kind < 6:
        return sign | float_bits(rng.randrange(12) / 2, type_)
    return sign | float_bits(rng.random() * 2.0 ** rng.randint(-4, 15 if is_half else 40), type_)


def random_lane(rng: random.Random, operand: Operand) -> int:
    bits = operand.type.bits
    while True:
        lane = _float(rng, operand.type) if operand.type.is_float else _integer(rng, bits)
        if operand.within and operand.type.is_float:
            number = float_of(lane, operand.type)
            if not math.isfinite(number) or not operand.within[0] <= math.trunc(number) <= operand.within[1]:
                continue
        elif operand.within:
            least, greatest = operand.within
            lane = least + lane % (greatest - least + 1)
        lane &= (1 << bits) - 1
        # A denormal may be flushed to zero, so a float needs an exponent.
        if not operand.is_nonzero or lane & (float_bits(math.inf, operand.type) if operand.type.is_float else -1):
            return lane


def random_lanes(rng: random.Random, operand: Operand, is_uniform: bool = False) -> list[int]:
    if is_uniform:
        return [random_lane(rng, operand)] * operand.type.lane_count
    return [random_lane(rng, operand) for _ in range(operand.type.lane_count)]


def constant(type_: Type, lanes: list[int]) -> str:
    if type_.is_float:
        texts = [f"0x{float_bits(float_of(lane, type_), Type(64, 0, True)):016X}" for lane in lanes]
    else:
        texts = [str((lane + (1 << type_.bits - 1)) % (1 << type_.bits) - (1 << type_.bits - 1)) for lane in lanes]
    return "<" + ", ".join(f"{type_.lane} {text}" for text in texts) + ">" if type_.lanes else texts[0]


def splat(type_: Type, lane: int) -> str:
    text = constant(type_.lane, [lane])
    return f"splat ({type_.lane} {text})" if type_.lanes else text


def pack(type_: Type, lanes: list[int], big_endian: bool) -> bytes:
    whole = 0
    for lane in lanes if big_endian else reversed(lanes):
        whole = whole << type_.bits | lane
    return whole.to_bytes(type_.size, "big" if big_endian else "little")


def unpack(type_: Type, data: bytes, big_endian: bool) -> list[int]:
    whole = int.from_bytes(data, "big" if big_endian else "little")
    lanes = [whole >> index * type_.bits & ((1 << type_.bits) - 1) for index in range(type_.lane_count)]
    return lanes[::-1] if big_endian else lanes


@lru_cache(maxsize=None)
def _sample_lanes(operand: Operand, position: int, rounds: int) -> list[list[int]]:
    """In some rounds, operands of one type are equal or nearly so."""
    own, shared = random.Random(f"{operand} {position}"), random.Random(str(operand))
    result = []
    for index in range(rounds):
        lanes = random_lanes(shared if index % 8 >= 6 else own, operand, is_uniform=index % 8 == 5)
        if index % 8 == 7:
            lanes[own.randrange(len(lanes))] = random_lane(own, operand)
        result.append(lanes)
    return result


@lru_cache(maxsize=None)
def samples(operand: Operand, position: int, rounds: int, big_endian: bool, room: int) -> list[bytes]:
    """An operand's padded bytes for each round."""
    return [pack(operand.type, lanes, big_endian).ljust(room, b"\x5a")
            for lanes in _sample_lanes(operand, position, rounds)]
