"""Cases that hunts have found, on every target."""

import unittest

from differential.cases import Case, Value
from differential.harness import Failure, check, report
from differential.values import Operand, Type, parse_types, splat
from support import TARGETS, in_parallel

FLOATS, DOUBLE = Type(32, 4, True), Type(64, 0, True)


def bounds_of_denormals() -> Case:
    """vcmpbfp takes them for zero."""
    case = Case("bounds of denormals")
    denormals = case.cast("bitcast", case.load(Operand(Type(32, 4), (1, 99))), FLOATS)
    for operands in ((denormals, Value(FLOATS, "zeroinitializer")), (Value(FLOATS, splat(FLOATS, 50)), denormals)):
        case.store(case.call(Type(32, 4), "llvm.ppc.altivec.vcmpbfp", *operands))
    return case


def greater_of_zeros() -> Case:
    """POWER9 has one instruction for it, which QEMU runs wrongly."""
    case = Case("greater of zeros")
    zero = case.cast("bitcast", case.binary("shl", case.load(Operand(Type(64))), "63"), DOUBLE)
    other = case.emit(DOUBLE, f"fneg {zero}")
    for predicate in ("ogt", "uge", "olt", "ule"):
        case.store(case.emit(DOUBLE, f"select {case.compare(predicate, zero, other.text)}, {zero}, {other}"))
    return case


def rotated_into() -> Case:
    """POWER9 has one instruction for it, which QEMU runs wrongly on some hosts."""
    case, type_ = Case("rotated into"), Type(64, 2)
    case.store(case.call(type_, "llvm.ppc.altivec.vrldmi", *(case.load(Operand(type_)) for _ in range(3))))
    return case


def partly_flushed() -> Case:
    """On ARMv7 the compare takes a denormal for zero, and the remainder does not."""
    case, zeros = Case("partly flushed", is_straight=False), Value(FLOATS, "zeroinitializer")
    denormals = case.cast("bitcast", case.load(Operand(Type(32, 4), (0, 1))), FLOATS)
    chosen = case.emit(FLOATS, f"select {case.compare('oeq', denormals, zeros.text)}, {denormals}, {zeros}")
    case.store(case.binary("frem", zeros, chosen.text))
    return case


def shifted_too_far(type_: Type) -> Case:
    """The poison must compile, for a program may freeze it or never use it."""
    case = Case(f"{type_} shifted too far")
    value, zero = case.load(Operand(type_)), case.load(Operand(type_, (0, 0)))
    for name in ("shl", "lshr", "ashr"):
        for count in (type_.bits, 100, -2):
            frozen = case.emit(type_, f"freeze {case.binary(name, value, splat(type_, count))}")
            case.store(case.binary("and", frozen, zero.text))
    return case


class Faults(unittest.TestCase):
    def test_they_stay_mended(self) -> None:
        cases = [bounds_of_denormals(), greater_of_zeros(), rotated_into(), partly_flushed()]
        cases += map(shifted_too_far, parse_types("i8 i32 i64 v16i8 v4i32"))
        failures: list[Failure] = sum(in_parallel(lambda target: check(target, cases, 16), TARGETS), [])
        self.assertFalse(bool(failures), report(failures))


if __name__ == "__main__":
    unittest.main()
