"""Work on a splat takes the room of one lane, however long its vector is."""

import resource
import unittest

from support import RIFFLE, attempt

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


if __name__ == "__main__":
    unittest.main()
