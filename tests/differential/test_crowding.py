"""Functions so large that the allocator gives up exact liveness, or passes most of a loop's values on the stack."""

import unittest

from differential.cases import Case, Value
from differential.harness import Failure, check, report
from differential.values import Operand, Type, parse_types
from support import PLATFORMS, in_parallel


def many_values_and_blocks(count: int) -> Case:
    case, type_ = Case("many values and blocks", is_straight=False), Type(32)
    case.helpers.append("define i32 @case.negate(i32 %x) {\n  %y = sub i32 0, %x\n  ret i32 %y\n}")
    case.lines += ["  br label %join0", "join0:"]
    values = [case.load(Operand(type_))]
    for index in range(count):
        values.append(case.binary("mul", values[-1], str(2 * index + 3)))
    total = values[0]
    for index, value in enumerate(values):
        is_odd = case.cast("trunc", case.binary("lshr", value, "9"), Type(1))
        case.lines += [f"  br {is_odd}, label %arm{index}, label %join{index + 1}", f"arm{index}:"]
        changed = case.binary("add", case.emit(type_, f"call i32 @case.negate({total})"), value.text)
        case.lines += [f"  br label %join{index + 1}", f"join{index + 1}:"]
        total = case.emit(type_, f"phi i32 [{total.text}, %join{index}], [{changed.text}, %arm{index}]")
    case.store(total)
    return case


def rotating_loop(type_: Type, count: int, distance: int) -> Case:
    case = Case(f"rotating {count} of {type_} by {distance}", is_straight=False)
    case.lines.append("entry:")
    first = [case.load(Operand(type_)) for _ in range(count)]
    phis = [Value(type_, case.fresh()) for _ in first]
    case.lines += ["  br label %loop", "loop:", "  %round = phi i32 [0, %entry], [%next, %loop]"]
    case.lines += [f"  {phi.text} = phi {type_} [{value.text}, %entry], [{later.text}, %loop]"
                   for phi, value, later in zip(phis, first, phis[distance:] + phis[:distance])]
    case.lines += ["  %next = add i32 %round, 1", "  %again = icmp ult i32 %round, 5",
                   "  br i1 %again, label %loop, label %done", "done:"]
    for phi in phis:
        case.store(phi)
    return case


def loop_with_side_entry(ways: str) -> Case:
    """A value is spilled for a loop's call, and the loop is also entered through a block that it does not hold."""
    case = Case(f"side entry by {ways}", is_straight=False)
    case.lines.append("entry:")
    value, bits = case.load(Operand(Type(32, 4))), case.load(Operand(Type(32)))
    first, second = (case.compare("eq", case.binary("and", bits, mask), "0") for mask in "12")
    case.lines += [f"  br {first}, label %fork, label %done", "fork:",
                   f"  br {second}, " + ", ".join(f"label %{label}" for label in ways.split()),
                   "side:", "  %before = phi i32 [0, %fork], [%next, %loop]"]
    case.store(bits)
    case.lines += ["  br label %loop", "loop:", "  %round = phi i32 [0, %fork], [%before, %side], [%next, %latch]"]
    case.store(value)
    case.lines += ["  %next = add i32 %round, 1", "  %leaves = icmp eq i32 %round, 1",
                   "  br i1 %leaves, label %side, label %middle", "middle:", "  %calls = icmp eq i32 %round, 2",
                   "  br i1 %calls, label %call, label %latch", "call:"]
    case.clobber_registers()
    case.lines += ["  br label %latch", "latch:", "  %again = icmp ult i32 %round, 3",
                   "  br i1 %again, label %loop, label %done", "done:"]
    case.store(value)
    return case


class Crowding(unittest.TestCase):
    def test_crowded_functions(self) -> None:
        cases = [rotating_loop(type_, count, distance) for type_ in parse_types("i32 f64 v2i32 v4i32 v8i32")
                 for count in (12, 70) for distance in (1, count // 2)]
        cases.append(many_values_and_blocks(4000))
        failures: list[Failure] = sum(in_parallel(lambda target: check(target, cases, 2), PLATFORMS), [])
        self.assertFalse(bool(failures), report(failures)[:4000])

    def test_spills_reach_every_way_into_a_loop(self) -> None:
        cases = [loop_with_side_entry(ways) for ways in ("side loop", "loop side")]
        failures: list[Failure] = sum(in_parallel(lambda target: check(target, cases, 16), PLATFORMS), [])
        self.assertFalse(bool(failures), report(failures))


if __name__ == "__main__":
    unittest.main()
