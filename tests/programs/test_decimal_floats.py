"""A decimal float is the nearest double, whether the reader computes it or leaves that to the C library."""

import random
import struct
import unittest

from support import RIFFLE, run


def compiled(values: list[str]) -> str:
    members = ", ".join(f"double {value}" for value in values)
    return run(RIFFLE, "-mtriple=x86_64-linux-gnu", "-o", "-",
               stdin=f"@table = global [{len(values)} x double] [{members}]\n")


class DecimalFloats(unittest.TestCase):
    def test_each_equals_its_bits(self) -> None:
        choice = random.Random(1)
        decimals = ["0.000000e+00", "-0.000000e+00", "9.999999e+28", "1.000000e+100", "1.0000001e+00", "1.5e-3", "2."]
        decimals += [f"{choice.uniform(-9.9, 9.9):.6f}e{power:+03}" for power in range(-30, 40) for _ in range(40)]
        bits = ["0x" + struct.pack(">d", float(decimal)).hex() for decimal in decimals]
        self.assertTrue(compiled(decimals) == compiled(bits))


if __name__ == "__main__":
    unittest.main()
