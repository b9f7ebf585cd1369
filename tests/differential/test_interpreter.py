"""The interpreter against llc's code: each intrinsic on its own architecture, and some portable operations."""

import re
import unittest
from dataclasses import replace

from differential import edges, intrinsics, operations
from differential.batch import Batch
from differential.cases import Case
from differential.harness import Failure, check, report
from differential.values import unpack
from support import ALL_TARGETS, OTHER_CPUS, Target, in_parallel

ROUNDS = 32
LLC = ["llc-22", "-O1", "--disable-symbolication"]

NOT_FOR_LLC = r"(de)?interleave[5-8]|[su]itofp\.bf16:i128"  # it cannot compile these

UNCOMPARABLE = "|".join((
    r"neon\.s(addl?|min|max)v:i32\.v\d+i(8|16)",  # what llc leaves above their narrow results depends on the use
    r"altivec\.lve[bhw]x",  # all lanes but one are undefined
    r"vcvtfp2fxs:i64\.f16",  # llc leaves the upper bits of a negative result as they come
    # llc cannot compile the rest.
    r"arm\.neon\.(v(ld|st)[234](dup)?:v2i64|v(ld|st)[234]lane:v16i8|v(ld|st)1:v1f64|vabs:v.f32)",
    r"vsx\.xvr[sd]pip",
    intrinsics.CIPHERS,
    r"itofp\.round:(v\d+f64.v\d+i32|v[24]f|v8f32.v8i32).*1$",  # no instruction has a rounding control at these types
))


def check_family(family: str, name: str) -> list[Failure]:
    target, features = (ALL_TARGETS | OTHER_CPUS)[name], intrinsics.HOMES[family][1]
    cases = [case for case in intrinsics.all_cases() if case.name.startswith(f"{family}.") and case.name[-1] in "01"
             and (family != "x86" or ".avx512." not in case.name) and not re.search(UNCOMPARABLE, case.name)]
    emulator = (target.emulator[0], "-cpu", "max") if family == "aarch64" else target.emulator
    return check(replace(target, features=features, emulator=emulator), cases, ROUNDS, LLC)


def stored_lanes(batch: Batch, target: Target) -> list[list[list[int]]]:
    return [[unpack(type_, results[start + offset:][:type_.size], target.big_endian)
             for start in range(1, len(results), case.output_bytes + 1) for offset, type_ in case.outputs]
            for case, results in zip(batch.cases, batch.exact(target))]


class Interpreter(unittest.TestCase):
    def test_intrinsics(self) -> None:
        homes = [(family, name) for family, (name, _) in intrinsics.HOMES.items()] + [("ppc", "pwr9be")]
        failures: list[Failure] = sum(in_parallel(lambda home: check_family(*home), homes), [])
        self.assertFalse(bool(failures), report(failures))

    def test_byte_order_leaves_lanes_alone(self) -> None:
        """No llc has x86's or ARM's intrinsics on big-endian POWER, where they must give the same lanes."""
        cases = [case for case in intrinsics.all_cases() if not re.search(r"\bptr\b", "".join(case.declarations))]
        batch = Batch([case for case in cases + edges.all_cases() if re.match(r"x86|aarch64|arm", case.name)], 4)
        self.assertGreater(len(batch.cases), 1000)
        little, big = (stored_lanes(batch, ALL_TARGETS[name]) for name in ("pwr9", "pwr9be"))
        self.assertEqual([case.name for case, one, other in zip(batch.cases, little, big) if one != other], [])

    def test_portable_operations(self) -> None:
        types = ("i17", "i128", "f32", "v8i16", "v5i1", "v3f64", "f16", "v4f16")
        cases: list[Case] = [case for case in operations.all_cases()
                             if case.name.split(":")[1] in types and set(case.name.split(":")[-1]) == {"v"}
                             and not re.match(NOT_FOR_LLC, case.name)]
        self.assertGreater(len(cases), 500)
        failures = check(ALL_TARGETS["aarch64"], cases, ROUNDS, LLC)
        self.assertFalse(bool(failures), report(failures))


if __name__ == "__main__":
    unittest.main()
