"""Long functions of long vectors and wide integers compile, and those far too long are refused in little memory."""

import resource
import unittest

from support import RIFFLE, attempt, run

DIVISIONS = 1000
MOST_KILOBYTES = 256 * 1024
LONGEST = "<4096 x i64>"


class LongVectors(unittest.TestCase):
    def test_divisions_by_splats_reach_the_growth_limit_in_little_memory(self) -> None:
        for op in ("sdiv", "udiv", "srem", "urem"):
            with self.subTest(op):
                steps = [f"%x{i + 1} = {op} {LONGEST} %x{i}, splat (i64 {2 * i + 3})" for i in range(DIVISIONS)]
                lines = ["define void @f(ptr %p) {", f"%x0 = load {LONGEST}, ptr %p", *steps,
                         f"store {LONGEST} %x{DIVISIONS}, ptr %p", "ret void", "}"]
                result = attempt(RIFFLE, "-mtriple=x86_64-linux-gnu", "-filetype=null", stdin="\n".join(lines))
                self.assertIn("expand past the limit", result.stderr)
                self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, MOST_KILOBYTES)

    def test_many_operations_that_each_expand_far(self) -> None:
        for triple, op, type_, count, mnemonic in (("x86_64-linux-gnu", "add", "<1024 x i32>", 500, "paddd"),
                                                   ("armv7-linux-gnueabihf", "mul", "i256", 1600, "umull")):
            steps = [f"%x{i + 1} = {op} {type_} %x{i}, %x0" for i in range(count)]
            lines = ["define void @f(ptr %p) {", f"%x0 = load {type_}, ptr %p", *steps,
                     f"store {type_} %x{count}, ptr %p", "ret void", "}"]
            assembly = run(RIFFLE, f"-mtriple={triple}", "-o", "-", stdin="\n".join(lines))
            self.assertGreater(assembly.count(mnemonic), 16 * count)


if __name__ == "__main__":
    unittest.main()
