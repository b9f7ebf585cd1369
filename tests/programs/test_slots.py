"""Which locals share memory, where a stack protector puts them, and when it checks its guard."""

import re
import unittest
from collections.abc import Iterator

from programs.harness import SOURCES
from support import PLATFORMS, RIFFLE, execute, link, riffle_object, run, scratch

DECLARATIONS = """
declare void @show(ptr)
declare void @spoil(ptr)
declare void @leave()
declare i32 @_setjmp(ptr) returns_twice
define weak void @throws() noreturn { call void @leave()
  unreachable }
define weak void @exits() #0 { call void @leave()
  unreachable }
define weak void @jumped_to(i32 %n) { call void @leave()
  ret void }
attributes #0 = { noreturn nounwind }
attributes #1 = { noreturn }
attributes #2 = { nounwind }
@cell = global ptr null
@state = global [200 x i64] zeroinitializer, align 16
"""
SHORTHANDS = {"+": "call void @llvm.lifetime.start.p0(ptr %{})", "-": "call void @llvm.lifetime.end.p0(ptr %{})",
              "?": "call void @show(ptr %{})"}
LOCALS = "%a = alloca [64 x i8]; %b = alloca [40 x i8], align 8; %yes = icmp ne i32 %n, 0; "
LOOP = ("br label %loop; loop: %again = phi i1 [%yes, %0], [false, %loop]; {}; "
        "br i1 %again, label %loop, label %out; out:")

# Each shows %a and %b. `+a` starts a lifetime, `-a` ends it, and `?a` shows the address.
SHARING = [
    "+a ?a -a +b ?b -b",
    "+a +b ?a -a ?b -b",
    "+a ?a -a +b ?b -b +a ?a",
    LOOP.format("+a ?a -a +b ?b -b"),
    "+a ?a br i1 %yes, label %on, label %off; off: -a ret void; on: -a +b ?b -b",
    "call void @llvm.lifetime.start.p0(i64 64, ptr %a) ?a call void @llvm.lifetime.end.p0(i64 -1, ptr %a) +b ?b",
    "br label %first; second: call void @llvm.lifetime.end.p0i8(i64 64, i8* %c) +b ?b ret void; "
    "first: %c = bitcast [64 x i8]* %a to i8*; call void @llvm.lifetime.start.p0i8(i64 64, i8* %c) ?a "
    "br label %second; dead:",
    "%c = getelementptr [64 x i8], ptr %a, i32 0, i32 0 +c ?a -c +b ?b",
    "%c = alloca i8, align 256 +c ?c -c +a ?a -a +b ?b -b",
]
APART = [
    "+a ?a +b ?b -b -a",
    "+a +b ?a ?b -a -b",
    "?a +b ?b -b",
    "?a -a +b ?b -b",
    "+a ?a br i1 %yes, label %on, label %off; off: -a br label %on; on: +b ?b -b",
    LOOP.format("+b ?b -b +a ?a"),
    "store ptr %a, ptr @cell +a +b %c = load volatile ptr, ptr @cell ?c ?b -b -a",
    LOOP.format("+a +b %c = load volatile ptr, ptr @cell ?b -b store ptr %a, ptr @cell ?a -a"),
    "+a ?a call void @llvm.lifetime.end.p0(i64 8, ptr %a) +b ?b -b",
    "+a ?a %c = getelementptr i8, ptr %a, i32 8 -c +b ?b -b",
    "+a ?a -a %c = select i1 %yes, ptr %a, ptr null +c +b ?b -b",
    "+a ?a -a br i1 %yes, label %on, label %off; off: br label %on; on: %c = phi ptr [%a, %0], [null, %off] +c +b ?b",
    "+a ?a store ptr %a, ptr @cell -a %c = load volatile ptr, ptr @cell +c +b ?b -b",
    "call i32 @_setjmp(ptr @state) +a ?a -a +b ?b -b",
]
OVERRUN = "%a = alloca [9 x i8]; %past = getelementptr i8, ptr %a, i32 9; call void @spoil(ptr %past); "
CHECKS = {
    "": True,
    "call void @throws()": True,
    "call void @leave() noreturn": True,
    "call void @leave() #1; unreachable; dead:": True,
    "tail call void @jumped_to(i32 1) -a": True,
    "call void @exits(); unreachable; dead:": False,
    "call void @throws() #2; unreachable; dead:": False,
    "call void @leave(); unreachable; dead:": False,
}


def define(name: str, body: str, attributes: str = "") -> str:
    body = re.sub(r"(?:^| )([-+?])([a-z]+)\b", lambda match: f";{SHORTHANDS[match[1]].format(match[2])};", body)
    return f"define void @{name}(i32 %n) {attributes} {{\n" + body.replace(";", "\n") + "\nret void }\n"


def frame_bytes(text: str) -> int:
    assembly = run(RIFFLE, "-mtriple=x86_64-linux-gnu", "-o", "-", stdin=DECLARATIONS + text)
    return max(map(int, re.findall(r"\.cfi_def_cfa\w* .*?(\d+)$", assembly, re.MULTILINE)))


class Slots(unittest.TestCase):
    def outputs(self, functions: list[tuple[str, str]]) -> Iterator[list[list[str]]]:
        """For each platform, and once unoptimised, the words that each function prints."""
        text = DECLARATIONS + "".join(define(f"f{i}", *function) for i, function in enumerate(functions))
        listed = "".join(f"ptr @f{i}, " for i in range(len(functions)))
        for target, level in [*((each, "-O2") for each in PLATFORMS), (PLATFORMS[0], "-O0")]:
            with scratch() as work:
                (work / "in.ll").write_text(f"{text}@cases = constant [{len(functions) + 1} x ptr] [{listed}ptr null]")
                code = riffle_object(target, work / "in.ll", work / "in.o", level)
                lines = execute(target, link(target, [SOURCES / "slots.c", code], work / "program"))
            self.assertEqual(len(lines.splitlines()), len(functions), target.name)
            yield [line.split() for line in lines.splitlines()]

    def test_locals_share_only_if_their_lifetimes_are_apart(self) -> None:
        for lines in self.outputs([(LOCALS + body, "") for body in SHARING + APART]):
            for body, addresses in zip(SHARING + APART, lines):
                self.assertEqual(len(set(addresses)), 1 if body in SHARING else 2, body)
            self.assertEqual(int(lines[len(SHARING) - 1][0]) % 256, 0)

    def test_a_protector_orders_the_frame(self) -> None:
        strong = ("%large = alloca { i32, [2 x i32] }; %scalar = alloca <8 x i32>, align 4; "
                  "%small = alloca { [8 x i32]*, i64, [7 x i8] } ?scalar ?small ?large")
        plain = "%text = alloca [8 x i8]; %flag = alloca i64; %numbers = alloca [99 x i32] ?flag ?numbers ?text"
        apart = "%text = alloca [8 x i8]; %flag = alloca i64 +flag ?flag -flag +text ?text -text"
        raised = "%large = alloca [32 x i8]; %small = alloca [31 x i8]; %more = alloca i8, i32 33 ?small ?more ?large"
        functions = [(strong, "sspstrong"), (strong, "sspreq"), (plain, "ssp"), (apart, "sspstrong"),
                     (raised, 'ssp "stack-protector-buffer-size"="32"')]
        for lines in self.outputs(functions):
            for function, words in zip(functions, lines):
                addresses = list(map(int, words))
                self.assertEqual(addresses, sorted(set(addresses)), function)

    def test_a_variable_whose_address_is_not_taken_lies_lowest(self) -> None:
        body = "%big = alloca <4 x i32>; %taken = alloca i8; store volatile i32 7, ptr %big ?taken"
        text = DECLARATIONS + define("f", body, "sspstrong")
        assembly = run(RIFFLE, "-mtriple=x86_64-linux-gnu", "-o", "-", stdin=text)
        self.assertRegex(assembly, r"\$7, \(%rsp\)(.|\n)*leaq\s+16\(%rsp\), %rdi")

    def test_the_guard_is_checked_wherever_the_frame_is_left(self) -> None:
        for lines in self.outputs([(OVERRUN + ending, "ssp") for ending in CHECKS]):
            self.assertEqual(dict(zip(CHECKS, [words == ["caught"] for words in lines])), CHECKS)

    def test_a_protector_keeps_a_tail_call_a_jump(self) -> None:
        text = DECLARATIONS + define("f", "musttail call void @jumped_to(i32 1)", "sspreq")
        assembly = run(RIFFLE, "-mtriple=x86_64-linux-gnu", "-o", "-", stdin=text)
        self.assertRegex(assembly, r"(?s)\nf:.*%fs:40.*%fs:40.*jmp\s+jumped_to")

    def test_expansions_reuse_their_memory(self) -> None:
        step = ("%v# = load volatile <8 x i32>, ptr @state; %w# = insertelement <8 x i32> %v#, i32 1, i32 %n; "
                "%x# = extractelement <8 x i32> %w#, i32 %n; store i32 %x#, ptr @state; "
                "%m# = trunc <8 x i32> %v# to <8 x i1>; "
                "call void @llvm.masked.store.v8i32.p0(<8 x i32> %v#, ptr @state, i32 4, <8 x i1> %m#); "
                "%f# = bitcast i32 %x# to float; call { float, i32 } @llvm.frexp.f32.i32(float %f#); ")
        self.assertLess(frame_bytes(define("f", "".join(step.replace("#", str(i)) for i in range(200)))), 400)

    def test_many_short_lives_share_beside_many_long_ones(self) -> None:
        def name(number: int) -> str:
            return "x" + "".join(chr(ord("a") + int(digit)) for digit in str(number))

        long, short = [name(i) for i in range(20000)], [name(i) for i in range(20000, 40000)]
        body = "".join(f"%{each} = alloca [16 x i8]; " for each in long)
        body += "".join(f"%{each} = alloca i64; " for each in short)
        body += "".join(f" +{each} ?{each}" for each in long) + "".join(f" +{each} ?{each} -{each}" for each in short)
        self.assertIn(frame_bytes(define("f", body)) - 16 * len(long), range(8, 64))


if __name__ == "__main__":
    unittest.main()
