"""Accesses that reach the very ends of their buffers, beside which the runner keeps unmapped pages."""

import random
import re
from collections.abc import Iterator

from differential import intrinsics
from differential.cases import Case, Value, random_constant
from differential.operations import shuffle
from differential.values import Operand, Type, constant, parse_types

LENGTHS = (*range(1, 18), 23, 24, 31, 33)
TYPES = [Type(bits) for bits in (*range(8, 137, 8), 1, 17, 33, 65, 200)] + parse_types("f32 f64") + [
    lane.with_lanes(lanes) for lane in parse_types("i1 i8 i16 i24 i32 i64 f32 f64") for lanes in LENGTHS
    if lanes * lane.bits <= 72 * 8]
MASKED_TYPES = parse_types("v16i8 v32i8 v7i8 v8i16 v3i16 v2i32 v3i32 v4i32 v8i32 v2i64 v4i64 v4f32 v5f32 v8f32 v3f64")


def _conversions(type_: Type) -> list[tuple[str, Type]]:
    if type_.is_float:
        return [("fpext" if type_.bits == 32 else "fptrunc", Type(96 - type_.bits, type_.lanes, True))]
    resized = [(name, type_.with_bits(bits)) for bits in sorted({8, 2 * type_.bits, 32} - {type_.bits})
               for name in (("zext", "sext") if bits > type_.bits else ("trunc",))]
    return [("sitofp", Type(64 if type_.bits > 16 else 32, type_.lanes, True)), *resized] if type_.bits <= 64 else []


def _plain_cases(type_: Type, seed: int) -> Iterator[Case]:
    """A load and a store, with one of the things between them that a target may fold into either."""
    def begin(name: str) -> tuple[Case, Value]:
        case = Case(f"{name}:{type_.suffix}")
        return case, case.load(Operand(type_))

    case, value = begin("copy")
    case.store(value)
    yield case
    case, value = begin("subtract")
    other = random_constant(random.Random(f"{type_} {seed}"), Operand(type_), False)
    case.store(case.binary("fsub" if type_.is_float else "sub", other, value.text))
    yield case
    for name, to in _conversions(type_):
        case, value = begin(f"{name}.{to.suffix}")
        case.store(case.cast(name, value, to))
        yield case
    lanes, count = 128 // type_.bits, type_.lane_count
    masks = {"splat": [count - 1] * lanes, "last": [count - 1], "repeat": [lane % count for lane in range(lanes)]}
    for name, mask in masks.items() if type_.bits in (8, 16, 32, 64) and count <= 8 else ():
        case, value = begin(name)
        value = value if type_.lanes else case.cast("bitcast", value, type_.with_lanes(1))
        case.store(shuffle(mask, case, value, value))
        yield case


def _block_cases(size: int) -> Iterator[Case]:
    for name in ("memcpy.p0.p0.i32", "memmove.p0.p0.i32", "memset.p0.i32"):
        case, block = Case(f"{name}:{size}"), Type(8, size)
        source = case.load(Operand(Type(8))) if "set" in name else case.input_address(Operand(block))
        case.call_void(f"llvm.{name}", case.output_address(block), source, f"i32 {size}", "i1 false")
        yield case


def _overhanging(case: Case, type_: Type, present: range, stores: bool) -> tuple[str, Value, Value]:
    """An address at which only the `present` lanes are in the buffer, a mask of some of those, and data."""
    flags, memory = Operand(type_.with_bits(8)), type_.with_lanes(len(present))
    early = (case.load(flags), case.load(Operand(type_))) if present.start == 0 else None
    address = case.output_address(memory) if stores else case.input_address(Operand(memory))
    signs, data = early or (case.load(flags), case.load(Operand(type_)))
    allowed = constant(type_.with_bits(1), [int(lane in present) for lane in range(type_.lanes)])
    mask = case.binary("and", case.compare("slt", signs, "zeroinitializer"), allowed)
    return case.offset(address, "i8", f"i32 {-present.start * type_.lane.size}"), mask, data


def _parts(type_: Type) -> list[range]:
    lanes = type_.lanes
    return list(dict.fromkeys((range(1), range(lanes - 1), range(1, lanes), range(lanes - 1, lanes))))


def _masked_cases(type_: Type) -> Iterator[Case]:
    for present in _parts(type_):
        for name in ("load", "store", "load.constant", "store.constant"):
            case, stores = Case(f"masked.{name}:{type_.suffix}:{present.start}-{present.stop}"), "store" in name
            address, mask, data = _overhanging(case, type_, present, stores)
            if "constant" in name:
                mask = Value(mask.type, constant(mask.type, [int(lane in present) for lane in range(type_.lanes)]))
            if stores:
                case.call_void(f"llvm.masked.store.{type_.suffix}.p0", data, address, "i32 1", mask)
            else:
                case.store(case.call(type_, f"llvm.masked.load.{type_.suffix}.p0", address, "i32 1", mask, data))
            yield case


def _masked_intrinsic_cases(form: intrinsics.Form) -> Iterator[Case]:
    """For x86's masked loads, stores and gathers."""
    types = [each.operand.type for each in form.parameters if each.operand]
    type_, gathers = form.results[0] if form.results else types[-1], "gather" in form.name
    # A processor may fault on any of maskmovdqu's bytes.
    for present in [range(type_.lanes)] if "maskmov" in form.name else _parts(type_):
        case = Case(f"{form.label}:{present.start}-{present.stop}")
        address, mask, data = _overhanging(case, type_, present, not form.results)
        signs = case.cast("sext", mask, type_.with_bits(type_.bits))
        if gathers:
            indices = Value(types[1], constant(types[1], list(range(types[1].lanes))))
            arguments = [data, address, indices, case.cast("bitcast", signs, type_), f"i8 {type_.lane.size}"]
        else:
            arguments = [data, signs, address] if "maskmov" in form.name else [address, signs, data][:len(types) + 1]
        for value in intrinsics.call(form, case, arguments):
            case.store(value)
        yield case


def _narrowing_store_cases(form: intrinsics.Form) -> Iterator[Case]:
    """AVX-512's, with the last lane past the end."""
    source, mask_type = (each.operand.type for each in form.parameters if each.operand)
    stored = source.with_bits({"b": 8, "w": 16, "d": 32}[form.name.split(".")[-3][1]])
    case = Case(form.label)
    data, mask = case.load(Operand(source)), case.load(Operand(mask_type))
    mask = case.binary("and", mask, str((1 << source.lanes - 1) - 1))
    intrinsics.call(form, case, [case.output_address(stored.with_lanes(source.lanes - 1)), data, mask])
    yield case


def _memory_touched(form: intrinsics.Form) -> Type:
    """By one of the unmasked loads and stores."""
    types = form.results or [each.operand.type for each in form.parameters if each.operand]
    vectors, by_lane = [type_ for type_ in types if type_.lanes], re.search(r"\d(r|dup|lane)$|ve[bhw]x$", form.name)
    return vectors[0].with_lanes(sum(1 if by_lane else type_.lanes for type_ in vectors))


def _intrinsic_cases(form: intrinsics.Form, seed: int) -> Iterator[Case]:
    """Other operands of a load are constants, so that its memory is the whole input."""
    has_length = bool(re.search(r"xvll?$", form.name))
    for memory in parse_types("v1i8 v3i8 v8i8 v15i8") if has_length else [_memory_touched(form)]:
        rng, case = random.Random(f"{form.label} {seed}"), Case(f"{form.label}:{memory.size}")
        arguments: list[object] = []
        for parameter in form.parameters:
            if not parameter.operand:
                arguments.append(case.input_address(Operand(memory)) if form.results else case.output_address(memory))
            elif parameter.is_constant:
                arguments.append(intrinsics.immediate(form, rng, parameter.operand, 2))
            elif has_length and parameter is form.parameters[-1]:
                arguments.append(f"i64 {memory.size << 56}")
            else:
                arguments.append(random_constant(rng, parameter.operand, False) if form.results
                                 else case.load(parameter.operand))
        for value in intrinsics.call(form, case, arguments):
            case.store(value)
        yield case


def all_cases(seed: int = 0) -> list[Case]:
    cases = [case for type_ in TYPES for case in _plain_cases(type_, seed)]
    cases += [case for size in (*range(1, 36), 47, 63, 65, 100, 129) for case in _block_cases(size)]
    cases += [case for type_ in MASKED_TYPES for case in _masked_cases(type_)]
    for form in intrinsics.forms():
        if form.family == "x86.avx512":
            cases += _narrowing_store_cases(form) if ".mem." in form.name else []
        elif re.search(r"\.mask(load|store|mov)|\.gather", form.name):
            cases += _masked_intrinsic_cases(form)
        elif re.search(r"neon\.v?(ld|st)\d|\.ldu\.|ppc\.\w+\.(l|st)(xv|vx)|\.stve", form.name):
            cases += _intrinsic_cases(form, seed)
    return cases
