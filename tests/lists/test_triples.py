"""A triple is refused, or gets the stack guard, thread-locals, constructors, convention and ELF header of llc's."""

import re
import unittest
from pathlib import Path

from support import PLATFORMS, RIFFLE, attempt, execute, in_parallel, link, run, scratch

SOURCE = """
@t = external thread_local global i32
@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @k, ptr null}]
declare void @g(ptr)
define void @k() sspreq uwtable {
    %p = call ptr @llvm.threadlocal.address(ptr @t)
    call void @g(ptr %p)
    ret void
}"""

ACCEPTED = [
    "x86_64", "x86_64-unknown-unknown", "x86_64-redhat-linux", "x86_64-alpine-linux-musl", "amd64-pc-freebsd14.1",
    "x86_64-unknown-netbsd", "x86_64-unknown-dragonfly", "x86_64-unknown-none-elf", "x86_64-unknown-hurd-gnu",
    "x86_64-linux-android30", "x86_64-unknown-linux-none", "aarch64-none-elf", "aarch64-unknown-freebsd",
    "aarch64-unknown-netbsd", "arm64-linux-musl", "armv7-linux-musleabihf", "armv8a-unknown-linux-gnueabihf",
    "thumbv8.2a-unknown-linux-gnueabihf", "armv7a-none-eabihf", "armv7-unknown-freebsd-gnueabihf",
    "armv7-linux-gnueabihft64", "powerpc64le", "powerpc64le-unknown-freebsd", "powerpc64le-linux-musl",
    "powerpc64-unknown-unknown", "ppc64-linux"]

REFUSED = [
    ("x86_64-unknown-openbsd7.5", "OpenBSD"), ("x86_64-pc-solaris", "Solaris"), ("x86_64-fuchsia", "Fuchsia"),
    ("x86_64-scei-ps4", "PlayStation"), ("x86_64-linux-android", "emulates thread-locals"),
    ("x86_64-linux-android28", "emulates thread-locals"), ("x86_64-linux-ohos", "emulates thread-locals"),
    ("x86_64-unknown-linux-code16", "'code16'"), ("aarch64-linux-pauthtest", "'pauthtest'"),
    ("aarch64-unknown-linux-ohos", "x18"), ("armv7", "soft-float"), ("armv7-linux-gnu", "soft-float"),
    ("armv7-unknown-freebsd", "soft-float"), ("armv7-linux-gnueabit64", "soft-float"),
    ("armv8a-linux-gnueabi", "soft-float"), ("armv7-unknown-netbsd-eabihf", "unwind tables"),
    ("armv6-linux-gnueabihf", "architecture"), ("thumbv7em-none-eabihf", "architecture"),
    ("powerpc64-unknown-freebsd", "ELFv2")]


def traits(compiler: str | Path, triple: str) -> set[str]:
    with scratch() as folder:
        run(compiler, f"-mtriple={triple}", "-relocation-model=pic", "-filetype=obj", "-o", folder / "x.o",
            stdin=SOURCE)
        text = run("llvm-readelf-22", "-h", "-S", "-s", "-A", folder / "x.o")
    return set(re.findall(r"OS/ABI:.*|__stack_\w+|__guard_local|__emutls\w+|__tls_get_addr| \.ctors"
                          r"| \.init_array| \.opd| \.ARM\.exidx|ABI_VFP_args", text))


class Triples(unittest.TestCase):
    def test_accepted_ones_agree_with_llc(self) -> None:
        pairs = in_parallel(lambda triple: (traits(RIFFLE, triple), traits("llc-22", triple)), ACCEPTED)
        for triple, (ours, theirs) in zip(ACCEPTED, pairs):
            with self.subTest(triple):
                self.assertGreater(len(ours), 2)
                self.assertEqual(ours, theirs)

    def test_refusals_in_a_flag_and_in_the_file(self) -> None:
        for triple, cause in REFUSED:
            for flags, header in [([f"-mtriple={triple}"], ""), (list[str](), f'target triple = "{triple}"')]:
                with self.subTest((triple, header)):
                    result = attempt(RIFFLE, *flags, stdin=header + SOURCE)
                    self.assertEqual(result.returncode, 1)
                    self.assertIn(cause, result.stderr.splitlines()[0])

    def test_march_makes_another_architecture_hard_float(self) -> None:
        self.assertIn("\t.eabi_attribute 28, 1", run(RIFFLE, "-march=arm", "-mtriple=x86_64-linux-gnu", stdin=SOURCE))
        self.assertIn("soft-float", attempt(RIFFLE, "-march=arm", "-mtriple=armv7-linux-gnu", stdin=SOURCE).stderr)

    def test_a_global_guard_catches_an_overflow(self) -> None:
        smash = """
            declare ptr @memset(ptr, i32, i64)
            define void @fill(i64 %n) sspreq {
                %p = alloca [16 x i8]
                call ptr @memset(ptr %p, i32 1, i64 %n)
                ret void
            }"""
        main = """
            #include <stdio.h>
            #include <stdlib.h>
            long __stack_chk_guard = 0x1234;
            void __stack_chk_fail(void) { puts("caught"); exit(0); }
            void fill(long);
            int main(void) { fill(16); puts("fits"); fill(40); return 1; }"""
        for target in PLATFORMS:
            if target.arch not in ("x86", "power"):
                continue
            with self.subTest(target.name), scratch() as folder:
                (folder / "main.c").write_text(main)
                run(RIFFLE, f"-mtriple={target.triple.split('-')[0]}-none-elf", "-verify", "-filetype=obj", "-o",
                    folder / "x.o", stdin=smash)
                program = link(target, [folder / "main.c", folder / "x.o"], folder / "x", "-pie")
                self.assertEqual(execute(target, program), "fits\ncaught\n")


if __name__ == "__main__":
    unittest.main()
