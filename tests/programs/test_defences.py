"""Landing marks, signed return addresses and zeroed registers. QEMU enforces the first two on AArch64."""

import re
import signal
import unittest
from dataclasses import replace
from itertools import product
from pathlib import Path

from programs.harness import ProgramTest
from support import (ALL_TARGETS, OTHER_CPUS, RIFFLE, Target, attempt, clang_ir, emulator, execute, link, llc_object,
                     riffle_object, run, scratch)

X86 = ALL_TARGETS["avx2"]
ARM = replace(ALL_TARGETS["aarch64"], emulator=("qemu-aarch64", "-cpu", "max,pauth-impdef=on"))

# Every kind of place that an indirect branch reaches.
LIBRARY = """
#include <setjmp.h>
#include <stdio.h>
static jmp_buf buffer;
#define APART __attribute__((noinline))
static APART int twice(int x) { return 2 * x; }
static APART int leaps(int x) { longjmp(buffer, x); }
static APART int throws(int x) { if (x) throw x; return 0; }
static APART int only_called(int x) { return printf("%d ", x); }
int (*volatile pointers[])(int) = {twice, leaps, throws};
APART int passes_on(int x) { return pointers[0](x + 1); }
APART int dense(int x) {
    switch (x) {
CASES
    }
    return only_called(x) + 1;
}
APART int threaded(const char *code) {
    static void *const labels[] = {&&stop, &&add, &&times};
    int sum = -2;
add: sum += 3; goto *labels[*code++ - '0'];
times: sum *= 5; goto *labels[*code++ - '0'];
stop: return sum;
}
APART int catches(int x) { try { return pointers[2](x) + 1; } catch (int thrown) { return thrown + 100; } }
APART int comes_back(int x) { return setjmp(buffer) ? x : pointers[1](7); }
APART void *own_return_address() { only_called(0); return __builtin_return_address(0); }
extern "C" APART void tour() {
    for (int i = 0; i < 16; i++) only_called(dense(i));
    const long distance = (char *)own_return_address() - (char *)tour;
    printf("%d %d %d %d %d\\n", passes_on(4), threaded("12120"), catches(5), comes_back(9),
           distance > 0 && distance < 999);
}
""".replace("CASES", "\n".join(f"    case {i}: x = pointers[0](x) {sign} {i + 2}; break;"
                               for i, sign in enumerate("+-*/%^|&" * 2)))

MAIN = "void tour(void); int main(void) { tour(); }"

SMASHER = """
#include <stdlib.h>
static void hijacked(void) { _Exit(0); }
__attribute__((noinline)) void overwrite(void *volatile *frame) { frame[1] = (void *)hijacked; }
int main(void) { overwrite(__builtin_frame_address(0)); return 1; }
"""

# The callee takes more of the stack than its caller was given.
GROWING_TAIL_CALL = """
@callee = global ptr @sum
define tailcc i64 @sum(PARAMETERS) #0 {
  %r = add i64 %x0, %x11
  ret i64 %r
}
define tailcc i64 @jumps(i64 %x) #0 {
  %f = load volatile ptr, ptr @callee
  %r = tail call tailcc i64 %f(ARGUMENTS)
  ret i64 %r
}
define i32 @main() #0 {
  %r = call tailcc i64 @jumps(i64 21)
  %wrong = icmp ne i64 %r, 42
  %status = zext i1 %wrong to i32
  ret i32 %status
}
attributes #0 = { "sign-return-address"="all" "branch-target-enforcement" }
""".replace("PARAMETERS", ", ".join(f"i64 %x{i}" for i in range(12))).replace("ARGUMENTS", ", ".join(["i64 %x"] * 12))

SECRETIVE = """
typedef long V __attribute__((vector_size(16)));
long secret(long *words, V *vectors, long double *number) {
    vectors[0] = (vectors[1] + vectors[2]) ^ (vectors[3] - vectors[4]);
    words[0] = words[1] * words[2] + (words[3] ^ words[4]) * words[5];
#ifdef __x86_64__
    number[0] = number[1] * number[2];
#endif
    return 42;
}
"""

SPY = """
#include <stdio.h>
long words[8] = {1, 2, 3, 4, 5, 6}, seen[128];
long vectors[10] __attribute__((aligned(16))) = {1, 2, 3, 5, 7, 11, 13, 17, 19, 29};
long double numbers[3] = {1, 2, 3};
void spy(long *, long *, long double *, long *);
int main(void) {
    spy(words, vectors, numbers, seen);
    for (int i = 0; i < 128; i++) printf("%ld ", seen[i]);
}
"""

UNTOUCHED = -1
GENERAL = {"x86": ["rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11"],
           "aarch64": [f"x{i}" for i in range(19)]}
VECTORS = {"x86": range(16), "aarch64": [*range(8), *range(16, 32)]}


def spy_on(arch: str) -> str:
    """Fills the registers that pass nothing, calls `secret`, and stores them: vectors from word 32 on."""
    general, vectors = GENERAL[arch], list(enumerate(VECTORS[arch]))
    if arch == "x86":
        lines = ["push %rbx", "mov %rcx, %rbx", *(f"mov $-1, %{r}" for r in general if r not in ("rdi", "rsi", "rdx")),
                 *(f"pcmpeqd %xmm{n}, %xmm{n}" for _, n in vectors), "call secret",
                 *(f"mov %{r}, {8 * i}(%rbx)" for i, r in enumerate(general)),
                 *(f"movdqu %xmm{n}, {256 + 16 * i}(%rbx)" for i, n in vectors),
                 *(f"movq %mm{n}, {512 + 8 * n}(%rbx)" for n in range(8)), "emms", "pop %rbx"]
    else:
        lines = ["stp x19, x30, [sp, -16]!", "mov x19, x3", *(f"mov {r}, -1" for r in general[3:]),
                 *(f"movi v{n}.16b, 255" for _, n in vectors), "bl secret",
                 *(f"str {r}, [x19, {8 * i}]" for i, r in enumerate(general)),
                 *(f"str q{n}, [x19, {256 + 16 * i}]" for i, n in vectors), "ldp x19, x30, [sp], 16"]
    return "\n".join([".globl spy", "spy:", *lines, "ret", '.section .note.GNU-stack,"",%progbits', ""])


def ir_of(target: Target, work: Path, name: str, text: str, *flags: str) -> Path:
    (work / name).write_text(text)
    return clang_ir(target, work / name, work / f"{name}.ll", "-fPIC", *flags)


def tour(target: Target, work: Path, code: Path, *flags: str) -> tuple[int, str]:
    """Only a library can be guarded, since the C library's start-up files are not."""
    run(target.tool("g++"), "-shared", "-nostartfiles", *flags, code, "-o", work / "libtour.so")
    (work / "main.c").write_text(MAIN)
    result = attempt(*emulator(target), link(target, [work / "main.c", work / "libtour.so"], work / "main", "-pie"))
    return result.returncode, result.stdout


def properties(code: Path) -> list[str]:
    return re.findall(r"feature: (.*)", run("llvm-readelf-22", "-n", code))


def marks_by_function(code: Path) -> dict[str, tuple[bool, int, int]]:
    """Whether it starts with a mark, how many it has, and how many of its branches need none."""
    listing = re.sub(r"\n\n\w+ <\.L.*>:", "", run("objdump", "-d", "--no-show-raw-insn", code))
    return {name: ("endbr64" in body.split("\n")[0], body.count("endbr64"), body.count("notrack"))
            for name, body in re.findall(r"^\w+ <(\w+)>:\n((?:.+\n)+)", listing, re.MULTILINE)}


class Defences(ProgramTest):
    def test_protected_code_runs_and_says_so(self) -> None:
        with scratch() as plain:
            expected = tour(X86, plain, llc_object(X86, ir_of(X86, plain, "tour.cpp", LIBRARY), plain / "llc.o"))
        self.assertRegex(expected[1], "10 115 105 9 1\n$")

        def check(case: tuple[Target, str]) -> None:
            target, flag = case
            with scratch() as work:
                ir = ir_of(target, work, "tour.cpp", LIBRARY, flag)
                theirs = llc_object(target, ir, work / "llc.o")
                run(RIFFLE, *target.flags, ir, "-o", work / "tour.s")
                run(target.tool("as"), work / "tour.s", "-o", work / "assembled.o")
                for code in (work / "assembled.o", riffle_object(target, ir, work / "2.o"),
                             riffle_object(target, ir, work / "0.o", "-O0")):
                    self.assertEqual(tour(target, work, code), expected)
                    self.assertEqual(properties(code), properties(theirs))
                    self.assertEqual(len(properties(work / "libtour.so")), 1)

        self.check_all(check, [(X86, "-fcf-protection"), (X86, "-fcf-protection=return"),
                               *((ARM, f"-mbranch-protection={kind}") for kind in ("standard", "bti", "pac-ret+leaf"))])

    def test_the_emulator_stops_code_without_marks(self) -> None:
        with scratch() as work:
            code = riffle_object(ARM, ir_of(ARM, work, "tour.cpp", LIBRARY), work / "plain.o")
            self.assertEqual(tour(ARM, work, code, "-Wl,-z,force-bti")[0], -signal.SIGILL)

    def test_x86_has_its_marks_where_llc_has(self) -> None:
        untracked = """
            define void @unmarked() nocf_check { ret void }
            define void @calls_unmarked(ptr %f) {
              call void %f() nocf_check
              tail call void %f() nocf_check
              ret void
            }"""
        with scratch() as work:
            ir = ir_of(X86, work, "tour.cpp", LIBRARY, "-fcf-protection")
            ir.write_text(ir.read_text() + untracked)
            ours = marks_by_function(riffle_object(X86, ir, work / "riffle.o"))
            self.assertGreater(len(ours), 12)
            self.assertEqual(sum(untracked for _, _, untracked in ours.values()), 3)
            self.assertEqual(ours, marks_by_function(llc_object(X86, ir, work / "llc.o")))

    def test_an_overwritten_return_address_is_not_taken(self) -> None:
        for protection, status in (("none", 0), ("pac-ret", -signal.SIGSEGV)):
            with self.subTest(protection), scratch() as work:
                ir = ir_of(ARM, work, "smash.c", SMASHER, f"-mbranch-protection={protection}")
                program = link(ARM, [riffle_object(ARM, ir, work / "smash.o")], work / "smash")
                # A signature has seven bits, so one in 128 is right by chance.
                self.assertIn(status, (attempt(*emulator(ARM), program).returncode for _ in range(8)))

    def test_a_tail_call_that_grows_the_stack_is_signed_rightly(self) -> None:
        with scratch() as work:
            (work / "tail.ll").write_text(GROWING_TAIL_CALL)
            execute(ARM, link(ARM, [riffle_object(ARM, work / "tail.ll", work / "tail.o")], work / "tail"))

    def test_old_modules_ask_by_their_flags(self) -> None:
        text = run(RIFFLE, *ARM.flags, stdin="""
            define void @follows() { ret void }
            define void @declines() "sign-return-address"="none" { ret void }
            !llvm.module.flags = !{!0, !1, !2}
            !0 = !{i32 8, !"sign-return-address", i32 1}
            !1 = !{i32 8, !"sign-return-address-all", i32 1}
            !2 = !{i32 8, !"branch-target-enforcement", i32 1}""")
        self.assertEqual(re.findall(r"paciasp|autiasp|hint\t#34", text), ["paciasp", "autiasp", "hint\t#34"])

    def test_registers_are_zeroed(self) -> None:
        def check(case: tuple[Target, str]) -> None:
            target, kind = case
            with scratch() as work:
                ir = ir_of(target, work, "secret.c", SECRETIVE, f"-fzero-call-used-regs={kind}")
                (work / "spy.s").write_text(spy_on(target.arch))
                (work / "main.c").write_text(SPY)
                inputs = [riffle_object(target, ir, work / "secret.o"), work / "spy.s", work / "main.c"]
                seen = [int(word) for word in execute(target, link(target, inputs, work / "spy")).split()]
            allowed = {0} if kind.startswith("all") else {0, UNTOUCHED}
            general = seen[1:len(GENERAL[target.arch])]
            if target.arch == "aarch64" and kind.startswith("used"):
                del general[1]  # the argument that it does not use
            self.assertEqual(seen[0], 42)
            self.assertEqual(set(general) <= allowed, kind != "skip", general)
            self.assertEqual(set(seen[32:]) <= allowed, kind in ("used", "all"), seen[32:])

        self.check_all(check, list(product((X86, ARM), ("skip", "used-gpr", "used", "all-gpr", "all"))))

    def test_avx512_zeroes_its_own_registers_too(self) -> None:
        source = 'define void @f() "zero-call-used-regs"="all" { ret void }'
        text = run(RIFFLE, *OTHER_CPUS["avx512"].flags, stdin=source)
        self.assertEqual(len(set(re.findall(r"%xmm\d+|%k\d", text))), 32 + 8)


if __name__ == "__main__":
    unittest.main()
