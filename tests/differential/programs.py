"""Generates well-defined programs from a seed: loops, branches, calls, shuffles and enough live values to spill."""

import random
from collections.abc import Sequence
from typing import TypeVar

from differential.accesses import ARRAY_LENGTH, CROWDED_BYTES, TABLE, Accesses
from differential.cases import Case, Value
from differential.intrinsics import pure_operations
from differential.operations import I1, I32
from differential.statements import GUARD, Bounded
from differential.values import Operand, Type

MAX_NESTING = 3
# Marks the first line of a loop or a choice, and is followed by the label where that ends.
UNTIL = " ; until "

Item = TypeVar("Item")


class QuickRandom(random.Random):
    """The library's exactly uniform draws would take a third of the generator's time."""

    def choice(self, seq: Sequence[Item]) -> Item:  # type: ignore[override]
        return seq[int(self.random() * len(seq))]

    def randint(self, a: int, b: int) -> int:
        return a + self.getrandbits(32) % (b - a + 1)

    def randrange(self, stop: int) -> int:  # type: ignore[override]
        return self.getrandbits(32) % stop


class Generator(Accesses):
    def counted_loop(self, depth: int) -> None:
        """Its counter has any width, start and step, and is tested before or after the step."""
        case, rng, type_ = self.case, self.rng, Type(self.rng.choice((8, 16, 32, 32, 64, 64)))
        start, step = rng.choice((0, 0, 1, -3, 20)), rng.choice((1, 1, 1, -1, 2, -2, 4))
        least, greatest = sorted((start, start + 8 * step))
        flags = rng.choice(("", " nsw", " nuw nsw" if least >= 0 and step > 0 else " nsw"))
        tests_next, rounds = rng.random() < 0.7, self.small_number(7)
        if type_ != I32:
            rounds = self.guard(case.cast("zext" if type_.bits > 32 else "trunc", rounds, type_))
        distance = self.guard(case.binary("mul", rounds, str(step)))
        limit = self.guard(case.binary("add", distance, str(start + step * tests_next)))
        if rng.random() < 0.3:
            limit = Value(type_, str(start + step * (rng.randrange(8) + tests_next)))
        header, after, types = case.fresh("loop"), case.fresh("after"), [type_, *self.carried_types()[:4]]
        entry = (self.block, [Value(type_, str(start)), *map(self.pick, types[1:])])
        case.lines.append(f"  br label %{header}{UNTIL}{after}")
        self.begin(header)
        phis, phi_line = [Value(each, case.fresh()) for each in types], len(case.lines)
        self.pool += phis
        self.counters.append((Bounded(phis[0], least, greatest), Bounded(rounds, 0, 7)))
        for _ in range(rng.randint(1, 4)):
            self.access_table()
            self.statements(rng.randrange(3), depth + 1)
        self.counters.pop()
        back = [self.guard(case.binary("add" + flags, phis[0], str(step))), *map(self.pick, types[1:])]
        order = rng.choice("su" if least >= 0 else "s") + ("lt" if step > 0 else "gt")
        goes_on = self.guard(case.compare(rng.choice(("ne", order)), back[0] if tests_next else phis[0], limit.text))
        case.lines.append(f"  br {goes_on}, label %{header}, label %{after}")
        self.close_loop(phi_line, phis, entry, back)
        self.pool += back[:rng.randrange(2)]
        self.begin(after)

    def close_loop(self, line: int, phis: list[Value], entry: tuple[str, list[Value]], back: list[Value]) -> None:
        self.case.lines[line:line] = [
            f"  {phi.text} = phi {phi.type} [{first.text}, %{entry[0]}], [{later.text}, %{self.block}]"
            for phi, first, later in zip(phis, entry[1], back)]
        self.case.lines[line] += GUARD

    def begin(self, label: str) -> None:
        self.case.lines.append(f"{label}:")
        self.block = label

    def phi(self, type_: Type, edges: Sequence[tuple[str, Value]]) -> Value:
        return self.case.emit(type_, f"phi {type_} " + ", ".join(f"[{value.text}, %{block}]" for block, value in edges))

    def carried_types(self) -> list[Type]:
        return [self.some_type() for _ in range(self.rng.choice((1, 2, 3, 5, 8, 20, 36)))]

    def branch(self, depth: int) -> None:
        """An if, an if-else or a switch."""
        types, join = self.carried_types(), self.case.fresh("join")
        arms = [self.case.fresh("arm") for _ in range(self.rng.choice((1, 1, 2, 2, 3, 6)))]
        edges = [] if len(arms) == 2 else [(self.block, [self.pick(type_) for type_ in types])]
        if len(arms) <= 2:
            weights = self.rng.choice(("", "", ', !prof !{!"branch_weights", i32 1, i32 2000}'))
            self.case.lines.append(f"  br {self.condition()}, label %{arms[0]}, label %{[*arms, join][1]}{weights}")
        else:
            table = " ".join(f"i32 {index}, label %{arm}" for index, arm in enumerate(arms))
            self.case.lines.append(f"  switch {self.small_number(7)}, label %{join} [{table}]")
        self.case.lines[-1] += UNTIL + join
        visible = len(self.pool)
        for arm in arms:
            self.begin(arm)
            self.statements(self.rng.randint(0, 5), depth + 1)
            edges.append((self.block, [self.pick(type_) for type_ in types]))
            self.case.lines.append(f"  br label %{join}")
            del self.pool[visible:]
        self.begin(join)
        self.pool += [self.phi(type_, [(block, values[i]) for block, values in edges]) for i, type_ in enumerate(types)]

    def loop(self, depth: int) -> None:
        """It is left from its end or its middle. With a second way in, into its middle, it is irreducible."""
        case, rng, types = self.case, self.rng, [I32, *self.carried_types()]
        header, middle, after = case.fresh("loop"), case.fresh("middle"), case.fresh("after")
        limit, shape = self.small_number(3), rng.choice(("end", "end", "middle", "irreducible"))
        entry, visible = (self.block, [Value(I32, "0"), *map(self.pick, types[1:])]), len(self.pool)
        case.lines.append(f"  br {self.condition()}, label %{header}, label %{middle}" if shape == "irreducible"
                          else f"  br label %{header}")
        case.lines[-1] += UNTIL + after
        self.begin(header)
        phis, phi_line = [Value(type_, case.fresh()) for type_ in types], len(case.lines)
        self.pool += phis
        self.statements(rng.randint(1, 8), depth + 1)
        counter = phis[0]
        if shape == "irreducible":
            edges = [entry, (self.block, [counter, *map(self.pick, types[1:])])]
            case.lines.append(f"  br label %{middle}")
            self.begin(middle)
            self.pool[visible:] = [self.phi(type_, [(b, values[i]) for b, values in edges])
                                   for i, type_ in enumerate(types)]
            counter = self.pool[visible]
            case.lines[-len(types)] += GUARD
        goes_on = self.guard(case.emit(I1, f"icmp ult {counter}, {limit.text}"))
        if shape == "middle":
            case.lines.append(f"  br {goes_on}, label %{middle}, label %{after}")
            visible = len(self.pool)
            self.begin(middle)
        self.statements(rng.randint(0, 8), depth + 1)
        back = [self.guard(case.binary("add", counter, "1")), *map(self.pick, types[1:])]
        case.lines.append(f"  br label %{header}" if shape == "middle"
                          else f"  br {goes_on}, label %{header}, label %{after}")
        self.close_loop(phi_line, phis, entry, back)
        if shape == "middle":
            del self.pool[visible:]
        self.begin(after)

    def statements(self, count: int, depth: int) -> None:
        simple = [self.operate] * 12 + [self.mix_lanes] * 2 + [self.chain_shuffles]
        simple += [self.access_array, self.access_table, self.access_crowded, self.call, self.output]
        for _ in range(count):
            if depth < MAX_NESTING and self.rng.random() < 0.09:
                self.rng.choice((self.branch, self.loop, self.counted_loop))(depth)
            else:
                self.rng.choice(simple)()

    def add_helper(self) -> None:
        case, name = self.case, self.case.fresh("@case.helper")
        parameters = [Value(self.rng.choice(self.types), case.fresh()) for _ in range(self.rng.choice((1, 2, 4, 12)))]
        self.pool, self.is_helper, result = list(parameters), True, self.rng.choice(self.types)
        self.begin("entry")
        self.statements(self.rng.choice((1, 4, 12)), MAX_NESTING - 1)
        if self.helpers and self.rng.random() < 0.4:
            result, returned = self.helpers[-1][1], self.call_helper(self.helpers[-1], "tail ")
        else:
            returned = self.pick(result)
        case.helpers += [f"define internal {result} {name}({', '.join(map(str, parameters))}) {{", *case.lines,
                         f"  ret {returned}", "}"]
        self.helpers.append((name, result, [value.type for value in parameters]))
        case.lines, self.pool, self.is_helper = [], [], False

    def generate(self) -> None:
        for _ in range(self.rng.choice((0, 0, 1, 2))):
            self.add_helper()
        self.begin("entry")
        self.tables = [self.case.input_address(Operand(TABLE)), self.case.output_address(TABLE)]
        if self.rng.random() < 0.5:
            self.tables.append("ptr %local")
            self.case.lines.append(f"  %local = alloca [{CROWDED_BYTES} x i8], align {self.rng.choice((1, 16, 64))}")
            self.case.call_void("llvm.memcpy.p0.p0.i32", "ptr %local", self.tables[0], f"i32 {CROWDED_BYTES}",
                                "i1 false")
            self.case.lines[-1] += GUARD
        for type_ in self.types[:self.rng.randrange(3)]:
            name = self.case.fresh("%array")
            self.case.lines += [f"  {name} = alloca [{ARRAY_LENGTH} x {type_}]",
                                f"  store [{ARRAY_LENGTH} x {type_}] zeroinitializer, ptr {name}{GUARD}"]
            self.arrays.append((name, type_))
        self.pool = [self.case.load(Operand(self.rng.choice(self.types)))
                     for _ in range(self.rng.choice((2, 6, 24, 48)))]
        self.statements(self.rng.choice((3, 10, 30)), 0)
        for value in self.pool[-6:] + self.rng.sample(self.pool, min(len(self.pool), self.rng.choice((2, 10, 60)))):
            self.case.store(value)


def program(seed: int) -> Case:
    """Half of them also use a few of the targets' intrinsics."""
    rng = QuickRandom(seed)
    case = Case(f"program:{seed}", is_aligned=rng.random() < 0.5, is_straight=False)
    Generator(rng, case, rng.sample(pure_operations(), rng.choice((0, 0, 2, 6)))).generate()
    return case
