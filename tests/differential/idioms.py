"""Groups of operations that the compiler rewrites as a whole, outside the rule files."""

import random
from collections.abc import Iterator
from functools import partial

from differential.cases import Case, Value, random_constant
from differential.operations import INTEGERS, Operation, shuffle
from differential.values import Operand, Type, constant, parse_types, random_lane, splat

INTERLEAVED = parse_types("v32i8 v64i8 v48i8 v24i8 v40i8 v16i16 v32i16 v12i16 v8i32 v16i32 v6i32 v20i8")
SHORT = parse_types("v1i8 v1i32 v1i64 v2i8 v4i8 v8i8 v12i8 v2i16 v4i16 v2i32 v3i32 v1f64 v2f32")


def _test_remainder(case: Case, name: str, value: Value, divisor: int, remainder: int, predicate: str) -> Value:
    result = case.binary(name, value, splat(value.type, divisor))
    return case.compare(predicate, result, splat(value.type, remainder))


def _remainder_near_multiple(name: str, case: Case, value: Value, nudge: Value) -> Value:
    """Rounds the value to a multiple first, so that the test often holds."""
    type_, rng = value.type, random.Random(f"{case.name} {case.names}")
    divisor = max(2, min((1 << type_.bits) - 2, rng.choice((random_lane(rng, Operand(type_)), rng.randint(3, 100)))))
    remainder = rng.choice((0, 0, 0, 1, divisor - 1, divisor, -1, rng.getrandbits(type_.bits) % divisor))
    multiple = case.binary("mul", case.binary(name[0] + "div", value, splat(type_, divisor)), splat(type_, divisor))
    near = case.binary("add", case.binary("add", multiple, splat(type_, remainder - 1)), nudge.text)
    return _test_remainder(case, name, near, divisor, remainder, rng.choice(("eq", "ne")))


def _extended(extension: str, factor: int, stride: int, field: int, combine: str, case: Case, *values: Value) -> Value:
    """With a stride, each operand is one field of interleaved ones."""
    wide = []
    for index, value in enumerate(values):
        if stride > 1:
            lanes = range((field + index) % stride, value.type.lanes - value.type.lanes % stride, stride)
            value = shuffle(lanes, case, value, Value(value.type, "poison"))
        wide.append(case.cast(extension, value, value.type.with_bits(value.type.bits * factor)))
    return case.binary(combine, wide[0], wide[1].text) if combine else wide[0]


def _test_all_bits(way: str, case: Case, value: Value, keep: Value) -> Value:
    """Of a vector that is often all zeros or all ones, or so but for one lane."""
    type_, rng = value.type, random.Random(f"{case.name} {case.names}")
    whole, wanted, predicate = Type(type_.bits * type_.lanes), rng.choice((0, -1)), rng.choice(("eq", "ne"))
    lane = case.emit(type_.lane, f"extractelement {value}, i32 0")
    lane = case.select(case.compare("eq", keep, "0"), lane, Value(lane.type, splat(lane.type, wanted)))
    near = case.emit(type_, f"insertelement {type_} {splat(type_, wanted)}, {lane}, i32 {rng.randrange(type_.lanes)}")
    if way == "reduce":
        name = "and" if wanted else rng.choice(("or", "umax"))
        return case.compare(predicate, case.call(type_.lane, f"llvm.vector.reduce.{name}.{type_.suffix}", near),
                            splat(type_.lane, wanted))
    if way == "mask" and type_.bits > 1:
        near = case.cast("sext", case.compare("slt", near, "zeroinitializer"), type_)
    bits = case.cast("bitcast", near, whole)
    if way == "half" and whole.bits > 1:
        bits = case.cast("trunc", bits, Type(whole.bits // 2))
    if way == "pair":
        return case.compare(predicate, bits, case.cast("bitcast", rng.choice((near, value)), whole).text)
    return case.compare(predicate, bits, splat(bits.type, wanted))


def idioms(type_: Type) -> Iterator[Operation]:
    any_ = Operand(type_)
    for name in ("urem", "srem") if not type_.is_float and type_.bits > 2 else ():
        yield Operation(f"{name}.test", (any_, Operand(type_, (0, 3))), partial(_remainder_near_multiple, name))
    if not type_.is_float and 0 < type_.bits * type_.lanes <= 1024:
        for way in ("whole", "mask", "half", "pair", "reduce"):
            yield Operation(f"bits.{way}", (any_, Operand(Type(8), (0, 1))), partial(_test_all_bits, way))
    if type_.is_float or type_.bits not in (8, 16, 32) or not type_.lanes:
        return
    rng = random.Random(type_.suffix)
    for stride in (1, 2, 4, 8) if type_.size > 16 and type_.lanes >= 8 else (1,):
        for factor in (each for each in (2, 4, 8) if each * type_.bits <= 64 and (each > 2 or stride > 1)):
            for extension in ("sext", "zext"):
                for combine in ("", "add", "sub", "mul"):
                    yield Operation(f"{extension}{factor}.stride{stride}.{combine}", (any_,) * (1 + bool(combine)),
                                    partial(_extended, extension, factor, stride, rng.randrange(stride), combine))


def _byte_remainders(name: str, divisor: int) -> Case:
    """Of every byte. The input, always zero, keeps them from being folded."""
    case, type_ = Case(f"{name}.every:{divisor}"), Type(8, 32)
    zeros = case.load(Operand(type_, (0, 0)))
    for first in range(0, 256, type_.lanes):
        values = case.binary("or", zeros, constant(type_, list(range(first, first + type_.lanes))))
        for remainder in (0, (1, divisor - 1, divisor, -2)[divisor // 2 % 4]):
            case.store(_test_remainder(case, name, values, divisor, remainder, "ne" if remainder else "eq"))
    return case


def _expression(case: Case, rng: random.Random, leaves: list[Value], depth: int) -> Value:
    type_ = leaves[0].type
    if depth == 0 or (depth < 3 and rng.random() < 0.2):
        return rng.choice([*leaves, *leaves, random_constant(rng, Operand(type_), rng.random() < 0.5)])
    x, y = (_expression(case, rng, leaves, depth - 1) for _ in range(2))
    name = rng.choice(["select", "shuffle"] + ["fneg"] * type_.is_float + (
        [] if type_.is_float else "add sub mul and or xor shl lshr ashr smin umax sadd.sat sext zext bitcast".split()))
    if name == "shuffle":
        return shuffle([rng.randrange(2 * type_.lanes) for _ in range(type_.lanes)], case, x, y)
    if name == "fneg":
        return case.emit(type_, f"fneg {x}")
    if name == "bitcast":
        as_bytes = case.cast(name, x, Type(8, type_.size))
        return case.cast(name, case.binary("add", as_bytes, splat(as_bytes.type, 77)), type_)
    if name in ("select", "sext", "zext"):
        holds = case.compare(rng.choice(("olt", "une") if type_.is_float else ("eq", "slt", "uge")), x, y.text)
        return case.select(holds, x, rng.choice(leaves)) if name == "select" else case.cast(name, holds, type_)
    if name in ("smin", "umax", "sadd.sat"):
        return case.call(type_, f"llvm.{name}.{type_.suffix}", x, y)
    if name in ("shl", "lshr", "ashr"):
        y = case.binary("and", y, splat(type_, type_.bits - 1))
    return case.binary(name, x, y.text)


def _returned(type_: Type, seed: str) -> Case:
    """A callee's arithmetic on its parameters and a load, whose result is passed otherwise than it is held."""
    case, callee, operand = Case(f"returned:{type_.suffix}:{seed}", is_straight=False), Case(""), Operand(type_)
    leaves = [Value(type_, "%x"), Value(type_, "%y"), callee.emit(type_, f"load {type_}, ptr %z, align 1")]
    result = _expression(callee, random.Random(case.name), leaves, 3)
    case.declarations |= callee.declarations
    case.helpers.append("\n".join([f"define {type_} @case.callee({leaves[0]}, {leaves[1]}, ptr %z) {{", *callee.lines,
                                   f"  ret {result}", "}"]))
    arguments = f"{case.load(operand)}, {case.load(operand)}, {case.input_address(operand)}"
    case.store(case.emit(type_, f"call {type_} @case.callee({arguments})"))
    return case


def _permuted_by_lanes(type_: Type) -> Case:
    case = Case(f"permuted:{type_.suffix}")
    table, numbers = case.load(Operand(type_)), case.load(Operand(type_.with_bits(type_.bits), (0, type_.lanes - 1)))
    result = Value(type_, "poison")
    for lane in range(type_.lanes):
        number = case.emit(numbers.type.lane, f"extractelement {numbers}, i32 {lane}")
        found = case.emit(type_.lane, f"extractelement {table}, {number}")
        result = case.emit(type_, f"insertelement {result}, {found}, i32 {lane}")
    case.store(result)
    return case


def _alternating_sums(type_: Type, first: int, swaps: bool) -> Case:
    """Of a * b - c and a * b + c, the one numbered `first` gives the even lanes."""
    case = Case(f"alternating:{type_.suffix}:{first}{swaps:d}")
    left, right, addend = (case.load(Operand(type_)) for _ in range(3))
    sums = [case.call(type_, f"llvm.fma.{type_.suffix}", left, right, each)
            for each in (case.emit(type_, f"fneg {addend}"), addend)]
    lanes = [lane + (lane + first + swaps) % 2 * type_.lanes for lane in range(type_.lanes)]
    case.store(shuffle(lanes, case, sums[swaps], sums[not swaps]))
    return case


def all_cases(seed: int = 0) -> list[Case]:
    cases = [_byte_remainders(name, divisor) for name in ("urem", "srem") for divisor in range(2, 255)]
    cases += [_returned(type_, f"{seed}.{variant}") for type_ in SHORT for variant in range(20)]
    registers = [lane.with_lanes(bits // lane.bits) for lane in parse_types("i8 i16 i32 i64 f32 f64")
                 for bits in (128, 256, 512)]
    cases += map(_permuted_by_lanes, registers)
    cases += [_alternating_sums(type_, first, swaps) for type_ in registers if type_.is_float
              for first in (0, 1) for swaps in (False, True)]
    for type_ in dict.fromkeys(INTEGERS + INTERLEAVED):
        for operation in idioms(type_):
            for variant in range(10 if "rem" in operation.name else 1):
                case = Case(f"{operation.name}:{type_.suffix}:{seed}.{variant}")
                case.store(operation.build(case, *map(case.load, operation.operands)))
                cases.append(case)
    return cases
