"""riffle shuffle: its diagrams, its messages, and its C, which is compiled and run."""

import os
import pty
import random
import re
import subprocess
import unittest

from support import ALL_TARGETS, OTHER_CPUS, RIFFLE, TARGETS, Target, attempt, execute, in_parallel, link, run, scratch

TYPES = ["v16i8", "v8i16", "v4i32", "v2i64", "v4f32", "v2f64", "v8i8", "v4i16", "v2f32",
         "v32i8", "v16i16", "v8i32", "v8f32", "v4i64", "v4f64"]
WIDE_TYPES = ["v64i8", "v32i16", "v16i32", "v16f32", "v8i64", "v8f64"]


def shape_of(vector: str) -> tuple[int, int]:
    """The number of lanes, and the bytes in each."""
    lanes, bits = map(int, re.findall(r"\d+", vector))
    return lanes, bits // 8


def some_mask(rng: random.Random, lanes: int) -> list[str]:
    """Random, or regular enough for a special instruction."""
    step, first = rng.choice([0, 1, 1, 2, -1]), rng.randrange(2 * lanes)
    mask = rng.choice([[rng.randrange(2 * lanes) for _ in range(lanes)],
                       [rng.randrange(lanes) for _ in range(lanes)],
                       [(first + i * step) % (2 * lanes) for i in range(lanes)],
                       [i ^ first for i in range(lanes)],
                       [i + lanes * rng.randrange(2) for i in range(lanes)],
                       [first % 2 * lanes // 2 + i // 2 + i % 2 * lanes for i in range(lanes)]])
    special = rng.choice([0, 0, 0.3])
    return [rng.choice("zu") if rng.random() < special else str(index) for index in mask]


def c_case(target: Target, number: int, vector: str, mask: list[str]) -> str:
    """The emitted function, and one that prints what it makes of the bytes 1, 2, 3 and so on."""
    lanes, size = shape_of(vector)
    code = run(RIFFLE, "shuffle", vector, ",".join(mask), *target.flags, "--emit=c")
    found = re.search(r"shuffle\((?:const )?(.*?) a(\[2\])?,", code)
    assert found, code
    call = "shuffle(a, b, r)" if found[2] else "r[0] = shuffle(a[0], b[0])"
    return (f"{code}static void case{number}(void) {{ {found[1]} a[2] = {{0}}, b[2] = {{0}}, r[2];\n"
            f"memcpy(a, input, {lanes * size}); memcpy(b, input + {lanes * size}, {lanes * size});\n"
            f"{call}; show(r, {lanes * size}); }}\n").replace(" shuffle(", f" shuffle{number}(").replace(
                "\nshuffle(", f"\nshuffle{number}(")


def check_c(target: Target) -> list[str]:
    rng = random.Random(target.name)
    types = TYPES + (WIDE_TYPES * 3 if target.has_avx512 else [])
    cases = [(vector, some_mask(rng, shape_of(vector)[0])) for vector in types * int(os.environ.get("ROUNDS", "5"))]
    source = ("#include <stdio.h>\n#include <string.h>\nunsigned char input[128];\n"
              "static __attribute__((noinline)) void show(const void *bytes, int size) {\n"
              'for (int i = 0; i < size; i++) printf("%d ", ((const unsigned char *)bytes)[i]); puts(""); }\n'
              + "".join(c_case(target, number, *case) for number, case in enumerate(cases))
              + "int main(void) { for (int i = 0; i < 128; i++) input[i] = i + 1;\n"
              + "".join(f"case{number}();" for number in range(len(cases))) + "}\n")
    with scratch() as folder:
        (folder / "cases.c").write_text(source)
        run("clang-22", *target.clang_flags, "-Wall", "-Werror", "-Wno-missing-braces", "-c", folder / "cases.c",
            "-o", folder / "cases.o")
        lines = execute(target, link(target, [folder / "cases.o"], folder / "cases")).splitlines()
    wrong = []
    for (vector, mask), line in zip(cases, lines, strict=True):
        size = shape_of(vector)[1]
        for place, byte in enumerate(map(int, line.split())):
            index = mask[place // size]
            if index != "u" and byte != (0 if index == "z" else int(index) * size + place % size + 1):
                wrong.append(f"{target.name} {vector} {','.join(mask)}")
                break
    return wrong


class ShuffleCommand(unittest.TestCase):
    def test_c_gives_the_mask(self) -> None:
        others = [OTHER_CPUS[name] for name in ("avx", "avx512", "icelake") if ALL_TARGETS["avx2"] in TARGETS]
        self.assertEqual(sum(in_parallel(check_c, TARGETS + others), []), [])

    def test_every_target_is_shown(self) -> None:
        output = run(RIFFLE, "shuffle", "v4i32", "0,4,1,5")
        machines = len(ALL_TARGETS) + 2  # and two kinds of AVX-512
        self.assertEqual(len(re.findall(r"^\S.*: 1 instruction$", output, re.MULTILINE)), machines)
        self.assertEqual(len(re.findall(r"t0 +\[  0  4  1  5 \]", output)), machines)
        self.assertNotIn("\033", output)

    def test_512_bits_are_shown_where_they_fit(self) -> None:
        output = run(RIFFLE, "shuffle", "v8i64", "3,4,5,6,7,8,9,10")
        self.assertEqual(re.findall(r"^\S.*", output, re.MULTILINE),
                         ["AVX-512: 1 instruction", "Ice Lake: 1 instruction"])
        self.assertIn("_mm512_alignr_epi32(b, a, 6)", output)

    def test_a_cpu_names_its_architecture(self) -> None:
        output = run(RIFFLE, "shuffle", "v4i32", "1, z, 3, z", "-mcpu=neoverse-n1")
        self.assertRegex(output, r"^neoverse-n1: 1 instruction\n(.*\n){2}  t0 +\[  1  z  3  z \]  vshrq_n_u64")
        self.assertIn("ushr", output)

    def test_a_terminal_gets_colour(self) -> None:
        reader, writer = pty.openpty()
        subprocess.run([RIFFLE, "shuffle", "v2i64", "1,2", "-mcpu=x86-64"], stdout=writer, env={"TERM": "xterm"},
                       check=True, timeout=60)
        self.assertIn(b"\033[36m  1", os.read(reader, 4096))
        os.close(reader)
        os.close(writer)

    def test_mistakes_say_what_was_expected(self) -> None:
        for arguments, message in [(["v4i32", "0,1,2"], "expected 4 indices for v4i32, separated by commas, but got 3"),
                                   (["v4i32", "0,1,2,8"], "expected an index from 0 to 7, z for zero or u for"),
                                   (["v4i32", "0,1,,3"], "expected an index from 0 to 7"),
                                   (["v4i32", "0,1,2x,3"], "but got '2x'"),
                                   (["v3i32", "0,1,2"], "expected a vector of 64, 128, 256 or 512 bits"),
                                   (["v8i64", "0,1,2,3,4,5,6,9", "-mcpu=haswell"], "needs a CPU with AVX-512"),
                                   (["v32i16", ",".join("1" * 32), "-mcpu=knl"], "needs AVX512BW"),
                                   (["int4", "0,1,2,3"], "expected a type such as v8i32"),
                                   (["v4i32"], "expected a type and a mask"),
                                   (["v4i32", "0,1,2,3", "--emit=rust"], "diagram")]:
            with self.subTest(arguments):
                result = attempt(RIFFLE, "shuffle", *arguments)
                self.assertEqual((result.returncode, result.stdout), (1, ""))
                self.assertIn(message, result.stderr)


if __name__ == "__main__":
    unittest.main()
