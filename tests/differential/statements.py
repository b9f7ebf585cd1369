"""The straight-line statements of generated programs, each defined for whatever values it is given."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from differential.cases import Case, Value, random_constant
from differential.idioms import idioms
from differential.operations import FLOATS, I1, I32, INTEGERS, SHORT_FLOATS, Operation, operations, shuffle
from differential.values import Operand, Type, float_bits, parse_types, splat

COMMON_TYPES = parse_types("""i8 i16 i32 i64 f32 f64
    v16i8 v8i16 v4i32 v2i64 v4f32 v2f64 v8i8 v4i16 v2i32 v2f32 v8i32 v32i8""")
WIDE_TYPES = parse_types("v64i8 v32i16 v16i32 v8i64 v16f32 v8f64 v16i16 v4i64 v8f32 v16i8")
# Marks a line that keeps the program defined and finite, which shrinking must leave alone.
GUARD = " ; guard"


class Bounded(NamedTuple):
    """An integer, with its least and greatest signed values."""

    value: Value
    least: int
    greatest: int


@lru_cache(maxsize=None)
def _operations(type_: Type) -> list[Operation]:
    """Leaves out those whose result is not fixed for all the operands that a program may give them."""
    def is_usable(operation: Operation) -> bool:
        limits_floats = any(each.type.is_float and (each.within or each.is_nonzero) for each in operation.operands)
        return not limits_floats and operation.name != "fmuladd" and len(operation.operands) <= 8

    return [operation for operation in (*operations(type_), *idioms(type_)) if is_usable(operation)]


class Statements:
    def __init__(self, rng: random.Random, case: Case, extras: Sequence[Operation], is_wide: bool):
        self.rng, self.case, self.extras = rng, case, extras
        self.types = rng.sample(COMMON_TYPES, rng.randint(1, 3))
        self.types += rng.sample(INTEGERS + FLOATS + SHORT_FLOATS, rng.randint(0, 1))
        if is_wide:
            self.types[0] = rng.choice(WIDE_TYPES)
        self.pool: list[Value] = []
        self.block = "entry"
        self.allocas: list[str] = []  # lines for the entry block
        self.arrays: list[tuple[str, Type]] = []
        self.counters: list[tuple[Bounded, Bounded]] = []  # of the loops around, each with an invariant of its type
        self.tables: list[str] = []  # the address of one to read, and of one to write too
        self.places: list[str] = []  # the addresses of small blocks to read and write
        self.is_helper = False

    def guard(self, value: Value) -> Value:
        self.case.lines[-1] += GUARD
        return value

    @contextmanager
    def guarding(self) -> Iterator[None]:
        first = len(self.case.lines)
        yield
        self.case.lines[first:] = [line.removesuffix(GUARD) + GUARD for line in self.case.lines[first:]]

    def slot(self, type_: object, alignment: str = "") -> str:
        name = self.case.fresh("%p")
        self.allocas.append(f"  {name} = alloca {type_}{alignment}")
        return f"ptr {name}"

    def pick(self, type_: Type) -> Value:
        candidates = [value for value in self.pool if value.type == type_]
        if candidates and self.rng.random() < 0.88:
            return self.rng.choice(candidates[-3:] if self.rng.random() < 0.5 else candidates)
        if self.is_helper or (candidates and self.rng.random() < 0.8):
            return random_constant(self.rng, Operand(type_), self.rng.random() < 0.6)
        return self.case.load(Operand(type_))

    def without_nans(self, value: Value) -> Value:
        """Which NaN an operation gives is not defined."""
        if not value.type.is_float:
            return value
        is_nan = self.guard(self.case.compare("uno", value, value.text))
        three = Value(value.type, splat(value.type, float_bits(3, value.type)))
        return self.guard(self.case.select(is_nan, three, value))

    def pick_operand(self, operand: Operand) -> Value:
        type_ = operand.type
        if not operand.within and not operand.is_nonzero:
            return self.pick(type_)
        if type_.is_float or self.rng.random() < 0.6:
            return random_constant(self.rng, operand, self.rng.random() < 0.7)
        value = self.pick(type_)
        if operand.within and operand.within[0] > 0:
            return random_constant(self.rng, operand, True)
        if operand.within and operand.within[0] == 0:
            return self.guard(self.case.binary("and", value, splat(type_, operand.within[1])))
        return self.guard(self.case.binary("or", value, splat(type_, 1)))

    def some_type(self) -> Type:
        is_recent = self.pool and self.rng.random() < 0.3
        return self.rng.choice(self.pool[-6:]).type if is_recent else self.rng.choice(self.types)

    def operate(self) -> None:
        available = _operations(self.some_type())
        operation = self.rng.choice(available[:9] if self.rng.random() < 0.45 else available)
        is_extra = self.extras and self.rng.random() < 0.25
        if is_extra:
            operation = self.rng.choice(self.extras)
        values = [self.pick_operand(operand) for operand in operation.operands]
        if is_extra or operation.name.startswith(("bitcast", "copysign", "fpto")):
            values = [self.without_nans(value) if value.text[0] == "%" else value for value in values]
        result = operation.build(self.case, *values)
        if result.type.is_float and values and not values[0].type.is_float:
            result = self.without_nans(result)
        if result.type.bits <= 256 and result.type.size <= 128:
            self.pool.append(result)

    def mix_lanes(self) -> None:
        type_ = self.some_type()
        lanes, start = type_.lanes, self.rng.randrange(64)
        if not lanes:
            return
        masks = [self.rng.choices(range(2 * lanes), k=lanes), [(start % lanes + i) for i in range(lanes)],
                 [i // 2 + i % 2 * lanes + start % 2 * (lanes // 2) for i in range(lanes)], [start % lanes] * lanes,
                 [2 * i + start % 2 for i in range(lanes)], [i + lanes * self.rng.randrange(2) for i in range(lanes)],
                 [(i ^ start % 4) % lanes for i in range(lanes)]]
        self.pool.append(shuffle(self.rng.choice(masks), self.case, self.pick(type_), self.pick(type_)))

    def chain_shuffles(self) -> None:
        """Through other lengths and lane sizes, and through poison lanes that the end of the chain leaves out."""
        rng, type_ = self.rng, self.some_type()
        if not 1 < type_.lanes <= 32:
            return
        value = self.without_nans(self.pick(type_))
        for _ in range(rng.randint(1, 2)):
            lanes, length = value.type.lanes, rng.choice((type_.lanes, type_.lanes, 2 * type_.lanes, 3))
            other = self.without_nans(self.pick(type_)) if value.type == type_ and rng.random() < 0.7 else None
            mask = rng.choices(range(2 * lanes), k=length)
            kept = [0, *(lane for lane in range(1, length) if rng.random() < 0.8)]
            value = self.guard(shuffle([mask[lane] if lane in kept else "poison" for lane in range(length)], self.case,
                                       value, other or Value(value.type, "zeroinitializer")))
            value = self.guard(shuffle(rng.choices(kept, k=type_.lanes), self.case, value, Value(value.type, "poison")))
            total, bits = type_.bits * type_.lanes, rng.choice((8, 16, 32, 64))
            if total % bits == 0 and total <= 32 * bits and rng.random() < 0.4:
                type_ = Type(bits, total // bits)
                value = self.case.cast("bitcast", value, type_)
        self.pool.append(value)

    def small_number(self, mask: int) -> Value:
        value = self.without_nans(self.pick(self.some_type()))
        if value.type.lanes:
            lane = self.rng.randrange(value.type.lanes)
            value = self.case.emit(value.type.lane, f"extractelement {value}, i32 {lane}")
        if value.type.is_float:
            value = self.case.cast("bitcast", value, value.type.with_bits(value.type.bits))
        if value.type != I32:
            value = self.case.cast("zext" if value.type.bits < 32 else "trunc", value, I32)
        return self.guard(self.case.binary("and", value, str(mask)))

    def condition(self) -> Value:
        """Perhaps of several compares."""
        result = self.comparison()
        while self.rng.random() < 0.3:
            other = self.comparison()
            result = self.case.emit(I1, self.rng.choice((
                f"and {result}, {other.text}", f"or {result}, {other.text}", f"select {result}, {other}, i1 false",
                f"select {result}, i1 true, {other}", f"xor {result}, {other.text}", f"xor {result}, true")))
        if self.rng.random() < 0.2:
            self.pool.append(result)
        return result

    def comparison(self) -> Value:
        type_ = self.some_type()
        if type_.lanes:
            return self.case.compare("ult", self.small_number(3), "2")
        predicates = ("olt", "uge", "one", "ueq") if type_.is_float else ("slt", "ugt", "ne", "sge", "eq", "ule")
        return self.case.compare(self.rng.choice(predicates), self.pick(type_), self.pick(type_).text)

    def output(self) -> None:
        if not self.is_helper:
            self.case.store(self.pick(self.some_type()))
