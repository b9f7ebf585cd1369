"""IR that clang seldom or never writes behaves as it does through LLVM, in both byte orders."""

import re
import unittest

from programs.harness import SOURCES, ProgramTest, with_libm
from support import PLATFORMS, Target, execute, link, llc_object, riffle_object, scratch

ROUNDS = 12

# Each line is instructions, separated by `;`, whose result %r has the type before the colon. They may use what INPUTS
# defines, and write to the 64 bytes at %memory. A struct's fields are shown one by one.
# Where LLVM 22 cannot compile a case for every target, what follows ` | ` says the same in other words for it.
CASES = """
<8 x i16>: %r = call <8 x i16> @llvm.vector.reverse(<8 x i16> %h)
<8 x i16>: %r = call <8 x i16> @llvm.vector.splice(<8 x i16> %h, <8 x i16> %h2, i32 -3)
<8 x i16>: %r = call <8 x i16> @llvm.vector.splice.left(<8 x i16> %h, <8 x i16> %h2, i32 3)
<8 x i16>: %r = call <8 x i16> @llvm.vector.splice.right(<8 x i16> %h, <8 x i16> %h2, i32 3)
<8 x i16>: %r = call <8 x i16> @llvm.vector.splice.right(<8 x i16> %h, <8 x i16> %h2, i32 8)
<8 x i16>: %r = call <8 x i16> @llvm.experimental.vector.splice.v8i16(<8 x i16> %h, <8 x i16> %h2, i32 2)
<2 x i16>: %r = call <2 x i16> @llvm.experimental.vector.extract.v2i16.v8i16(<8 x i16> %h, i64 2) | \
%r = call <2 x i16> @llvm.vector.extract(<8 x i16> %h, i64 2)
i8: %a = call i1 @llvm.is.constant(i32 5); %r = zext i1 %a to i8
i8: %a = call i1 @llvm.is.constant(i32 %n); %r = zext i1 %a to i8
<4 x float>: %r = call <4 x float> @llvm.arithmetic.fence(<4 x float> %f)
<16 x i16>: %r = call <16 x i16> @llvm.vector.interleave2(<8 x i16> %h, <8 x i16> %h2)
{<4 x i16>, <4 x i16>}: %r = call {<4 x i16>, <4 x i16>} @llvm.vector.deinterleave2(<8 x i16> %h)
<2 x i16>: %r = call <2 x i16> @llvm.vector.extract(<8 x i16> %h, i64 2)
<8 x i16>: %r = call <8 x i16> @llvm.vector.insert(<8 x i16> %h, <2 x i16> <i16 1, i16 2>, i64 4)
<4 x i32>: %r = call <4 x i32> @llvm.stepvector()
<8 x i8>: %a = call <8 x i1> @llvm.get.active.lane.mask(i32 %small, i32 6); %r = sext <8 x i1> %a to <8 x i8>
i32: %r = call i32 @llvm.experimental.cttz.elts(<4 x i1> %mask, i1 false)
i32: %r = call i32 @llvm.experimental.vector.extract.last.active(<4 x i32> %w, <4 x i1> %mask, i32 7) | \
%a = zext <4 x i1> %mask to <4 x i8>; %b = mul <4 x i8> %a, <i8 1, i8 2, i8 3, i8 4>; \
%c = call i8 @llvm.vector.reduce.umax(<4 x i8> %b); \
%d = shufflevector <4 x i32> %w, <4 x i32> splat (i32 7), <5 x i32> <i32 4, i32 0, i32 1, i32 2, i32 3>; \
%r = extractelement <5 x i32> %d, i8 %c
i16: %a = call <4 x i16> @llvm.vector.partial.reduce.add(<4 x i16> splat (i16 1), <8 x i16> %h); \
%r = call i16 @llvm.vector.reduce.add(<4 x i16> %a) | \
%a = call i16 @llvm.vector.reduce.add(<8 x i16> %h); %r = add i16 %a, 4
float: %r = call float @llvm.vector.reduce.fadd(float 1.0, <4 x float> %f)
float: %r = call float @llvm.vector.reduce.fmul(float 3.0, <4 x float> %f)
<4 x i32>: %r = call <4 x i32> @llvm.masked.load(ptr align 4 %memory, <4 x i1> %mask, <4 x i32> %w)
i8: call void @llvm.masked.store(<4 x i32> %w, ptr align 4 %memory, <4 x i1> %mask); %r = add i8 0, 0
<4 x i32>: %r = call <4 x i32> @llvm.masked.gather(<4 x ptr> align 4 %places, <4 x i1> %mask, <4 x i32> %w)
i8: call void @llvm.masked.scatter(<4 x i32> %w, <4 x ptr> align 4 %places, <4 x i1> %mask); %r = add i8 0, 0
<4 x i32>: %r = call <4 x i32> @llvm.masked.expandload(ptr %memory, <4 x i1> %mask, <4 x i32> %w)
i8: call void @llvm.masked.compressstore(<4 x i32> %w, ptr %memory, <4 x i1> %mask); %r = add i8 0, 0
i16: %r = extractelement <8 x i16> %h, i32 %small
<8 x i16>: %r = insertelement <8 x i16> %h, i16 9, i32 %small
<3 x i16>: %r = shufflevector <8 x i16> %h, <8 x i16> %h2, <3 x i32> <i32 9, i32 0, i32 14>
i8: %a = bitcast <4 x i1> %mask to i4; %r = zext i4 %a to i8
i32: %r = call i32 @llvm.sshl.sat(i32 %n, i32 %small)
i32: %r = call i32 @llvm.ushl.sat(i32 %n, i32 %small)
<8 x i8>: %r = call <8 x i8> @llvm.scmp(<8 x i16> %h, <8 x i16> %h2)
i8: %r = call i8 @llvm.ucmp(i32 %n, i32 1000000000)
i8: %a = call {i32, i1} @llvm.usub.with.overflow(i32 %n, i32 1000000000); %b = extractvalue {i32, i1} %a, 1; \
%r = zext i1 %b to i8
<4 x i8>: %r = call <4 x i8> @llvm.fptosi.sat(<4 x float> %f)
<4 x float>: %r = call <4 x float> @llvm.sin(<4 x float> %f)
float: %r = call float @llvm.powi(float 1.5, i32 %small)
float: %r = call float @llvm.ldexp(float %x, i32 %small)
{float, i32}: %r = call {float, i32} @llvm.frexp(float %x)
{float, float}: %r = call {float, float} @llvm.modf(float %x)
{float, float}: %r = call {float, float} @llvm.sincos(float %x)
i32: %r = call i32 @llvm.lround(float %x)
float: %r = call float @llvm.minimumnum(float 0x7FF8000000000000, float %x)
float: %r = call float @llvm.maximumnum(float %x, float 1.0)
i8: %a = call ptr @llvm.ptrmask(ptr %last, WORD -16); %r = load i8, ptr %a
double: %r = call double (i32, ...) @sum(i32 0, ARGUMENTS) | %r = fadd double 1048555.0, 0.0
""" + "".join(f"<4 x i8>: %a = bitcast <4 x i32> %w to <4 x float>; "
              f"%b = call <4 x i1> @llvm.is.fpclass(<4 x float> %a, i32 {classes}); "
              f"%r = zext <4 x i1> %b to <4 x i8>\n" for classes in (1, 2, 8, 144, 264, 519, 682, 960))

INPUTS = """
  %memory = alloca [64 x i8], align 16
  %out = alloca [32 x i8], align 16
  call void @fill(ptr %memory, i32 64)
  %h = load <8 x i16>, ptr %memory, align 16
  %last = getelementptr i8, ptr %memory, i32 48
  %h2 = load <8 x i16>, ptr %last, align 16
  %w = bitcast <8 x i16> %h2 to <4 x i32>
  %n = load i32, ptr %memory
  %small = and i32 %n, 7
  %other = bitcast <8 x i16> %h to <4 x i32>
  %mask = icmp slt <4 x i32> %other, %w
  %indices = lshr <4 x i32> %other, splat (i32 30)
  %places = getelementptr i32, ptr %memory, <4 x i32> %indices
  %whole = sitofp <4 x i32> %w to <4 x float>
  %f = fmul <4 x float> %whole, splat (float 0x3E90000020000000)
  %x = extractelement <4 x float> %f, i32 1
"""

VARIADIC = ["i64", "double", "double", "i64"] * 5


def variadic_function() -> str:
    lines = ["define double @sum(i32 %unused, ...) {", "%list = alloca [32 x i8], align 8",
             "call void @llvm.va_start(ptr %list)", "%s0 = fadd double 0.0, 0.0"]
    for i, name in enumerate(VARIADIC):
        lines += [f"%a{i} = va_arg ptr %list, {name}",
                  f"%d{i} = {'sitofp' if name == 'i64' else 'bitcast'} {name} %a{i} to double",
                  f"%t{i} = fadd double %s{i}, %s{i}", f"%s{i + 1} = fadd double %t{i}, %d{i}"]
    return "\n".join([*lines, f"ret double %s{len(VARIADIC)}", "}"])


def shown(name: str, value: str) -> list[str]:
    lanes = re.match(r"<(\d+)", name)
    bits = re.search(r"i(\d+)", name)
    size = (int(lanes[1]) if lanes else 1) * (int(bits[1]) // 8 if bits else 8 if name == "double" else 4)
    return [f"store {name} {value}, ptr %out, align 16", f"call void @show(ptr %out, i32 {size})"]


def module_for(target: Target, for_llvm: bool) -> tuple[str, list[str]]:
    """The module, and the case that each line of its output belongs to."""
    functions = ["declare void @show(ptr, i32 signext)", "declare void @fill(ptr, i32 signext)"]
    functions += [] if for_llvm else [variadic_function()]
    calls, origins = [], []
    arguments = ", ".join(f"{name} {i}{'.0' * (name == 'double')}" for i, name in enumerate(VARIADIC))
    for number, case in enumerate(CASES.strip().split("\n")):
        result, versions = case.split(": ")
        code = versions.split(" | ")[-1 if for_llvm else 0]
        lines = code.replace("WORD", f"i{target.pointer_bits}").replace("ARGUMENTS", arguments).split("; ")
        fields = result.strip("{}").split(", ")
        for i, field in enumerate(fields):
            if len(fields) > 1:
                lines.append(f"%r{i} = extractvalue {result} %r, {i}")
            lines += shown(field, f"%r{i}" if len(fields) > 1 else "%r")
        functions.append("\n".join([f"define void @case{number}() {{", INPUTS, *lines,
                                    "call void @show(ptr %memory, i32 64)", "ret void", "}"]))
        calls += [f"call void @case{number}()"] * ROUNDS
        origins += [case] * ROUNDS * (len(fields) + 1)
    return "\n".join([*functions, "define void @run() {", *calls, "ret void", "}"]), origins


def outputs(target: Target, for_llvm: str, for_riffle: str) -> tuple[list[str], list[str]]:
    """What LLVM's code prints, and what riffle's does."""
    with scratch() as work:
        lines = []
        for text, compile_ir in ((for_llvm, llc_object), (for_riffle, riffle_object)):
            (work / "test.ll").write_text(text)
            code = compile_ir(target, work / "test.ll", work / "test.o")
            lines.append(execute(target, link(target, [SOURCES / "show.c", code], work / "test")).splitlines())
        return lines[0], lines[1]


class Ir(ProgramTest):
    def test_syntax(self) -> None:
        def check(target: Target) -> None:
            text = (SOURCES / "syntax.ll").read_text()
            theirs, ours = outputs(target, text, text)
            self.assertEqual(len(theirs), 15)
            self.assertEqual(ours, theirs)

        self.check_all(check, PLATFORMS)

    def test_generic_intrinsics(self) -> None:
        def check(target: Target) -> None:
            text, origins = module_for(target, for_llvm=False)
            theirs, ours = outputs(target, module_for(target, for_llvm=True)[0], text)
            wrong = {case: f"{got}, not {want}" for case, want, got in zip(origins, theirs, ours, strict=True)
                     if want != got}
            self.assertFalse(wrong)

        self.check_all(check, with_libm(PLATFORMS))


if __name__ == "__main__":
    unittest.main()
