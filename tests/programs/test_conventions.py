"""Each of LLVM's calling conventions is honoured or refused, and the jumps that they promise are made."""

import re
import unittest
from pathlib import Path

from programs.harness import ProgramTest
from support import ALL_TARGETS, PLATFORMS, RIFFLE, Target, attempt, execute, link, riffle_object, run, scratch

HONOURED = {"C", "Fast", "Cold", "Tail", "ARM_AAPCS", "ARM_AAPCS_VFP", "X86_64_SysV"}


def llvm_conventions() -> dict[str, list[str]]:
    """The spellings of each, by its name in LLVM's header."""
    header = Path(run("llvm-config-22", "--includedir").strip()) / "llvm/IR/CallingConv.h"
    numbers = dict(re.findall(r"^ +(\w+) = (\d+),?$", header.read_text(), re.MULTILINE))
    text = "".join(f"declare cc {number} void @{name}()\n" for name, number in numbers.items())
    printed = run("opt-22", "-S", "-disable-verify", stdin=text)
    return {name: [spelling.strip() or "ccc", f"cc {numbers[name]}"]
            for spelling, name in re.findall(r"declare (.*)void @(\w+)", printed)}


class Conventions(unittest.TestCase):
    def test_each_is_honoured_or_refused(self) -> None:
        conventions = llvm_conventions()
        self.assertGreater(len(conventions), 60)
        self.assertLess(HONOURED, set(conventions))
        for name, spellings in conventions.items():
            for form in ("define internal %s void @f(i32 %%x) { ret void }",
                         "define void @f(ptr %%g) { call %s void %%g(i32 1) ret void }"):
                with self.subTest(name=name, form=form):
                    results = [attempt(RIFFLE, *ALL_TARGETS["sse2"].flags, stdin=form % word) for word in spellings]
                    self.assertEqual(results[0].stdout, results[1].stdout)
                    for result in results:
                        self.assertEqual(result.returncode, name not in HONOURED)
                        self.assertEqual(bool(re.search("calling convention '.*' is not supported", result.stderr)),
                                         name not in HONOURED)

    def test_any_may_be_declared(self) -> None:
        words = [word for spellings in llvm_conventions().values() for word in spellings]
        text = "".join(f"declare {word} void @f{i}()\n" for i, word in enumerate(words))
        self.assertIn("g:", run(RIFFLE, *ALL_TARGETS["sse2"].flags, stdin=text + "define void @g() { ret void }"))

    def test_coldcc_that_others_can_see(self) -> None:
        for target in PLATFORMS:
            for linkage, more in (("", ""), ("hidden", ""), ("internal", "@p = global ptr @f"),
                                  ("internal", "@g = alias void (), ptr @f")):
                with self.subTest(target=target.name, linkage=linkage, more=more):
                    text = f"define {linkage} coldcc void @f() {{ ret void }} {more}"
                    result = attempt(RIFFLE, *target.flags, stdin=text)
                    keeps_more = target.arch in ("x86", "power")
                    self.assertEqual(result.returncode, keeps_more)
                    self.assertEqual("'coldcc' is not supported" in result.stderr, keeps_more)

    def test_vectors_that_llc_passes_in_ways_that_riffle_lacks(self) -> None:
        flags = ALL_TARGETS["armv7"].flags
        text = """define internal void @f(<1 x half> %x) { ret void }
                  define void @g() { call void @f(<1 x half> zeroinitializer) ret void }"""
        self.assertEqual(attempt(RIFFLE, *flags, stdin=text).returncode, 0)
        self.assertRegex(attempt(RIFFLE, *flags, stdin=text.replace("internal", "")).stderr,
                         "passing a vector .* is not supported")


def words(names: str) -> str:
    return ", ".join(f"i64 {'%' * name.isalpha()}{name}" for name in names)


# Each goes round a million times, which would overflow the stack if a call took any of it.
TURNS = f"""
%big = type {{ i8, {{ i8, i64 }}, [9 x i64] }}
@format = constant [16 x i8] c"%lld %lld %lld\\0A\\00"
@start = global [5 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5]
declare i32 @printf(ptr, ...)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

define tailcc %big @few(i64 %n, i64 %sum) ATTRIBUTES {{
entry:
  %slot = alloca [4 x i64]
  %last = icmp eq i64 %n, 0
  br i1 %last, label %done, label %more
done:
  %all = insertvalue %big zeroinitializer, i64 %sum, 1, 1
  br label %leave
more:
  call void @llvm.lifetime.start.p0(ptr %slot)
  store volatile i64 %n, ptr %slot
  %m = load volatile i64, ptr %slot
  %r = tail call tailcc %big @many({words("1234567893")}, i64 %m, i64 %sum)
  call void @llvm.lifetime.end.p0(ptr %slot)
  br label %leave
leave:
  %result = phi %big [%all, %done], [%r, %more]
  ret %big %result
}}

define tailcc %big @many({words("abcdefghijns")}) ATTRIBUTES {{
  %m = sub i64 %n, %a
  %t = add i64 %s, %j
  %p = load volatile ptr, ptr @next
  %r = tail call tailcc %big %p(i64 %m, i64 %t)
  ret %big %r
}}
@next = global ptr @few

define tailcc i64 @swap(i64 %n, ptr byval([5 x i64]) %x, ptr byval([5 x i64]) %y) ATTRIBUTES {{
  %end = getelementptr i64, ptr %x, i32 4
  %old = load i64, ptr %end
  %last = icmp eq i64 %n, 0
  br i1 %last, label %done, label %more
done:
  ret i64 %old
more:
  %new = add i64 %old, 1
  store i64 %new, ptr %end
  %m = sub i64 %n, 1
  %r = tail call tailcc i64 @swap(i64 %m, ptr byval([5 x i64]) %y, ptr byval([5 x i64]) %x)
  ret i64 %r
}}

define i64 @rotate({words("nabcdefghi")}) ATTRIBUTES {{
  %last = icmp eq i64 %n, 0
  br i1 %last, label %done, label %more
done:
  ret i64 %i
more:
  %m = sub i64 %n, 1
  %r = musttail call i64 @rotate({words("mbcdefghia")})
  ret i64 %r
}}

define i32 @main() {{
  %all = call tailcc %big @few(i64 1000000, i64 0)
  %a = extractvalue %big %all, 1, 1
  %b = call tailcc i64 @swap(i64 1000000, ptr byval([5 x i64]) @start, ptr byval([5 x i64]) @start)
  %c = call i64 @rotate(i64 1000003, {words("123456789")})
  call i32 (ptr, ...) @printf(ptr @format, {words("abc")})
  ret i32 0
}}
"""


def check_turns(case: tuple[Target, str, str]) -> None:
    target, attributes, level = case
    with scratch() as work:
        (work / "turns.ll").write_text(TURNS.replace("ATTRIBUTES", attributes))
        program = link(target, [riffle_object(target, work / "turns.ll", work / "turns.o", level)], work / "turns")
        output = execute(target, program)
    assert output == f"3000000 500005 {1000003 % 9}\n", f"{target.name} with '{attributes}' printed {output}"


class Jumps(ProgramTest):
    def test_promised_jumps_take_no_stack(self) -> None:
        self.check_all(check_turns, [(target, *way) for target in PLATFORMS if target.arch != "power"
                                     for way in (("", "-O0"), ("", "-O2"), ('sspreq "frame-pointer"="all"', "-O2"))])

    def test_run_calls_a_function_as_it_is_defined(self) -> None:
        with scratch() as work:
            (work / "f.ll").write_text("""%t = type { i8, { i8, i64 }, i64, i64 }
                define tailcc %t @f(i64 %x) {
                  %r = insertvalue %t { i8 1, { i8, i64 } { i8 2, i64 3 }, i64 4, i64 0 }, i64 %x, 3
                  ret %t %r
                }""")
            printed = run(RIFFLE, "run", work / "f.ll", "--call", "f", "5")
        self.assertEqual(re.findall(r"\b\d+", printed), list("12345"))


if __name__ == "__main__":
    unittest.main()
