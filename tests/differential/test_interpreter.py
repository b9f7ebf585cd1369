"""The interpreter against llc's code: each intrinsic on its own architecture, and some portable operations."""

import re
import unittest
from dataclasses import replace

from differential import intrinsics, operations
from differential.cases import Case
from differential.harness import Failure, check, report
from support import ALL_TARGETS, in_parallel

ROUNDS = 32
LLC = ["llc-22", "-O1", "--disable-symbolication"]

UNCOMPARABLE = "|".join((
    r"neon\.s(addl?|min|max)v:i32\.v\d+i(8|16)",  # what llc leaves above their narrow results depends on the use
    r"altivec\.lve[bhw]x",  # all lanes but one are undefined
    r"altivec\.v(maddfp|nmsubfp|cmp(eq|gt|ge|b)fp|rfi[mp])",  # these flush denormals, and riffle's do not
    # llc cannot compile the rest.
    r"arm\.neon\.(v(ld|st)[234](dup)?:v2i64|v(ld|st)[234]lane:v16i8|v(ld|st)1:v1f64|vabs:v.f32)",
    r"vsx\.xvr[sd]pip|pclmulqdq\.256",
))


def check_family(family: str) -> list[Failure]:
    name, features = intrinsics.HOMES[family]
    target = ALL_TARGETS[name]
    cases = [case for case in intrinsics.all_cases() if case.name.startswith(f"{family}.") and case.name[-1] in "01"
             and not re.search(UNCOMPARABLE, case.name)]
    emulator = (target.emulator[0], "-cpu", "max") if family == "aarch64" else target.emulator
    return check(replace(target, features=features, emulator=emulator), cases, ROUNDS, LLC)


class Interpreter(unittest.TestCase):
    def test_intrinsics(self) -> None:
        failures: list[Failure] = sum(in_parallel(check_family, intrinsics.HOMES), [])
        self.assertFalse(bool(failures), report(failures))

    def test_portable_operations(self) -> None:
        types = ("i17", "i128", "f32", "v8i16", "v5i1", "v3f64")
        cases: list[Case] = [case for case in operations.all_cases()
                             if case.name.split(":")[1] in types and set(case.name.split(":")[-1]) == {"v"}]
        self.assertGreater(len(cases), 500)
        failures = check(ALL_TARGETS["aarch64"], cases, ROUNDS, LLC)
        self.assertFalse(bool(failures), report(failures))


if __name__ == "__main__":
    unittest.main()
