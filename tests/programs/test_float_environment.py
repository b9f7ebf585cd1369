"""Runs float operations in every rounding mode, and compares their results and exceptions with the C library's.

Each case is a function `void(in, in, in, out)` and a C expression for one lane. float_environment.c does the rest.
"""

import unittest
from collections.abc import Iterator
from dataclasses import dataclass

from programs.harness import SOURCES
from support import TARGETS, Target, execute, in_parallel, link, riffle_object, scratch

C_TYPES = {"float": "float", "double": "double", "i8": "int8_t", "i16": "int16_t", "i32": "int32_t", "i64": "int64_t",
           "i128": "__int128"}
DIRECTIONS = ("floor", "ceil", "trunc", "round", "roundeven")
MODE, STRICT = 'metadata !"round.dynamic"', 'metadata !"fpexcept.strict"'
ALL, NONE = "FE_ALL_EXCEPT", "0"
QUIET = {"oeq": "a == b", "ogt": "isgreater(a, b)", "oge": "isgreaterequal(a, b)", "olt": "isless(a, b)",
         "ole": "islessequal(a, b)", "one": "islessgreater(a, b)", "ord": "!isunordered(a, b)"}
NEGATIONS = {"une": "oeq", "ule": "ogt", "ult": "oge", "uge": "olt", "ugt": "ole", "ueq": "one", "uno": "ord"}
PREDICATES = QUIET | {name: f"!({QUIET[other]})" for name, other in NEGATIONS.items()}


@dataclass(frozen=True)
class Case:
    name: str
    source: str  # the lane type of %a, %b and %c
    result: str  # that of %r
    lanes: int  # 0 for a scalar
    body: str  # in which S, R and M stand for the types of the operands, the result and a mask
    lane: str  # in C
    exceptions: str = ALL  # those that must be as in C
    when: str = "1"  # which operands have a result
    attributes: str = ""

    def shaped(self, lane: str) -> str:
        return f"<{self.lanes} x {lane}>" if self.lanes else lane

    def ir(self, index: int) -> str:
        source, result = self.shaped(self.source), self.shaped(self.result)
        body = self.body.replace("$S", source).replace("$R", result).replace("$M", self.shaped("i1"))
        loads = "".join(f"  %{name} = load {source}, ptr %p{name}\n" for name in "abc")
        return (f"define void @case{index}(ptr %pa, ptr %pb, ptr %pc, ptr %out) {self.attributes} {{\n{loads}"
                f"  {body}\n  store {result} %r, ptr %out\n  ret void\n}}\n")

    def c(self, index: int) -> str:
        return (f'CASE(case{index}, "{self.name} of {self.shaped(self.source)} to {self.result}", '
                f"{C_TYPES[self.source]}, {C_TYPES[self.result]}, {max(self.lanes, 1)}, {self.exceptions}, "
                f"({self.when}), ({self.lane}))\n")


def call(name: str, count: int, *metadata: str, result: str = "$R") -> str:
    return f"call {result} @llvm.{name}({', '.join([f'$S %{each}' for each in 'abc'[:count]] + list(metadata))})"


def mangled(lanes: int, *types: str) -> str:
    names = ({"float": "f32", "double": "f64"}.get(each, each) for each in types)
    return "".join(f".v{lanes}{name}" if lanes else f".{name}" for name in names)


def constrained(name: str, source: str, result: str, lanes: int, count: int, lane: str, exceptions: str = ALL,
                when: str = "1") -> Case:
    text = call(f"experimental.constrained.{name}{mangled(lanes, result, source)}", count, MODE, STRICT)
    return Case(f"constrained {name}", source, result, lanes, f"%r = {text}", lane, exceptions, when, "strictfp")


def roundings(type_: str, lanes: int) -> Iterator[Case]:
    suffix = "f" * (type_ == "float")
    for name in (*DIRECTIONS, "rint", "nearbyint"):
        lane = f"{name}{suffix}(a)" if name == "rint" else f"WITHOUT_INEXACT({name}{suffix}(a))"
        text = f"%r = {call(name + mangled(lanes, type_), 1)}"
        yield Case(name, type_, type_, lanes, text, lane, when="!issignaling(a)")
        yield constrained(name, type_, type_, lanes, 1, lane)
    for name, exceptions in (("rint", ALL), ("round", "FE_INVALID")):
        for result, bound in (("i32", "2e9"), ("i64", "9e18")):
            lane, when = f"{name}{suffix}(a)", f"isless(fabs(a), {bound})"
            text = f"%r = {call(f'l{name}{mangled(lanes, result, type_)}', 1)}"
            yield Case(f"l{name}", type_, result, lanes, text, f"WHOLE({lane})", exceptions, when)
            yield constrained(f"l{name}", type_, result, lanes, 1, f"WHOLE({lane})", exceptions, when)


def arithmetic(type_: str, lanes: int) -> Iterator[Case]:
    suffix = "f" * (type_ == "float")
    for name, sign in (("fadd", "+"), ("fsub", "-"), ("fmul", "*"), ("fdiv", "/")):
        yield constrained(name, type_, type_, lanes, 2, f"a {sign} b")
    yield constrained("sqrt", type_, type_, lanes, 1, f"sqrt{suffix}(a)")
    yield constrained("fma", type_, type_, lanes, 3, f"fma{suffix}(a, b, c)", when="!isnan(c)")
    yield constrained("frem", type_, type_, lanes, 2, f"fmod{suffix}(a, b)")
    yield constrained("exp", type_, type_, lanes, 1, f"exp{suffix}(a)")
    quiet = "!issignaling(a) && !issignaling(b)"
    for name, function in (("minnum", "fmin"), ("maxnum", "fmax"), ("minimum", "fminimum"), ("maximum", "fmaximum")):
        lane, when = f"{function}{suffix}(a, b)", quiet + " && (a != 0 || b != 0)" * name.endswith("num")
        yield constrained(name, type_, type_, lanes, 2, lane, when=when)
        if name.endswith("num"):
            yield Case(name, type_, type_, lanes, f"%r = {call(name + mangled(lanes, type_), 2)}", lane,
                       f"{ALL} & ~FE_INVALID", when)
        text = f"%r = {call(f'{name[:3]}imumnum{mangled(lanes, type_)}', 2)}"
        if name.endswith("imum"):
            yield Case(f"{name}num", type_, type_, lanes, text, f"{function}_num{suffix}(a, b)",
                       f"{ALL} & ~FE_INVALID", quiet)


def compares(type_: str, lanes: int) -> Iterator[Case]:
    for name, holds in PREDICATES.items():
        for kind in ("fcmp", "fcmps"):
            text = call(f"experimental.constrained.{kind}{mangled(lanes, type_)}", 2, f'metadata !"{name}"', STRICT,
                        result="$M")
            lane = f"INVALID_IF({'isnan(a) || isnan(b)' if kind == 'fcmps' else 'issignaling(a) || issignaling(b)'})"
            yield Case(f"{kind} {name}", type_, type_, lanes, f"%m = {text}\n  %r = select $M %m, $S %a, $S %c",
                       f"{lane}, WITHOUT_EXCEPTIONS({holds}) ? a : c", attributes="strictfp")


def conversions(type_: str, lanes: int, target: Target) -> Iterator[Case]:
    other = "double" if type_ == "float" else "float"
    yield constrained("fpext" if type_ == "float" else "fptrunc", type_, other, lanes, 1, "a", when="!issignaling(a)")
    for bits in (32,) if lanes else (8, 32, 64, 128)[:3 + (target.pointer_bits == 64)]:
        for sign, cast, low in (("s", "", f"-0x1p{bits - 1}"), ("u", "AS_UNSIGNED", "0")):
            integer, high = f"i{bits}", f"0x1p{bits - (sign == 's')}"
            yield constrained(f"{sign}itofp", integer, type_, lanes, 1, f"{cast}(a)")
            whole = "a" if sign == "s" else f"({'unsigned __int128' if bits == 128 else f'uint{bits}_t'})a"
            yield constrained(f"fpto{sign}i", type_, integer, lanes, 1, whole,
                              ALL if bits <= target.pointer_bits else "FE_INVALID",
                              f"isgreaterequal(a, {low}) && isless(a, {high})")
    for name in ("fptosi.sat", "fptoui.sat"):
        low, high = ("-32768", "32767") if "si" in name else ("0", "65535")
        yield Case(name, type_, "i16", lanes, f"%r = {call(name + mangled(lanes, 'i16', type_), 1)}",
                   f"a < {low} ? {low} : a > {high} ? {high} : (int)a", NONE if lanes else "FE_INVALID", "!isnan(a)")
    if type_ == "double" or lanes:
        yield Case("sitofp", "i64", type_, lanes, "%r = sitofp $S %a to $R", "a", NONE)


def placement() -> Iterator[Case]:
    """Nothing is folded, shared, dropped or moved across a change of mode."""
    divide = f"call double @llvm.experimental.constrained.fdiv.f64(double {{}}, double {{}}, {MODE}, {STRICT})".format
    subtract = divide("%a", "0.0").replace("fdiv", "fsub")
    for name, body, lane in (
        ("constants", f"%r = {divide('1.0', '3.0')}", "HIDDEN(1.0) / 3"),
        ("less zero", f"%r = {subtract}", "a - HIDDEN(0.0)"),
        ("unused", f"%unused = {divide('%a', '%b')}\n  %r = fneg double %c", "HIDDEN(a / b), -c"),
        ("rint of a constant", "%r = call double @llvm.rint.f64(double 2.5)", "rint(HIDDEN(2.5))"),
        ("around calls", f"%x = {divide('%a', '%b')}\n  call void @turn_round()\n  %y = {divide('%a', '%b')}\n"
         "  call void @turn_round()\n  %r = call double @llvm.copysign.f64(double %y, double %x)",
         "copysign(TURNED(HIDDEN(a) / b), a / b)"),
        ("not sunk", "call void @turn_round()\n  %x = call double @llvm.rint.f64(double %a)\n"
         "  call void @turn_round()\n  %bits = bitcast double %b to i64\n  %is = icmp slt i64 %bits, 0\n"
         "  br i1 %is, label %use, label %end\nuse:\n  store volatile double %x, ptr %out\n  br label %end\nend:\n"
         "  %r = phi double [%x, %use], [%c, %0]", "SECOND_IF(TURNED(rint(HIDDEN(a))), !signbit(b), c)"),
    ):
        yield Case(name, "double", "double", 0, body, lane, attributes="strictfp")


def intrinsics() -> Iterator[Case]:
    flushed = "FLUSHED({})".format
    for control, name in ((4, "rint"), (12, "nearbyint"), (8, "roundeven"), (9, "floor"), (10, "ceil"), (11, "trunc")):
        lane = f"{name}f(a)" if control == 4 else f"WITHOUT_INEXACT({name}f(a))"
        yield Case(f"roundps {control}", "float", "float", 4, f"%r = {call('x86.sse41.round.ps', 1, f'i32 {control}')}",
                   lane, when="!issignaling(a)")
    for name, source, result, count, lane in (
        ("x86.sse2.cvtps2dq", "float", "i32", 1, "fabsf(a) < 0x1p31 ? (int)rintf(a) : INT32_MIN"),
        ("x86.sse.min.ps", "float", "float", 2, "a < b ? a : b"),
        ("aarch64.neon.fmax.v4f32", "float", "float", 2, "fmaximumf(a, b)"),
        ("aarch64.neon.fabd.v4f32", "float", "float", 2, "fabsf(a - b)"),
        ("aarch64.neon.fcvtps.v4i32.v4f32", "float", "i32", 1,
         "isnan(a) ? 0 : a >= 0x1p31 ? INT32_MAX : a < -0x1p31 ? INT32_MIN : (int)ceilf(a)"),
        ("arm.neon.vmaxs.v4f32", "float", "float", 2, flushed("fmaximumf(a, b)")),
        ("ppc.altivec.vrfim", "float", "float", 1, f"floorf({flushed('a')})"),
        ("ppc.altivec.vrfin", "float", "float", 1, "roundevenf(a)"),
        ("ppc.altivec.vcmpgtfp", "float", "i32", 2, f"-({flushed('a')} > {flushed('b')})"),
    ):
        yield Case(name, source, result, 4, f"%r = {call(name, count)}", lane, NONE, "!isnan(a)")
    yield Case("facgt", "float", "i32", 4, f"%r = {call('aarch64.neon.facgt.v4i32.v4f32', 2)}",
               "-(fabsf(a) > fabsf(b))", NONE)
    yield Case("ctlz", "i32", "i32", 4, f"%r = {call('ctlz.v4i32', 1, 'i1 0')}", "a ? __builtin_clz(a) : 32")


def quiet_nans() -> Iterator[Case]:
    """Plain code raises nothing for them where llc's does not."""
    quiet = "!issignaling(a) && !issignaling(b)"
    for lanes in (0, 2):
        yield Case("isnan", "double", "double", lanes, "%m = fcmp uno $S %a, zeroinitializer\n"
                   "  %r = select $M %m, $S %b, $S %c", "isnan(a) ? b : c", when=quiet)
        yield Case("maximum", "double", "double", lanes, f"%r = {call('maximum' + mangled(lanes, 'double'), 2)}",
                   "fmaximum(a, b)", when="isfinite(a) && isfinite(b)")
    yield Case("isless", "double", "float", 0, "%m = fcmp olt $S %a, %b\n  %r = select i1 %m, $R 1.0, $R 2.0",
               "WITHOUT_EXCEPTIONS(isless(a, b)) ? 1 : 2", when=quiet)
    vectors = "".join(f"%{name}s = insertelement <2 x double> zeroinitializer, $S %{name}, i32 0\n  " for name in "ab")
    for name, test in (("comilt", "isnan"), ("ucomilt", "issignaling")):
        yield Case(name, "double", "i32", 0,
                   f"{vectors}%r = call i32 @llvm.x86.sse2.{name}.sd(<2 x double> %as, <2 x double> %bs)",
                   f"INVALID_IF({test}(a) || {test}(b)), WITHOUT_EXCEPTIONS(isless(a, b))", attributes="strictfp")


def cases(target: Target) -> Iterator[Case]:
    for type_, lanes in (("float", 0), ("float", 3), ("float", 4), ("double", 0), ("double", 4)):
        yield from roundings(type_, lanes)
        yield from arithmetic(type_, lanes)
        if lanes != 3:
            yield from conversions(type_, lanes, target)
        if (type_, lanes) in (("double", 0), ("float", 4)):
            yield from compares(type_, lanes)
    yield from placement()
    yield from intrinsics()
    yield from quiet_nans()


def failures(target: Target) -> str:
    chosen = list(cases(target))
    with scratch() as work:
        (work / "cases.ll").write_text("declare void @turn_round()\n"
                                       + "".join(case.ir(index) for index, case in enumerate(chosen)))
        (work / "cases.def").write_text("".join(case.c(index) for index, case in enumerate(chosen)))
        level = "-O0" if target.name in ("sse4", "pwr9") else "-O2"
        code = riffle_object(target, work / "cases.ll", work / "cases.o", level)
        flags = ["-O0", "-fno-builtin", "-frounding-math", "-fsignaling-nans", f"-I{work}"]
        return execute(target, link(target, [*flags, SOURCES / "float_environment.c", code], work / "driver"))


class Environment(unittest.TestCase):
    maxDiff = None

    def test_results_and_exceptions_in_every_mode(self) -> None:
        for target, output in zip(TARGETS, in_parallel(failures, TARGETS)):
            with self.subTest(target.name):
                self.assertEqual(output, "")


if __name__ == "__main__":
    unittest.main()
