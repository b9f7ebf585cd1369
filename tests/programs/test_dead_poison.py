"""An operation with a constant that makes it poison, or undefined, still compiles: the program may never reach it."""

import unittest

from support import RIFFLE, TARGETS, attempt

TYPES = [(lanes, bits) for lanes in (0, 2, 8) for bits in (8, 16, 24, 32, 64)] + [(0, 128), (0, 200), (16, 8)]


def functions() -> list[str]:
    bodies = []
    for lanes, bits in TYPES:
        kind = f"<{lanes} x i{bits}>" if lanes else f"i{bits}"
        steps = [(op, count) for op in ("shl", "lshr", "ashr") for count in (bits, bits + 1, 127, -1, -128)]
        for op, number in steps + [(op, 0) for op in ("sdiv", "udiv", "srem", "urem")]:
            constant = f"splat (i{bits} {number})" if lanes else number
            start = f"%x = load {kind}, ptr %p\n%y = {op} {kind} %x, {constant}\n"
            bodies += [f"{start}store {kind} %y, ptr %q\n",
                       f"{start}%z = add {kind} %y, %x\nstore {kind} %z, ptr %q\n"]
        for number in (lanes, 1000, -1) if lanes else ():
            # The reader would see through a plain constant.
            start = f"%x = load {kind}, ptr %p\n%i = add i32 {number}, 0\n"
            bodies += [f"{start}%y = extractelement {kind} %x, i32 %i\nstore i{bits} %y, ptr %q\n",
                       f"{start}%y = insertelement {kind} %x, i{bits} 1, i32 %i\nstore {kind} %y, ptr %q\n"]
    return [f"define void @f{i}(ptr %p, ptr %q) {{\n{body}ret void\n}}\n" for i, body in enumerate(bodies)]


class DeadPoison(unittest.TestCase):
    def test_constants_out_of_range(self) -> None:
        text = "".join(functions())
        for target in TARGETS:
            with self.subTest(target.name):
                result = attempt(RIFFLE, *target.flags, "-verify", stdin=text)
                self.assertEqual(result.stderr, "")
                self.assertEqual(result.stdout.count("%function"), len(functions()))


if __name__ == "__main__":
    unittest.main()
