"""Expressions that some target does in one instruction, and that generated programs would seldom hit upon.

x, y and z are variables. A number is a constant of its neighbour's type: `w` is the lane width, `half` half of that,
`r` what rounds a shift by `half`, `m3` three low ones, and `h3` low ones in all but three bits. `lane` repeats a lane
and `splat` a scalar. Patterns with `wide`, an extension, or with signed operations are also tried unsigned.
`small` gives a float whose products are exact, fused or not.
"""

import re
from collections.abc import Iterator
from typing import Union

from differential.cases import Case, Value
from differential.operations import shuffle
from differential.values import Operand, Type, parse_types, splat

PATTERNS = {
    "i32 i64": """
        sub(0 mul(x y)); xor(xor(x y) -1); and(x add(x -1)); and(x sub(0 x)); xor(x add(x -1)); or(x xor(y -1))
        and(x add(shl(1 and(y 31)) -1)); and(x xor(shl(1 and(y 31)) -1))
        or(x shl(1 and(y 31))); xor(x shl(1 and(y 31)))
        lshr(shl(x 9) 4); ashr(shl(x 9) 4); lshr(bswap(and(x h16)) 16); lshr(bswap(and(x h8)) 8); ashr(wide(x) 5)
        add(x mask.ult(y z)); sub(x mask.ult(y z)); fshr(x x 7); fshl(x x 7); or(and(x ~m5) and(lshr(y 3) m5))
        mask.eq(x sub(0 y)); mask.eq(add(x y) 0); mask.ne(and(x y) 0); mask.slt(sub(x y) 0); mask.eq(sub(7 x) 0)""",
    "i16 i32": "sub(wide(z) mul(wide(x) wide(y))); add(wide(z) mul(wide(x) wide(y))); mask.eq(wide(x) sub(0 wide(y)))",
    "v16i8 v8i8 v8i16 v4i32 v2i32 v2i64 v8i32": """
        or(and(x ~h3) lshr(y 3)); or(and(x m3) shl(y 3)); or(shl(x w-2) lshr(y 2)); or(and(z x) and(xor(z -1) y))
        or(and(x m3) and(y ~m3)); xor(and(xor(x y) z) y); or(and(xor(z -1) x) and(z y)); xor(and(x y) -1)
        mask.ne(and(x y) 0); xor(mask.eq(and(x y) 0) -1); add(x ashr(y 3)); add(x lshr(y 3)); fshr(x x y)
        add(x sub(smax(y z) smin(y z))); add(x mul(y lane(z))); sub(x mul(y lane(z))); add(x mul(y splat(z)))
        mul(and(x h32) and(y h32)); trunc(lshr(add(add(x y) r) half)); trunc(lshr(add(sub(x y) r) half))""",
    "v8i8 v4i16 v2i32": """
        mul(wide(x) wide(lane(y))); add(wide(z) mul(wide(x) wide(lane(y)))); sub(wide(z) mul(wide(x) wide(lane(y))))
        sub(wide(z) mul(wide(x) wide(y))); abs(sub(wide(x) wide(y))); add(wide(z) abs(sub(wide(x) wide(y))))
        add(x neon.srshl(y -3)); neon.srshl(y -3); add(x neon.sabd(y z))""",
    "v4i16 v2i32": """
        sqdmull(x lane(y)); sadd.sat(wide(z) sqdmull(x y)); ssub.sat(wide(z) sqdmull(x y))
        sadd.sat(wide(z) sqdmull(x lane(y))); ssub.sat(wide(z) sqdmull(x lane(y)))""",
    "f32 f64 v2f32 v4f32 v2f64 v8f32": """
        fneg(fmul(x y)); fneg(fabs(x)); fma(fneg(x) y z); fma(x y fneg(z)); fma(fneg(x) y fneg(z)); fneg(fma(x y z))
        fadd(fma(fneg(x) y z) z); fadd(fma(x y fneg(z)) x); fadd(fma(fneg(x) y fneg(z)) y)
        mask.olt(fabs(x) fabs(y)); mask.ole(fabs(x) fabs(y)); mask.one(x y); fabs(fsub(x y))
        fadd.contract(small(x) fmul.contract(small(y) small(z)))
        fsub.contract(small(x) fmul.contract(small(y) small(z)))
        fsub.contract(fmul.contract(small(y) small(z)) small(x))""",
    "v8i32 v16i32 v32i16 v12i32 v8i64": "add(even(x y) odd(x y))",
    "v8f32 v16f32 v8f64": "fadd(even(x y) odd(x y))",
    "v2f32 v4f32 v2f64": """
        fmul(x lane(y)); fmul(x splat(y)); fma(lane(fneg(x)) y z); fma(splat(fneg(x)) y z); fma(lane(x) y z)
        fadd(z fmul(x lane(y))); fsub(z fmul(x lane(y))); fsub(z fmul(x y))""",
}
BINARY = set("add sub mul and or xor shl lshr ashr fadd fsub fmul".split())

Term = Union[Value, str]  # a constant stays text until its type is known


def _constant(text: str, type_: Type) -> Value:
    bits = type_.bits
    named = {"w-2": bits - 2, "half": bits // 2, "r": 1 << bits // 2 - 1}
    if match := re.fullmatch(r"(~?)([mh])(\d+)", text):
        ones = int(match[3]) if match[2] == "m" else max(1, bits - int(match[3]))
        return Value(type_, splat(type_, ((1 << ones) - 1) ^ -len(match[1])))
    return Value(type_, splat(type_, named[text] if text in named else int(text)))


def _apply(case: Case, name: str, is_signed: bool, terms: list[Term]) -> Value:
    type_ = next(term.type for term in terms if isinstance(term, Value))
    values = [term if isinstance(term, Value) else _constant(term, type_) for term in terms]
    first, wide = values[0], type_.with_bits(2 * type_.bits)
    if name == "small":
        byte = case.cast("trunc", case.cast("bitcast", first, type_.with_bits(type_.bits)), type_.with_bits(8))
        return case.cast("sitofp", byte, type_)
    if name in ("even", "odd"):
        return shuffle(range(name == "odd", 2 * type_.lanes, 2), case, first, values[1])
    if name.removesuffix(".contract") in BINARY:
        return case.binary(name.replace(".", " "), first, values[1].text)
    if name.startswith("mask."):
        return case.cast("sext", case.compare(name[5:], first, values[1].text), type_.with_bits(type_.bits))
    if name == "splat":
        scalar = case.emit(type_.lane, f"extractelement {first}, i32 0")
        scalar = case.binary("fsub" if type_.is_float else "sub", scalar, case.load(Operand(type_.lane)).text)
        first = case.emit(type_, f"insertelement {type_} poison, {scalar}, i32 0")
    if name in ("lane", "splat"):
        return shuffle([int(name == "lane")] * type_.lanes, case, first, Value(type_, "poison"))
    if name in ("wide", "trunc"):
        return (case.cast(name, first, type_.with_bits(type_.bits // 2)) if name == "trunc"
                else case.cast("sext" if is_signed else "zext", first, wide))
    if name == "fneg":
        return case.emit(type_, f"fneg {first}")
    if name == "sqdmull":
        return case.call(wide, f"llvm.aarch64.neon.sqdmull.{wide.suffix}", *values)
    name = re.sub(r"^neon\.", "aarch64.neon.", name if is_signed else re.sub(r"\bs(?=max|min|rshl|abd)", "u", name))
    return case.call(type_, f"llvm.{name}.{type_.suffix}", *values, *["i1 false"] * (name == "abs"))


def _case(pattern: str, type_: Type, is_signed: bool) -> Case:
    case = Case(f"{pattern.replace(' ', ',')}:{type_.suffix}:{'us'[is_signed]}", is_straight=False)
    variables = {name: case.load(Operand(type_)) for name in "xyz"}
    calls: list[tuple[str, list[Term]]] = [("", [])]
    for token in re.findall(r"[^\s()]+\(?|\)", pattern):
        if token.endswith("("):
            calls.append((token[:-1], []))
        elif token == ")":
            name, terms = calls.pop()
            result = _apply(case, name, is_signed, terms)
            calls[-1][1].append(result)
        else:
            calls[-1][1].append(variables.get(token, token))
    case.store(result)
    return case


def _atomic_cases(type_: Type) -> Iterator[Case]:
    updates = "fadd fsub xchg" if type_.is_float else "xchg add sub and or xor nand min max umin umax cmpxchg"
    for update in updates.split():
        for is_used in (True, False):
            case = Case(f"atomic.{update}:{type_.suffix}:{int(is_used)}", is_aligned=True)
            old, value, other = (case.load(Operand(type_)) for _ in range(3))
            address, ending = case.output_address(type_), f"seq_cst, align {type_.size}"
            case.lines.append(f"  store atomic {old}, {address} {ending}")
            if update == "cmpxchg":
                pair = case.emit(type_, f"cmpxchg {address}, {value}, {other} acq_rel {ending}")
                result = case.emit(Type(1), f"extractvalue {{{type_}, i1}} {pair.text}, 1")
            else:
                result = case.emit(type_, f"atomicrmw {update} {address}, {value} {ending}")
            case.store(result if is_used else case.emit(type_, f"load atomic {type_}, {address} {ending}"))
            yield case


def _by_value_case(size: int) -> Case:
    """The callee spoils its copy, which must leave the original alone."""
    case, block = Case(f"byval:{size}"), Type(8, size)
    parameter = f"ptr byval([{size} x i8]) align 8"
    case.helpers.append(f"""define void @case.take(ptr %to, {parameter} %copy) {{
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %copy, i32 {size}, i1 false)
  store volatile i8 0, ptr %copy
  ret void
}}""")
    case.lines.append(f"  %block = alloca [{size} x i8], align 8")
    case.call_void("llvm.memcpy.p0.p0.i32", "ptr %block", case.input_address(Operand(block)), f"i32 {size}", "i1 false")
    for _ in range(2):
        case.lines.append(f"  call void @case.take({case.output_address(block)}, {parameter} %block)")
    return case


def all_cases(_seed: int = 0) -> list[Case]:
    cases = [_case(pattern.strip(), type_, is_signed) for types, patterns in PATTERNS.items()
             for pattern in re.split(r"[;\n]", patterns.strip()) for type_ in parse_types(types)
             for is_signed in ((True, False) if re.search(r"wide|smax|neon", pattern) else (True,))]
    cases += map(_by_value_case, (8, 9, 13, 40, 67, 200, 1001, 4100))
    return cases + [case for type_ in parse_types("i8 i16 i32 i64 f32 f64 f16 bf16 v2f16 v4bf16 v2f32")
                    for case in _atomic_cases(type_)]
