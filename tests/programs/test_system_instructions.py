"""Runs the instructions that change no value: breakpoints, vzeroall, and streaming and volatile accesses.
Also checks that a reserved frame pointer is left alone."""

import re
import unittest

from support import ALL_TARGETS, PLATFORMS, RIFFLE, TARGETS, Target, execute, link, riffle_object, run, scratch

COPIED = ["i32", "i64", "i128", "double", "<4 x i8>", "<2 x i32>", "<1 x i64>", "<3 x float>", "<8 x i16>",
          "<2 x double>", "<32 x i8>", "<8 x float>", "<12 x i32>", "<8 x i64>"]

DRIVER = """#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
extern void (*const copies[COUNT])(char *to, const char *from);
extern const int sizes[COUNT], offsets[COUNT];
void breakpoint(void);
static volatile int signals;
static void count(int number) { signals++; }
int main(void) {
    _Alignas(64) char from[128], to[128], expected[128];
    for (int i = 0; i < 128; i++) from[i] = i + 1;
    for (int i = 0; i < COUNT; i++) {
        memset(to, 0, sizeof to);
        memset(expected, 0, sizeof expected);
        memcpy(expected + offsets[i], from + offsets[i], sizes[i]);
        copies[i](to + offsets[i], from + offsets[i]);
        assert(!memcmp(to, expected, sizeof to));
    }
#ifdef __x86_64__
    signal(SIGTRAP, count);
    breakpoint();
    assert(signals == 1);
#endif
    puts("right");
}
"""


def size_of(type_: str) -> int:
    lanes, lane = re.findall(r"(?:(\d+) x )?(\w+)", type_)[0]
    return int(lanes or 1) * {"float": 4, "double": 8}.get(lane, 0) or int(lanes or 1) * int(lane[1:]) // 8


def copies() -> list[tuple[str, int, int]]:
    """The body of each function, the bytes that it copies, and how far from a multiple of 64 those are."""
    result = []
    for type_ in COPIED:
        for volatile, hint, between in (("volatile ", "", "upper"), ("", ", !nontemporal !0", "all")):
            for alignment in (64, 16, 4, 1):
                result.append((f"%x = load {volatile}{type_}, ptr %from, align {alignment}{hint}\n"
                               f"call void @llvm.x86.avx.vzero{between}()\n"
                               f"store {volatile}{type_} %x, ptr %to, align {alignment}{hint}\n",
                               size_of(type_), alignment % 64))
    return result


def module() -> str:
    bodies, sizes, offsets = zip(*copies())
    tables = {"copies": [f"ptr @copy{i}" for i in range(len(bodies))], "sizes": [f"i32 {size}" for size in sizes],
              "offsets": [f"i32 {offset}" for offset in offsets]}
    return ("".join(f"@{name} = constant [{len(items)} x {items[0][:3]}] [{', '.join(items)}]\n"
                    for name, items in tables.items())
            + "".join(f"define void @copy{i}(ptr %to, ptr %from) {{\n{body}ret void\n}}\n"
                      for i, body in enumerate(bodies))
            + "define void @breakpoint() {\ncall void @llvm.debugtrap()\nret void\n}\n!0 = !{i32 1}\n")


def uses_frame_pointer(target: Target, kind: str) -> bool:
    """In a leaf that needs every register."""
    values = [f"%v{i}" for i in range(40)]
    text = (f'define void @f(ptr %p) "frame-pointer"="{kind}" {{\n'
            + "".join(f"{value} = load volatile i32, ptr %p\n" for value in values)
            + "".join(f"store volatile i32 {value}, ptr %p\n" for value in values) + "ret void\n}\n")
    load = {"x86": r"\), %ebp", "aarch64": r"ldr\tw29", "armv7": r"ldr\t(r11|fp)", "power": r"lwz 31"}[target.arch]
    return bool(re.search(load, run(RIFFLE, *target.flags, "-verify", stdin=text)))


class Instructions(unittest.TestCase):
    def test_values_come_through_unchanged(self) -> None:
        for target in TARGETS:
            with self.subTest(target.name), scratch() as folder:
                (folder / "copies.ll").write_text(module())
                (folder / "driver.c").write_text(DRIVER)
                code = riffle_object(target, folder / "copies.ll", folder / "copies.o")
                program = link(target, [f"-DCOUNT={len(copies())}", folder / "driver.c", code], folder / "program")
                self.assertEqual(execute(target, program), "right\n")

    def test_the_registers_are_really_cleared(self) -> None:
        for name in ("vzeroall", "vzeroupper"):
            text = f"define void @f() {{\ncall void @llvm.x86.avx.{name}()\nret void\n}}\n"
            self.assertEqual(re.findall(r"vzero\w+", run(RIFFLE, *ALL_TARGETS["avx2"].flags, stdin=text)), [name])

    def test_a_reserved_frame_pointer_holds_no_value(self) -> None:
        for target in PLATFORMS:
            kinds = ("none", "reserved", "non-leaf", "non-leaf-no-reserve", "all")
            self.assertEqual([kind for kind in kinds if uses_frame_pointer(target, kind)],
                             ["none", "non-leaf-no-reserve"], target.name)


if __name__ == "__main__":
    unittest.main()
