"""Every portable operation of LLVM IR, on every kind of type, with variable and constant operands."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from differential.cases import Case, Value, random_constant
from differential.values import Operand, Type, parse_types, splat

INTEGERS = parse_types("""i1 i3 i8 i16 i17 i24 i32 i33 i48 i64 i65 i96 i128 i200 i256
    v16i8 v8i16 v4i32 v2i64 v8i8 v4i16 v2i32 v1i64 v32i8 v16i16 v8i32 v4i64 v2i8 v4i8 v2i16 v1i8 v1i32
    v3i8 v7i8 v19i8 v3i16 v12i16 v3i32 v5i32 v3i64 v64i8 v16i32 v8i64
    v2i1 v4i1 v8i1 v16i1 v32i1 v5i1 v8i4 v4i7 v5i12 v4i24 v2i48 v1i128 v2i128""")
FLOATS = parse_types("f32 f64 v2f32 v4f32 v8f32 v1f64 v2f64 v4f64 v1f32 v3f32 v3f64 v5f32 v16f32 v8f64")
SHORT_FLOATS = parse_types("f16 v4f16 v8f16 v3f16 v16f16 bf16 v8bf16 v5bf16")

INTEGER_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()
FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split()
I1, I32 = Type(1), Type(32)


@dataclass(frozen=True)
class Operation:
    name: str
    operands: Sequence[Operand]
    build: Callable[..., Value]  # from a Case and a Value for each operand


def _binary(name: str, case: Case, left: Value, right: Value) -> Value:
    return case.binary(name, left, right.text)


def _compare(predicate: str, case: Case, left: Value, right: Value) -> Value:
    return case.compare(predicate, left, right.text)


def _compare_and_select(predicate: str, case: Case, left: Value, right: Value, yes: Value, no: Value) -> Value:
    return _select(case, case.compare(predicate, left, right.text), yes, no)


def _pick_by_order(predicate: str, case: Case, left: Value, right: Value) -> Value:
    return _compare_and_select(predicate, case, left, right, left, right)


def _select(case: Case, condition: Value, yes: Value, no: Value) -> Value:
    return case.emit(yes.type, f"select {condition}, {yes}, {no}")


def _cast(name: str, to: Type, case: Case, value: Value) -> Value:
    return case.cast(name, value, to)


def _intrinsic(name: str, result: Type, flags: Sequence[str], case: Case, *values: Value) -> Value:
    return case.call(result, f"llvm.{name}", *values, *flags)


def _with_overflow(name: str, part: int, case: Case, left: Value, right: Value) -> Value:
    parts = (left.type, left.type.with_bits(1))
    pair = f"{{{parts[0]}, {parts[1]}}}"
    both = case.emit(left.type, case.call_text(pair, f"llvm.{name}.with.overflow.{left.type.suffix}", (left, right)))
    return case.emit(parts[part], f"extractvalue {pair} {both.text}, {part}")


def _widely(extension: str, steps: str, case: Case, left: Value, right: Value) -> Value:
    """The idioms that work in twice the width: high products, averages, absolute differences and clamps."""
    bits, wide = left.type.bits, left.type.with_bits(left.type.bits * 2)
    value, other = case.cast(extension, left, wide), case.cast(extension, right, wide)
    amounts = {"round": ("add", 1), "halve": ("lshr", 1), "high": ("lshr", bits), "q": ("ashr", bits - 1),
               "qround": ("add", 1 << bits >> 2)}
    limits = (-(1 << bits - 1), (1 << bits - 1) - 1) if extension == "sext" else (0, (1 << bits) - 1)
    for step in steps.split():
        if step in amounts:
            value = case.binary(amounts[step][0], value, splat(wide, amounts[step][1]))
        elif step == "abs":
            value = case.call(wide, f"llvm.abs.{wide.suffix}", value, "i1 false")
        elif step == "clamp":
            for name, limit in zip(("smax", "smin"), limits):
                value = case.call(wide, f"llvm.{name}.{wide.suffix}", value, Value(wide, splat(wide, limit)))
        elif step == "keep":
            return value
        else:
            value = case.binary(step, value, other.text)
    return case.cast("trunc", value, left.type)


def intrinsic(name: str, *operands: Operand, flags: Sequence[str] = ()) -> Operation:
    type_ = operands[0].type
    return Operation(name, operands, partial(_intrinsic, f"{name}.{type_.suffix}", type_, flags))


def integer_operations(type_: Type) -> Iterator[Operation]:
    any_, count = Operand(type_), Operand(type_, (0, type_.bits - 1))
    for name in "add sub mul and or xor".split():
        yield Operation(name, (any_, any_), partial(_binary, name))
    for name in "shl lshr ashr".split():
        yield Operation(name, (any_, count), partial(_binary, name))
    if type_.bits > 1:
        above_least = Operand(type_, (1 - (1 << type_.bits - 1), (1 << type_.bits - 1) - 1))
        for name in "udiv urem sdiv srem".split():
            dividend = above_least if name[0] == "s" else any_
            yield Operation(name, (dividend, Operand(type_, is_nonzero=True)), partial(_binary, name))
    for name in "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat".split():
        yield intrinsic(name, any_, any_)
    for name in "sshl.sat ushl.sat".split():
        yield intrinsic(name, any_, count)
    yield intrinsic("clmul", any_, any_)
    for name in "smul.fix umul.fix smul.fix.sat umul.fix.sat".split():
        for scale in sorted({0, type_.bits // 3, type_.bits - (name[0] == "s")}):
            # Without saturation, a product that does not fit is undefined.
            most = 1 << (type_.bits + scale - 1) // 2
            factor = any_ if name.endswith("sat") else Operand(type_, (1 - most if name[0] == "s" else 0, most - 1))
            yield replace(intrinsic(name, factor, factor, flags=[f"i32 {scale}"]), name=f"{name}{scale}")
    for name in "fshl fshr".split():
        yield intrinsic(name, any_, any_, any_)
        yield Operation(f"{name}.rotate", (any_, any_), partial(_rotate, name))
    for name in ["ctpop", "bitreverse"] + ["bswap"] * (type_.bits % 16 == 0):
        yield intrinsic(name, any_)
    for name in "abs ctlz cttz".split():
        yield intrinsic(name, any_, flags=["i1 false"])
    for name in "ctlz cttz".split():
        yield intrinsic(name, Operand(type_, is_nonzero=True), flags=["i1 true"])
    for name in "sadd uadd ssub usub smul umul".split():
        for part in range(2):
            yield Operation(f"{name}.overflow{part}", (any_, any_), partial(_with_overflow, name, part))
    for name in "scmp ucmp".split():
        result = type_.with_bits(8)
        yield Operation(name, (any_, any_), partial(_intrinsic, f"{name}.{result.suffix}.{type_.suffix}", result, ()))
    idioms = ("mul keep", "add keep", "sub keep", "mul high", "add halve", "add round halve", "sub halve", "sub abs",
              "add clamp", "sub clamp", "mul q clamp", "mul qround q", "mul qround q clamp")
    for steps in idioms if type_.bits in (8, 16, 32, 64) else ():
        for extension in ("sext", "zext"):
            yield Operation(f"{extension}.{steps.replace(' ', '.')}", (any_, any_), partial(_widely, extension, steps))


def _rotate(name: str, case: Case, value: Value, count: Value) -> Value:
    return case.call(value.type, f"llvm.{name}.{value.type.suffix}", value, value, count)


def _negate(case: Case, value: Value) -> Value:
    return case.emit(value.type, f"fneg {value}")


def float_operations(type_: Type) -> Iterator[Operation]:
    any_ = Operand(type_)
    yield Operation("fneg", (any_,), _negate)
    for name in "fadd fsub fmul fdiv frem".split():
        yield Operation(name, (any_, any_), partial(_binary, name))
    for name in "fabs sqrt floor ceil trunc rint nearbyint round roundeven".split():
        yield intrinsic(name, any_)
    for name in "copysign minimum maximum".split():
        yield intrinsic(name, any_, any_)
    for name in "minnum maxnum".split():  # either zero may win over the other
        yield intrinsic(name, any_, Operand(type_, is_nonzero=True))
    for name in "fma fmuladd".split():
        yield intrinsic(name, any_, any_, any_)


def choices(type_: Type) -> Iterator[Operation]:
    any_ = Operand(type_)
    others = [type_.with_bits(bits) for bits in (8, 64, 16, 32)] + [Type(32, type_.lanes, True), type_]
    for index, predicate in enumerate(FLOAT_PREDICATES if type_.is_float else INTEGER_PREDICATES):
        other = Operand(others[index % len(others)])
        yield Operation(f"cmp.{predicate}", (any_, any_), partial(_compare, predicate))
        yield Operation(f"pick.{predicate}", (any_, any_), partial(_pick_by_order, predicate))
        yield Operation(f"select.{predicate}", (any_, any_, other, other), partial(_compare_and_select, predicate))
    for condition in dict.fromkeys((I1, type_.with_bits(1))):
        yield Operation(f"select.{condition.suffix}", (Operand(condition), any_, any_), _select)


def casts(type_: Type) -> Iterator[Operation]:
    def cast(name: str, to: Type, operand: Operand = Operand(type_)) -> Operation:
        return Operation(f"{name}.{to.suffix}", (operand,), partial(_cast, name, to))

    for to in (type_.with_bits(bits) for bits in (1, 8, 13, 16, 32, 40, 64, 128)):
        if type_.is_float:
            ranges = {"fptosi": (-(1 << to.bits - 1), (1 << to.bits - 1) - 1), "fptoui": (0, (1 << to.bits) - 1)}
            for name, within in ranges.items():
                yield cast(name, to, Operand(type_, within))
                saturating = partial(_intrinsic, f"{name}.sat.{to.suffix}.{type_.suffix}", to, ())
                yield Operation(f"{name}.sat.{to.suffix}", (Operand(type_),), saturating)
        elif to != type_:
            yield from (cast(name, to) for name in (("trunc",) if to.bits < type_.bits else ("zext", "sext")))
    for to in (lane.with_lanes(type_.lanes) for lane in parse_types("f32 f64 f16 bf16")):
        if not type_.is_float:
            yield from (cast(name, to) for name in ("sitofp", "uitofp"))
        elif to.bits != type_.bits:
            yield cast("fpext" if to.bits > type_.bits else "fptrunc", to)
    total = type_.bits * type_.lane_count
    for to in dict.fromkeys([*INTEGERS, *FLOATS, *SHORT_FLOATS, Type(total)]):
        if to != type_ and to.bits * to.lane_count == total:
            yield cast("bitcast", to)


def _extract(case: Case, vector: Value, index: Value) -> Value:
    return case.emit(vector.type.lane, f"extractelement {vector}, {index}")


def _insert(case: Case, vector: Value, lane: Value, index: Value) -> Value:
    return case.emit(vector.type, f"insertelement {vector}, {lane}, {index}")


def shuffle(mask: Sequence[object], case: Case, left: Value, right: Value) -> Value:
    lanes = ", ".join(f"i32 {lane}" for lane in mask)
    return case.emit(left.type.with_lanes(len(mask)), f"shufflevector {left}, {right}, <{len(mask)} x i32> <{lanes}>")


def _broadcast(lanes: int, case: Case, lane: Value) -> Value:
    nothing = Value(lane.type.with_lanes(lanes), "poison")
    return shuffle([0] * lanes, case, _insert(case, nothing, lane, Value(I32, "0")), nothing)


def _build(case: Case, *lanes: Value) -> Value:
    vector = Value(lanes[0].type.with_lanes(len(lanes)), "poison")
    for index, lane in enumerate(lanes):
        vector = _insert(case, vector, lane, Value(I32, str(index)))
    return vector


def _mask_bits(predicate: str, case: Case, left: Value, right: Value) -> Value:
    return case.cast("bitcast", case.compare(predicate, left, right.text), Type(left.type.lanes))


def _test_lanes(name: str, predicate: str, case: Case, left: Value, right: Value) -> Value:
    mask = case.compare(predicate, left, right.text)
    return case.call(I1, f"llvm.vector.reduce.{name}.{mask.type.suffix}", mask)


def _compress(case: Case, vector: Value, left: Value, right: Value, rest: Value) -> Value:
    return _compress_by_mask(case, vector, rest, case.compare("slt", left, right.text))


def _compress_by_mask(case: Case, vector: Value, rest: Value, mask: Value) -> Value:
    return case.call(vector.type, f"llvm.experimental.vector.compress.{vector.type.suffix}", vector, mask, rest)


def _interleave(case: Case, *fields: Value) -> Value:
    whole = fields[0].type.with_lanes(fields[0].type.lanes * len(fields))
    return case.call(whole, f"llvm.vector.interleave{len(fields)}.{whole.suffix}", *fields)


def _deinterleave(count: int, field: int, case: Case, whole: Value) -> Value:
    type_ = whole.type.with_lanes(whole.type.lanes // count)
    struct = f"{{{', '.join([str(type_)] * count)}}}"
    fields = case.emit(type_, case.call_text(struct, f"llvm.vector.deinterleave{count}.{whole.type.suffix}", (whole,)))
    return case.emit(type_, f"extractvalue {struct} {fields.text}, {field}")


def lane_operations(type_: Type) -> Iterator[Operation]:
    lanes, any_, lane = type_.lanes, Operand(type_), Operand(type_.lane)
    index = Operand(I32, (0, lanes - 1))
    yield Operation("extract", (any_, index), _extract)
    yield Operation("insert", (any_, lane, index), _insert)
    yield Operation("splat", (lane,), partial(_broadcast, lanes))
    yield Operation("build", (lane,) * lanes, _build)
    rng = random.Random(type_.suffix)
    half = -(-lanes // 2)
    masks = {"reverse": range(lanes - 1, -1, -1), "concat": range(2 * lanes), "high": range(lanes - half, lanes),
             "even": range(0, 2 * lanes, 2), "slide": range(1, lanes + 1)}
    for name, mask in masks.items():
        yield Operation(f"shuffle.{name}", (any_, any_), partial(shuffle, mask))
    for length in (half, lanes, lanes + 3):
        yield Operation(f"shuffle.{length}", (any_, any_), partial(shuffle, rng.choices(range(2 * lanes), k=length)))
    key = Operand(type_.with_bits(type_.bits))
    yield Operation("compress", (any_, key, key, any_), _compress)
    yield Operation("compress.mask", (any_, any_, Operand(type_.with_bits(1))), _compress_by_mask)
    for count in rng.sample(range(2, 9), 2) if type_.size <= 16 else ():
        yield Operation(f"interleave{count}", (any_,) * count, _interleave)
        yield Operation(f"deinterleave{count}", (Operand(type_.with_lanes(lanes * count)),),
                        partial(_deinterleave, count, rng.randrange(count)))
    equal = "oeq" if type_.is_float else "eq"
    yield Operation("mask.bits", (any_, any_), partial(_mask_bits, "olt" if type_.is_float else "slt"))
    for name in "and or xor".split():
        yield Operation(f"mask.{name}", (any_, any_), partial(_test_lanes, name, equal))
    reductions = "fmin fmax fminimum fmaximum" if type_.is_float else "add mul and or xor smin smax umin umax"
    for name in reductions.split():
        yield Operation(f"reduce.{name}", (Operand(type_, is_nonzero=name in ("fmin", "fmax")),),
                        partial(_intrinsic, f"vector.reduce.{name}.{type_.suffix}", type_.lane, ()))
    for name in ("fadd", "fmul") if type_.is_float else ():
        yield Operation(f"reduce.{name}", (lane, any_),
                        partial(_intrinsic, f"vector.reduce.{name}.{type_.suffix}", type_.lane, ()))


def operations(type_: Type) -> list[Operation]:
    arithmetic = float_operations(type_) if type_.is_float else integer_operations(type_)
    return [*arithmetic, *choices(type_), *casts(type_), *(lane_operations(type_) if type_.lanes else ())]


def _masked_cases(type_: Type) -> Iterator[Case]:
    pointers, alignment = f"<{type_.lanes} x ptr>", "i32 1"
    for name in "load store gather scatter".split():
        case = Case(f"masked.{name}:{type_.suffix}")
        mask = case.compare("slt", case.load(Operand(type_.with_bits(8))), "zeroinitializer")
        data = case.load(Operand(type_))
        reads = name in ("load", "gather")
        indices = case.load(Operand(type_.with_bits(32), (0, type_.lanes - 1)))
        address = case.input_address(Operand(type_)) if reads else case.output_address(type_)
        address_type, suffix = ("ptr", "p0") if name in ("load", "store") else (pointers, f"v{type_.lanes}p0")
        if address_type == pointers:
            address = f"{pointers} {case.emit(type_, f'getelementptr {type_.lane}, {address}, {indices}').text}"
        function = f"@llvm.masked.{name}.{type_.suffix}.{suffix}"
        if reads:
            case.declarations.add(f"declare {type_} {function}({address_type}, i32, {mask.type}, {type_})")
            case.store(case.emit(type_, f"call {type_} {function}({address}, {alignment}, {mask}, {data})"))
        else:
            case.declarations.add(f"declare void {function}({type_}, {address_type}, i32, {mask.type})")
            case.lines.append(f"  call void {function}({data}, {address}, {alignment}, {mask})")
        yield case


def _passing_case(type_: Type) -> Case:
    """Passes more values than there are argument registers, and returns two."""
    case, count, pair = Case(f"call:{type_.suffix}"), 11, f"{{{type_}, {type_}}}"
    case.helpers.append(f"define {pair} @case.pick({', '.join(f'{type_} %a{index}' for index in range(count))}) {{\n"
                        f"  %one = insertvalue {pair} poison, {type_} %a{count - 1}, 0\n"
                        f"  %two = insertvalue {pair} %one, {type_} %a2, 1\n  ret {pair} %two\n}}")
    values = [case.load(Operand(type_)) for _ in range(count)]
    both = case.emit(type_, f"call {pair} @case.pick({', '.join(map(str, values))})")
    for value in [values[0]] + [case.emit(type_, f"extractvalue {pair} {both.text}, {part}") for part in range(2)]:
        case.store(value)
    return case


def operation_cases(operation: Operation, name: str, seed: int) -> Iterator[Case]:
    """In each form a letter stands for an operand: variable, constant, or constant with equal lanes."""
    count = len(operation.operands)
    mixed = ["v" * (count - 1) + "u", "v" * (count - 1) + "c", ("vu" if count > 2 else "u") + "v" * count]
    forms = ["v" * count] + (mixed if count > 1 else ["c"])
    for form in forms:
        rng = random.Random(f"{name} {form} {seed}")
        case = Case(f"{name}:{form[:min(count, 4)]}", is_aligned=rng.random() < 0.5)
        values = [case.load(operand) if kind == "v" else random_constant(rng, operand, kind == "u")
                  for kind, operand in zip(form, operation.operands)]
        case.store(operation.build(case, *values))
        yield case


def all_cases(seed: int = 0) -> list[Case]:
    cases: list[Case] = []
    for type_ in INTEGERS + FLOATS + SHORT_FLOATS:
        for operation in operations(type_):
            cases += operation_cases(operation, f"{operation.name}:{type_.suffix}", seed)
        cases.append(_passing_case(type_))
        if type_.lanes and type_.bits in (8, 16, 32, 64):
            cases += _masked_cases(type_)
    return cases
