"""Coroutines: C++20's beside LLVM's, generated ones against plain functions, and what their frames hold."""

import random
import re
import unittest

from programs.harness import SOURCES, ProgramTest, count_from
from support import PLATFORMS, RIFFLE, Target, attempt, clang_ir, execute, link, riffle_object, run, scratch

# LLVM 15's and LLVM 22's.
ENDS = ["call i1 @llvm.coro.end(ptr %frame, i1 false)", "call void @llvm.coro.end(ptr %frame, i1 false, token none)"]
SWITCH = "switch i8 {result}, label %out [i8 0, label %{resumed} i8 1, label %cleanup]"
COMPARES = ("{result}.s = icmp slt i8 {result}, 0\nbr i1 {result}.s, label %out, label {result}.on\n{label}.on:\n"
            "call void @see(i32 0)\n{result}.b = trunc i8 {result} to i1\n"
            "br i1 {result}.b, label %cleanup, label %{resumed}")

DRIVER = r"""
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static uint32_t digest, pauses_left;
static char *block;
static int *kept;
void see(uint32_t x) { if (x) digest = digest * 31 + x; }
void keep(int *p) { see((uintptr_t)p % 64); kept = p; }
void poke(void) { if (kept) see(++*kept); }
int pause_plainly(void) { return pauses_left-- ? 0 : 1; }
void *get(uint32_t size) { return (char *)memset(block = aligned_alloc(64, size + 128 & -64), 0xA5, size + 64) + 16; }
void release(void *frame, uint32_t size) { memset(frame, 0x5A, size); }
__attribute__((noinline))
void spoil_stack(void) { volatile char junk[2048]; for (int i = 0; i < 2048; i++) junk[i] = 1; }
typedef struct { void (*resume)(void *), (*destroy)(void *); } Frame;
extern struct { void (*plain)(uint32_t); Frame *(*split)(uint32_t); } pairs[];
int main(void) {
    for (int i = 0; pairs[i].plain; i++) {
        for (uint32_t pauses = 0; pauses < 30; pauses = pauses * 2 + 1) {
            digest = 0, kept = NULL, pauses_left = pauses;
            pairs[i].plain(pauses + i);
            const uint32_t expected = digest;
            digest = 0, kept = NULL;
            Frame *frame = pairs[i].split(pauses + i);
            for (uint32_t left = pauses; spoil_stack(), left && frame->resume; left--) frame->resume(frame);
            frame->destroy(frame);
            free(block);
            if (digest != expected) printf("%d differs after %u pauses\n", i, pauses);
        }
    }
    puts("done");
}
"""


class Body:
    """Random blocks that mix values, slots and pauses, and jump anywhere while they have fuel."""

    def __init__(self, seed: int) -> None:
        self.random, self.count = random.Random(seed), 0
        self.lines: list[str] = []
        early = ["%n", self.add("mul i32 %n, 77")]
        self.lines += ["%fuel = alloca i32", "store i32 40, ptr %fuel", "%vector = alloca <8 x i32>",
                       "store <8 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8>, ptr %vector",
                       "%array = alloca [4 x i32]", "store [4 x i32] [i32 3, i32 1, i32 4, i32 1], ptr %array",
                       "%last = getelementptr i32, ptr %array, i32 3", "%aligned = alloca i32, align 64",
                       "store i32 5, ptr %aligned", "%x = alloca i32", "store i32 %n, ptr %x", "BEGIN"]
        self.fill(early)
        self.lines.append("br label %b0")
        blocks = self.random.randint(1, 6)
        for block in range(blocks):
            self.lines.append(f"b{block}:")
            values = [*early]
            self.fill(values)
            fuel = self.add(f"sub i32 {self.add('load i32, ptr %fuel')}, 1")
            self.lines += [f"store i32 {fuel}, ptr %fuel"]
            choice = self.add(f"select i1 {self.add(f'icmp eq i32 {fuel}, 0')}, i32 9, i32 "
                              + self.add(f"and i32 {values[-1]}, 3"))
            cases = " ".join(f"i32 {case}, label %b{self.random.randrange(blocks)}" for case in range(4))
            self.lines.append(f"switch i32 {choice}, label %finish [{cases}]")

    def add(self, instruction: str) -> str:
        self.count += 1
        self.lines.append(f"%v{self.count} = {instruction}")
        return f"%v{self.count}"

    def fill(self, values: list[str]) -> None:
        for _ in range(self.random.randint(1, 9)):
            x, y, kind = self.random.choice(values), self.random.choice(values), self.random.randrange(9)
            if kind < 2:
                self.lines.append("PAUSE")
            elif kind == 2:
                self.lines.append(self.random.choice(["call void @keep(ptr %aligned)", "call void @poke()"]))
            elif kind == 3:
                lanes = self.add(f"insertelement <8 x i32> {self.add('load <8 x i32>, ptr %vector')}, i32 {x}, i32 2")
                self.lines += self.random.choice([[], ["PAUSE"]])
                self.lines.append(f"store <8 x i32> {self.add(f'add <8 x i32> {lanes}, {lanes}')}, ptr %vector")
                values.append(self.add(f"call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> {lanes})"))
            elif kind < 7:
                indexed = self.add(f"getelementptr i32, ptr %array, i32 {self.add(f'and i32 {x}, 3')}")
                address = self.random.choice(["%x", "%x", "%last", indexed])
                values.append(self.add(f"load i32, ptr {address}"))
                self.lines += self.random.choice([[], ["PAUSE"]])
                self.lines.append(f"store i32 {self.add(f'add i32 {y}, {values[-1]}')}, ptr {address}")
            else:
                values.append(self.add(f"add i32 {x}, {self.add(f'lshr i32 {y}, 1')}"))
                self.lines.append(f"call void @see(i32 {values[-1]})")

    def text(self, is_split: bool) -> str:
        lines = []
        for number, line in enumerate(self.lines):
            if line == "BEGIN":
                line = "" if not is_split else (
                    "%id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)\n"
                    "%size = call i32 @llvm.coro.size.i32()\n%memory = call ptr @get(i32 %size)\n"
                    "%frame = call ptr @llvm.coro.begin(token %id, ptr %memory)")
            elif line == "PAUSE":
                call = "@llvm.coro.suspend(token none, i1 false)" if is_split else "@pause_plainly()"
                test = (SWITCH if number % 3 else COMPARES).format(result=f"%p{number}", label=f"p{number}",
                                                                   resumed=f"r{number}")
                line = f"%p{number} = call i8 {call}\n{test}\nr{number}:"
            lines.append(line)
        farewell = "%z = load i32, ptr %x\ncall void @see(i32 %z)\n"
        if not is_split:
            return "\n".join(lines) + f"\nfinish: br label %cleanup\ncleanup:\n{farewell}br label %out\nout: ret void"
        return "\n".join(lines) + (
            "\nfinish:\n%final = call i8 @llvm.coro.suspend(token none, i1 true)\n"
            "switch i8 %final, label %out [i8 1, label %cleanup]\ncleanup:\n"
            "%freed = call ptr @llvm.coro.free(token %id, ptr %frame)\ncall void @release(ptr %freed, i32 %size)\n"
            f"{farewell}br label %out\nout:\n{ENDS[len(lines) % 2]}\nret ptr %frame")


def generated_module(count: int) -> str:
    parts = ["declare void @see(i32) declare void @keep(ptr) declare void @poke() declare i8 @pause_plainly()",
             "declare ptr @get(i32) declare void @release(ptr, i32)"]
    for seed in range(count):
        body = Body(seed)
        attribute = ["presplitcoroutine", '"coroutine.presplit"="0"', ""][seed % 3]
        parts += [f"define void @plain{seed}(i32 %n) {{\n{body.text(False)}\n}}",
                  f"define ptr @split{seed}(i32 %n) {attribute} {{\n{body.text(True)}\n}}"]
    pairs = "".join(f"ptr @plain{seed}, ptr @split{seed}, " for seed in range(count))
    return "\n".join(parts) + f"\n@pairs = global [{2 * count + 1} x ptr] [{pairs}ptr null]\n"


def coroutine(before: str, after: str, start: str = "") -> str:
    return (f"declare void @use(ptr)\ndefine i64 @f(ptr %memory, i64 %x, <8 x i32> %v) {{\n{start}\n"
            "%id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)\n"
            f"%frame = call ptr @llvm.coro.begin(token %id, ptr %memory)\n{before}\n"
            f"%r = call i8 @llvm.coro.suspend(token none, i1 false)\n{SWITCH.format(result='%r', resumed='on')}\n"
            f"on:\n{after}\nbr label %cleanup\ncleanup: br label %out\nout:\n{ENDS[1]}\n"
            "%size = call i64 @llvm.coro.size.i64()\nret i64 %size\n}\n")


BUFFER, USE = "%a = alloca [1000 x i8]", "call void @use(ptr %a)\n"
START, END = "call void @llvm.lifetime.start.p0(ptr %a)\n", "call void @llvm.lifetime.end.p0(ptr %a)\n"
INDEXED = "%p = getelementptr i8, ptr %a, i64 %x\nstore volatile i8 1, ptr %p\n"


class Coroutines(ProgramTest):
    def test_cpp_coroutines_mix_with_llvms(self) -> None:
        def check(target: Target) -> None:
            source = SOURCES / "coroutines.cpp"
            handovers = 1000 if target.arch == "power" else 200000
            flags = ["-std=c++20", f"-DHANDOVERS={handovers}"]
            own = ["-DSIDE=a", "-DHAS_MAIN"]
            with scratch() as work:
                for name, side in (("a", own), ("b", ["-DSIDE=b"])):
                    run("clang-22", *target.clang_flags, *flags, *side, "-O1", "-c", source, "-o", work / f"{name}.o")
                expected = execute(target, link(target, [work / "a.o", work / "b.o", "-lstdc++"], work / "llvm"))
                self.assertIn(f"caught 9, done 1\n{handovers // 10 * 45} 1\neager 7\n42\n", expected)
                ir = clang_ir(target, source, work / "a.ll", *flags, *own, "-Xclang", "-disable-llvm-passes")
                self.assertIn("@llvm.coro.suspend", ir.read_text())
                for level in ("-O0", "-O2"):
                    code = riffle_object(target, ir, work / "a.o", level)
                    program = link(target, [code, work / "b.o", "-lstdc++"], work / "riffle")
                    self.assertEqual(execute(target, program), expected)

        self.check_all(check, PLATFORMS)

    def test_generated_coroutines_do_as_plain_functions(self) -> None:
        text = generated_module(count_from("RIFFLE_COROUTINES", 60))

        def check(target: Target) -> None:
            with scratch() as work:
                (work / "m.ll").write_text(text)
                (work / "main.c").write_text(DRIVER)
                for level in ("-O0", "-O2"):
                    code = riffle_object(target, work / "m.ll", work / "m.o", level)
                    self.assertEqual(execute(target, link(target, [work / "main.c", code], work / "m")), "done\n")

        self.check_all(check, PLATFORMS)

    def test_a_frame_holds_only_what_crosses_a_suspend(self) -> None:
        for size, text in [
                (24, coroutine("store <8 x i32> %v, ptr %memory", "")),
                (64, coroutine("", "store <8 x i32> %v, ptr %frame")),
                (24, coroutine(START + USE + END, "", BUFFER)),
                (24, coroutine("", USE, BUFFER)),
                (24, coroutine(INDEXED, "", BUFFER)),
                (24, coroutine(USE, "", BUFFER + ", !coro.outside.frame !{}")),
                (1024, coroutine(USE, "", BUFFER)),
                (1024, coroutine(START + USE, END, BUFFER)),
                (1024, coroutine(INDEXED, USE, BUFFER))]:
            with self.subTest(text):
                code = run(RIFFLE, "-mtriple=x86_64-linux-gnu", "-verify", "-o", "-", "-", stdin=text)
                self.assertEqual(re.findall(r"\$(\d+), %eax", code), [str(size)])

    def test_what_is_refused(self) -> None:
        for message, text in [
                ("but no returned-continuation ones", coroutine("call ptr @llvm.coro.prepare.retcon(ptr null)", "")),
                ("but no async ones", coroutine("call ptr @llvm.coro.async.resume()", "")),
                ("a dynamic 'alloca' that lives across", coroutine("%a = alloca i8, i64 %x\n" + USE, "")),
                ("only one 'llvm.coro.begin'", coroutine("call ptr @llvm.coro.begin(token %id, ptr null)", "")),
                ("computed before 'llvm.coro.begin'", coroutine("", "call void @use(ptr %p)", BUFFER + "\n" + INDEXED)),
                ("has no form with these types", coroutine("call i32 @llvm.coro.done(ptr null)", "")),
                ("may suspend before", coroutine("", "", "call i8 @llvm.coro.suspend(token none, i1 false)")),
                ("needs an 'llvm.coro.id'", "define void @f() { call i32 @llvm.coro.size.i32()\nret void }")]:
            with self.subTest(message):
                result = attempt(RIFFLE, "-o", "-", "-", stdin=text)
                self.assertEqual(result.returncode, 1)
                self.assertIn(message, result.stderr)


if __name__ == "__main__":
    unittest.main()
