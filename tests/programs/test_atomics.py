"""Atomics that are wide, unaligned or rare give LLVM's results, call libatomic just where its code does, and hold
between threads."""

import re
import unittest
from collections.abc import Iterator
from pathlib import Path

from programs.harness import ProgramTest, with_libm
from support import (ALL_TARGETS, PLATFORMS, RIFFLE, Target, clang_ir, execute, link, llc_object, riffle_object, run,
                     scratch)

COMMON = "xchg add sub and or xor nand min max umin umax".split()
RARE = "uinc_wrap udec_wrap usub_cond usub_sat".split()
ON_FLOATS = "fadd fsub fmin fmax fminimum fmaximum".split()

DRIVER = """
#include <stdio.h>
#include <string.h>
extern void (*cases[])(void *memory, void *operand, void *old);
int main(void) {
    static const unsigned char fills[] = {0, 0x3C, 0x41, 0xC2};
    for (int i = 0; cases[i]; i++, puts(""))
        for (int j = 0; j < 16; j++) {
            _Alignas(32) unsigned char bytes[3][64] = {{0}};
            for (int k = 0; k < 64; k++) {
                bytes[0][k] = fills[j / 4] + (j > 3 ? k / 8 % 2 : 0);
                bytes[1][k] = fills[j % 4] + (j % 4 ? k / 8 % 2 : 0);
            }
            if (j == 15) bytes[1][15] ^= 1;
            cases[i](bytes[0], bytes[1], bytes[2]);
            unsigned hash = 0;
            for (int k = 0; k < sizeof bytes; k++) hash = hash * 31 + bytes[k / 64][k % 64];
            printf("%x ", hash);
        }
}
"""

RACE = """
#include <pthread.h>
#include <stdio.h>
typedef unsigned __int128 Pair;
static const Pair STEP = (Pair)1 << 64 | 1;
static Pair total;
static void *count(void *torn) {
    for (int i = 0; i < 100000; i++) {
        __atomic_fetch_add(&total, STEP, __ATOMIC_RELAXED);
        const Pair seen = __atomic_load_n(&total, __ATOMIC_ACQUIRE);
        *(int *)torn += (unsigned long)seen != seen >> 64;
    }
    return 0;
}
int main(void) {
    pthread_t other;
    int torn[2] = {0};
    pthread_create(&other, 0, count, torn);
    count(torn + 1);
    pthread_join(other, 0);
    printf("%d %d", total == 200000 * STEP, torn[0] + torn[1]);
}
"""


def operations(type_: str, updates: list[str]) -> Iterator[str]:
    """Each gives %old from the memory at %at and the operand %x, once it is followed by an alignment."""
    yield from (f"%old = atomicrmw {update} ptr %at, {type_} %x acq_rel" for update in updates)
    if type_.startswith("i"):
        yield f"%old = load atomic {type_}, ptr %at seq_cst"
        yield f"%old = add {type_} %x, 1\nstore atomic {type_} %old, ptr %at release"
        yield (f"%new = xor {type_} %x, -1\n"
               f"%pair = cmpxchg ptr %at, {type_} %x, {type_} %new release acquire, align A\n"
               f"%old = extractvalue {{{type_}, i1}} %pair, 0\n;")


def module(kinds: list[tuple[str, int, list[str]]]) -> str:
    cases = [(type_, alignment, text) for type_, alignment, updates in kinds for text in operations(type_, updates)]
    functions = [f"define void @case{i}(ptr %memory, ptr %operand, ptr %result) {{\n"
                 f"%at = getelementptr i8, ptr %memory, i32 {alignment % 2}\n%x = load {type_}, ptr %operand\n"
                 f"{text.replace('align A', f'align {alignment}')}, align {alignment}\n"
                 f"br label %end\nend:\n%same = phi {type_} [%old, %0]\n"
                 f"store {type_} %same, ptr %result\nret void\n}}\n"
                 for i, (type_, alignment, text) in enumerate(cases)]
    table = "".join(f"ptr @case{i}, " for i in range(len(cases)))
    return "".join(functions) + f"@cases = global [{len(cases) + 1} x ptr] [{table}ptr null]\n"


def runnable_object(target: Target, source: Path, level: str) -> Path:
    """QEMU 7.2's stqcx. never succeeds. With one thread stq does the same, and the compare before it leaves `equal`."""
    output = source.with_name(f"{level[1:]}.o")
    if target.arch != "power":
        return riffle_object(target, source, output, level)
    text = run(RIFFLE, *target.flags, "-verify", level, source, "-o", "-")
    text = re.sub(r"stqcx\. (\d+), 0, (\d+)", r"stq \1, 0(\2)", text)
    run(target.tool("as"), "-mpower9", "-o", output, stdin=text)
    return output


class Atomics(ProgramTest):
    def test_results_and_calls(self) -> None:
        aligned = [("i128", 16, COMMON + RARE), ("i8", 1, RARE), ("i64", 8, RARE), ("float", 4, ON_FLOATS[4:]),
                   ("<2 x float>", 8, ON_FLOATS), ("<2 x double>", 16, ON_FLOATS[:2])]
        others = [("i32", 1, COMMON[:2] + RARE[:1]), ("i128", 1, COMMON[:2]), ("i256", 32, COMMON[:2]),
                  ("double", 1, ON_FLOATS[:1])]

        def outcome(target: Target, code: Path) -> tuple[list[str], list[str]]:
            program = link(target, [code.with_name("main.c"), code, "-latomic"], code.with_name("program"))
            return re.findall(r"__atomic\w+", run("llvm-nm-22", "-u", code)), execute(target, program).splitlines()

        def check(target: Target) -> None:
            # llc crashes on some updates with POWER's stqcx., and little-endian POWER's libatomic uses that too.
            is_big_power = target.name.endswith("be")
            model = ALL_TARGETS["avx2"] if target.arch == "power" and not is_big_power else target
            with scratch() as work:
                source = work / "cases.ll"
                source.write_text(module(aligned + others * (model is target)))
                (work / "main.c").write_text(DRIVER)
                avoided = ["-mattr=-quadword-atomics"] * is_big_power
                calls, lines = outcome(model, llc_object(model, source, work / "llvm.o", *avoided))
                calls = [name for name in calls if not (is_big_power and name.endswith("_16"))]
                for level in "-O0", "-O2":
                    self.assertEqual(outcome(target, runnable_object(target, source, level)), (calls, lines))

        self.check_all(check, with_libm([*PLATFORMS, ALL_TARGETS["sse2"]]))

    def test_threads_tear_no_pair(self) -> None:
        def check(target: Target) -> None:
            with scratch() as work:
                (work / "race.c").write_text(RACE)
                code = riffle_object(target, clang_ir(target, work / "race.c", work / "race.ll"), work / "race.o")
                self.assertEqual(execute(target, link(target, [code], work / "race")), "1 0")

        self.check_all(check, [target for target in PLATFORMS if target.arch in ("x86", "aarch64")])


if __name__ == "__main__":
    unittest.main()
