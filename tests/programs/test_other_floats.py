"""Floats other than float and double: half and bfloat against exact results, and long double against llc's code."""

import math
import unittest

from programs.harness import BROAD, SOURCES, ProgramTest, sample, with_libm
from support import (ON_BOCHS, OTHER_CPUS, TARGETS, Target, clang_ir, execute, link, llc_object, riffle_object, run,
                     scratch)

FRACTIONS = {"half": 10, "bfloat": 7, "float": 23, "double": 52}
SUFFIXES = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64"}
FOLLOWS_MODE = 4


def plain_conversion(operation: str, source: str, result: str, lanes: int) -> str:
    """Of eight numbers, so many at a time."""
    old, new = (f"<{lanes} x {lane}>" if lanes > 1 else lane for lane in (source, result))
    return "".join(f"""%p{i} = getelementptr {source}, ptr %from, i32 {i}
                       %q{i} = getelementptr {result}, ptr %to, i32 {i}
                       %x{i} = load volatile {old}, ptr %p{i}, align 2
                       %y{i} = {operation} {old} %x{i} to {new}
                       store volatile {new} %y{i}, ptr %q{i}, align 2
                    """ for i in range(0, 8, lanes))


def strict_conversion(operation: str, source: str, result: str) -> str:
    mode = 'metadata !"round.dynamic", ' * (operation == "fptrunc")
    return f"""%x = load {source}, ptr %from
               %y = call {result} @llvm.experimental.constrained.{operation}.{SUFFIXES[result]}.{SUFFIXES[source]}(
                        {source} %x, {mode}metadata !"fpexcept.strict")
               store {result} %y, ptr %to"""


def conversions() -> str:
    """The table that short_floats.c runs."""
    cases = []
    for short in ("half", "bfloat"):
        for wide in ("float", "double"):
            for operation, source, result in (("fpext", short, wide), ("fptrunc", wide, short)):
                cases += [(f"{lanes} lanes", plain_conversion(operation, source, result, lanes), source, result, 0, 0)
                          for lanes in (1, 8)]
                cases.append(("strict", strict_conversion(operation, source, result), source, result, FOLLOWS_MODE, 1))
    for direction in range(1, FOLLOWS_MODE + 1):
        cases.append((f"vcvtps2ph {direction}", f"""%x = load <8 x float>, ptr %from, align 4
                          %y = call <8 x i16> @llvm.x86.vcvtps2ph.256(<8 x float> %x, i32 {direction})
                          store <8 x i16> %y, ptr %to, align 2""", "float", "half", direction, 0))
    row = "{ptr, ptr, i32, i32, i32, i32}"
    text, rows = "", ""
    for i, (kind, body, source, result, direction, is_strict) in enumerate(cases):
        name = f"{source} to {result}, {kind},"
        text += f"""@name{i} = private constant [{len(name) + 1} x i8] c"{name}\\00"
                    define void @case{i}(ptr %from, ptr %to) nounwind {{ {body} ret void }}\n"""
        rows += (f"{row} {{ptr @name{i}, ptr @case{i}, i32 {FRACTIONS[source]}, i32 {FRACTIONS[result]}, "
                 f"i32 {direction}, i32 {is_strict}}}, ")
    return f"{text}@cases = constant [{len(cases) + 1} x {row}] [{rows}{row} zeroinitializer]\n"


def check_conversions(target: Target) -> None:
    with scratch() as work:
        (work / "cases.ll").write_text(conversions())
        code = riffle_object(target, work / "cases.ll", work / "cases.o")
        helpers = {*run(target.tool("nm"), "-uj", code).split()} - {".TOC."}
        assert not helpers, f"calls {helpers}"
        output = execute(target, link(target, ["-O2", SOURCES / "short_floats.c", code], work / "check"))
    wrong, _, _, checked = output.splitlines()[-1].split()
    assert wrong == "0" and int(checked) > 4_000_000, output


def check_long_floats(case: tuple[Target, str, str]) -> None:
    target, level, clang_flag = case
    source = SOURCES / "long_floats.c"
    with scratch() as work:
        quads = ["-mfloat128"] * (target.arch == "power" and not target.big_endian)
        ir = clang_ir(target, source, work / "floats.ll", "-w", "-fno-math-errno", *quads, clang_flag)
        run(target.tool("gcc"), "-w", "-DPARTNER", *quads, "-c", source, "-o", work / "partner.o")
        theirs, ours = (execute(target, link(target, [code, work / "partner.o"], work / "floats")).splitlines()
                        for code in (llc_object(target, ir, work / "llc.o", "-O1"),
                                     riffle_object(target, ir, work / "riffle.o", level)))
    assert len(theirs) > 10 and theirs[0] == theirs[1], theirs
    assert ours == theirs, f"{target.name} {clang_flag}: {sorted({*ours} ^ {*theirs})}"


def rare_operations(type_: str) -> list[tuple[tuple[float, float], str, str, int]]:
    """What C does not say: two doubles whose sum is %x, steps from that to %r, and its integer type and value."""
    def call(name: str, result: str, *operands: str) -> str:
        return f"call {result} @llvm.{name}({', '.join(operands)})"

    def bits(short: str) -> str:
        return f"%h = fptrunc {x} to {short}  %r = bitcast {short} %h to i16"

    def there_and_back(kind: str, integer: str) -> str:
        return f"%n = fpto{kind} {x} to {integer}  %y = {kind}tofp {integer} %n to {type_}  %r = fcmp oeq {x}, %y"

    def as_double(steps: str) -> str:
        return f"{steps}  %d = fptrunc {type_} %y to double  %r = bitcast double %d to i64"

    x, zero, pair = f"{type_} %x", f"{type_} zeroinitializer", f"<2 x {type_}>"
    v, w = f"{pair} %v", f"{pair} %w"
    both = f"%u = insertelement {pair} poison, {x}, i32 0  %v = insertelement {pair} %u, {type_} %second, i32 1"
    cases = [((1 + 2**-11, 2**-60), bits("half"), "i16", 0x3C01),
             ((1 + 3 * 2**-11, -2**-60), bits("half"), "i16", 0x3C01),
             ((-1 - 2**-8, -2**-60), bits("bfloat"), "i16", 0xBF81), ((1 + 2**-8, 0), bits("bfloat"), "i16", 0x3F80),
             ((0.1, 0), as_double(f"%h = fptrunc {x} to half  %y = fpext half %h to {type_}"), "i64", 0x3FB998 << 40),
             ((-2.0**200, -2.0**140), f"%r = fptosi {x} to i256", "i256", -2**200 - 2**140),
             ((2.0**64, -1), f"%r = fptoui {x} to i200", "i200", 2**64 - 1),
             ((2.0**190, 2.0**130), there_and_back("ui", "i191"), "i1", 1),
             ((-3, 0), there_and_back("si", "i300"), "i1", 1),
             ((2.0**63, -1.5), f"%r = {call('fptosi.sat', 'i64', x)}", "i64", 2**63 - 2),
             ((2.0**63, 0), f"%r = {call('fptosi.sat', 'i64', x)}", "i64", 2**63 - 1),
             ((-200, 0), f"%r = {call('fptosi.sat', 'i8', x)}", "i8", -128),
             ((math.nan, 0), f"%r = {call('fptosi.sat', 'i32', x)}", "i32", 0),
             ((-2, 0), f"%r = {call('fptoui.sat', 'i128', x)}", "i128", 0),
             ((math.inf, 0), f"%r = {call('fptoui.sat', 'i128', x)}", "i128", -1),
             ((1, 2), as_double(f"{both}  %y = {call('vector.reduce.fmul', type_, x, v)}"), "i64", 0x4032 << 48),
             ((1, 2), as_double(f"{both}  %w = fdiv {v}, %v  %y = {call('vector.reduce.fmin', type_, w)}"),
              "i64", 0x3FF << 52),
             ((5, 0), as_double(f"%y = {call('canonicalize', type_, x)}"), "i64", 0x4014 << 48)]
    if type_ == "ppc_fp128":
        to_quad = f"%q = {call('ppc.convert.ppcf128.to.f128', 'fp128', x)}"
        back = f"%y = {call('ppc.convert.f128.to.ppcf128', type_, 'fp128 %q')}"
        lesser = f"%d = {call('ppc.unpack.longdouble', 'double', f'{type_} %y', 'i32 1')}"
        packed = f"%y = {call('ppc.pack.longdouble', type_, 'double %a', 'double %b')}"
        cases += [((1, 2**-70), f"{to_quad}  {back}  {lesser}  %r = fcmp oeq double %d, %b", "i1", 1),
                  ((1, 2**-70), f"{packed}  %r = fcmp oeq {x}, %y", "i1", 1)]
    for name, result in (("minimum", 1 << 63), ("maximum", 0)):
        cases += [((0, 0), as_double(f"%n = fneg {x}  %y = {call(name, type_, *order)}"), "i64", result)
                  for order in ((x, f"{type_} %n"), (f"{type_} %n", x))]
        cases += [((math.nan, 0), f"%y = {call(name + suffix, type_, zero, x)}  %r = fcmp uno {type_} %y, %y",
                   "i1", not suffix) for suffix in ("", "num")]
    for number, class_ in ((math.nan, 1), (-math.inf, 2), (-1.5, 3), (0, 6), (1.5, 8), (math.inf, 9)):
        cases += [((number, 0), f"%r = {call('is.fpclass', 'i1', x, f'i32 {classes}')}", "i1", holds)
                  for classes, holds in ((1 << class_, 1), (1023 ^ 1 << class_, 0))]
    return cases


def check_rare_operations(target: Target) -> None:
    types = {"x86": ["x86_fp80", "fp128"], "aarch64": ["fp128"], "power": ["ppc_fp128", "fp128"]}.get(target.arch, [])
    cases = [(type_, *case) for type_ in types for case in rare_operations(type_)]
    text, calls = "", ""
    for i, (type_, terms, steps, result, expected) in enumerate(cases):
        text += f"""define i32 @case{i}(double %a, double %b) {{
                        %first = fpext double %a to {type_}  %second = fpext double %b to {type_}
                        %x = fadd {type_} %first, %second  {steps}
                        %is_right = icmp eq {result} %r, {int(expected)}
                        %out = zext i1 %is_right to i32  ret i32 %out }}\n"""
        numbers = ", ".join(float(term).hex().replace("nan", "NAN").replace("inf", "INFINITY") for term in terms)
        calls += f"int case{i}(double, double); putchar('0' + case{i}({numbers}));\n"
    with scratch() as work:
        (work / "cases.ll").write_text(text)
        (work / "main.c").write_text(f"#include <math.h>\n#include <stdio.h>\nint main(void) {{ {calls} }}")
        code = riffle_object(target, work / "cases.ll", work / "cases.o")
        verdicts = execute(target, link(target, [work / "main.c", code], work / "cases"))
    assert verdicts == "1" * len(cases), [case for case, verdict in zip(cases, verdicts) if verdict != "1"]


class OtherFloats(ProgramTest):
    def test_conversions_of_halves_and_bfloats(self) -> None:
        """Not on Bochs, which rounds ties wrongly."""
        others = [OTHER_CPUS[name] for name in ("v1", "a9") if OTHER_CPUS[name].arch in {each.arch for each in TARGETS}]
        targets = [target for target in (*BROAD, *sample("sse2"), *others) if ON_BOCHS not in target.emulator]
        self.check_all(check_conversions, with_libm(targets))

    def test_rare_operations_on_long_floats(self) -> None:
        self.check_all(check_rare_operations, with_libm(sample("avx2", "aarch64", "pwr9")))

    def test_long_floats(self) -> None:
        cases = [(target, "-O2", "-O2") for target in with_libm([*BROAD, *sample("pwr8")])]
        cases += [(target, "-O0", "-O0") for target in sample("sse2")]
        cases += [(target, "-O2", "-ffp-model=strict") for target in sample("avx2", "aarch64", "pwr9")]
        self.check_all(check_long_floats, cases)


if __name__ == "__main__":
    unittest.main()
