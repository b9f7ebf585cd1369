"""Functions so large that a step which is quadratic in their size would pass for a hang."""

import unittest

from support import RIFFLE, run


def call(body: str, argument: int, *flags: str) -> int:
    text = f"@cell = global i32 0\ndefine i32 @f(i32 %n) {{\n{body}\n}}"
    return int(run(RIFFLE, "run", *flags, "-", "--call", "f", str(argument), stdin=text))


class HugeFunctions(unittest.TestCase):
    def test_a_ladder_of_gotos_that_is_entered_at_both_ends(self) -> None:
        rungs = 150000
        steps = "".join(f"b{i}: br i1 %is_zero, label %b{i - 1}, label %b{i + 1}\n" for i in range(1, rungs))
        body = (f"%is_zero = icmp eq i32 %n, 0\n%is_one = icmp eq i32 %n, 1\n"
                f"br i1 %is_one, label %b1, label %b{rungs - 1}\nb0: ret i32 10\n{steps}b{rungs}: ret i32 20")
        self.assertEqual(call(body, 0), 10)

    def test_verifying_many_live_values(self) -> None:
        count = 250000
        loads = "".join(f"%x{i} = load volatile i32, ptr @cell\n" for i in range(count))
        stores = "".join(f"store volatile i32 %x{i}, ptr @cell\n" for i in range(count))
        self.assertEqual(call(f"store i32 %n, ptr @cell\n{loads}{stores}ret i32 %x0", 7, "-verify"), 7)


if __name__ == "__main__":
    unittest.main()
