"""Generates well-defined programs from a seed: loops, branches, calls, shuffles and enough live values to spill."""

import random
from collections.abc import Sequence
from functools import lru_cache

from differential.cases import Case, Value, random_constant
from differential.operations import FLOATS, I1, I32, INTEGERS, Operation, operations, shuffle
from differential.values import Operand, Type, float_bits, parse_types, splat

COMMON_TYPES = parse_types("i8 i16 i32 i64 f32 f64 v16i8 v8i16 v4i32 v2i64 v4f32 v2f64 v8i8 v4i16 v2i32 v2f32 v8i32 v32i8")
ARRAY_LENGTH = 4
MAX_NESTING = 3
# Marks a line that keeps the program defined and finite, which shrinking must leave alone.
GUARD = " ; guard"


@lru_cache(maxsize=None)
def _operations(type_: Type) -> list[Operation]:
    """Leaves out those whose result is not fixed for all the operands that a program may give them."""
    def is_usable(operation: Operation) -> bool:
        limits_floats = any(each.type.is_float and (each.within or each.is_nonzero) for each in operation.operands)
        return not limits_floats and operation.name != "fmuladd" and len(operation.operands) <= 8

    return [operation for operation in operations(type_) if is_usable(operation)]


class Generator:
    def __init__(self, rng: random.Random, case: Case, extras: Sequence[Operation]):
        self.rng, self.case, self.extras = rng, case, extras
        self.types = rng.sample(COMMON_TYPES, rng.randint(1, 3)) + rng.sample(INTEGERS + FLOATS, rng.randint(0, 1))
        self.pool: list[Value] = []
        self.block = "entry"
        self.helpers: list[tuple[str, Type, list[Type]]] = []
        self.arrays: list[tuple[str, Type]] = []
        self.is_helper = False

    def guard(self, value: Value) -> Value:
        self.case.lines[-1] += GUARD
        return value

    def pick(self, type_: Type) -> Value:
        candidates = [value for value in self.pool if value.type == type_]
        if candidates and self.rng.random() < 0.88:
            return self.rng.choice(candidates[-3:] if self.rng.random() < 0.5 else candidates)
        if self.is_helper or (candidates and self.rng.random() < 0.8):
            return random_constant(self.rng, Operand(type_), self.rng.random() < 0.6)
        return self.case.load(Operand(type_))

    def without_nans(self, value: Value) -> Value:
        """Which NaN an operation gives is not defined."""
        if not value.type.is_float:
            return value
        is_nan = self.guard(self.case.compare("uno", value, value.text))
        three = Value(value.type, splat(value.type, float_bits(3, value.type.bits)))
        return self.guard(self.case.emit(value.type, f"select {is_nan}, {three}, {value}"))

    def pick_operand(self, operand: Operand) -> Value:
        type_ = operand.type
        if not operand.within and not operand.is_nonzero:
            return self.pick(type_)
        if type_.is_float or self.rng.random() < 0.6:
            return random_constant(self.rng, operand, self.rng.random() < 0.7)
        value = self.pick(type_)
        if operand.within and operand.within[0] > 0:
            return random_constant(self.rng, operand, True)
        if operand.within and operand.within[0] == 0:
            return self.guard(self.case.binary("and", value, splat(type_, operand.within[1])))
        return self.guard(self.case.binary("or", value, splat(type_, 1)))

    def some_type(self) -> Type:
        return self.rng.choice(self.pool[-6:]).type if self.pool and self.rng.random() < 0.3 else self.rng.choice(self.types)

    def operate(self) -> None:
        available = _operations(self.some_type())
        operation = self.rng.choice(available[:9] if self.rng.random() < 0.45 else available)
        if self.extras and self.rng.random() < 0.25:
            operation = self.rng.choice(self.extras)
        values = [self.pick_operand(operand) for operand in operation.operands]
        if operation.name.startswith(("bitcast", "copysign", "fpto")) or operation in self.extras:
            values = [self.without_nans(value) if value.text[0] == "%" else value for value in values]
        result = operation.build(self.case, *values)
        if result.type.is_float and values and not values[0].type.is_float:
            result = self.without_nans(result)
        if result.type.bits <= 256 and result.type.size <= 128:
            self.pool.append(result)

    def mix_lanes(self) -> None:
        type_ = self.some_type()
        lanes, start = type_.lanes, self.rng.randrange(64)
        if not lanes:
            return
        masks = [self.rng.choices(range(2 * lanes), k=lanes), [(start % lanes + i) for i in range(lanes)],
                 [i // 2 + i % 2 * lanes + start % 2 * (lanes // 2) for i in range(lanes)], [start % lanes] * lanes,
                 [2 * i + start % 2 for i in range(lanes)], [i + lanes * self.rng.randrange(2) for i in range(lanes)],
                 [(i ^ start % 4) % lanes for i in range(lanes)]]
        self.pool.append(shuffle(self.rng.choice(masks), self.case, self.pick(type_), self.pick(type_)))

    def small_number(self, mask: int) -> Value:
        value = self.without_nans(self.pick(self.some_type()))
        if value.type.lanes:
            value = self.case.emit(value.type.lane, f"extractelement {value}, i32 {self.rng.randrange(value.type.lanes)}")
        if value.type.is_float:
            value = self.case.cast("bitcast", value, value.type.with_bits(value.type.bits))
        if value.type != I32:
            value = self.case.cast("zext" if value.type.bits < 32 else "trunc", value, I32)
        return self.guard(self.case.binary("and", value, str(mask)))

    def condition(self) -> Value:
        type_ = self.some_type()
        if type_.lanes:
            return self.case.compare("ult", self.small_number(3), "2")
        predicates = ("olt", "uge", "one", "ueq") if type_.is_float else ("slt", "ugt", "ne", "sge", "eq", "ule")
        return self.case.compare(self.rng.choice(predicates), self.pick(type_), self.pick(type_).text)

    def access_array(self) -> None:
        if not self.arrays:
            return
        name, type_ = self.rng.choice(self.arrays)
        index, address = self.small_number(ARRAY_LENGTH - 1), self.case.fresh("%p")
        self.case.lines.append(f"  {address} = getelementptr {type_}, ptr {name}, {index}")
        if self.rng.random() < 0.5:
            self.case.lines.append(f"  store {self.pick(type_)}, ptr {address}")
        else:
            self.pool.append(self.case.emit(type_, f"load {type_}, ptr {address}"))

    def call(self) -> None:
        if self.helpers:
            name, result, parameters = self.rng.choice(self.helpers)
            arguments = ", ".join(str(self.pick(type_)) for type_ in parameters)
            self.pool.append(self.case.emit(result, f"call {result} {name}({arguments})"))

    def output(self) -> None:
        if not self.is_helper:
            self.case.store(self.pick(self.some_type()))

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
        self.begin(header)
        phis, phi_line = [Value(type_, case.fresh()) for type_ in types], len(case.lines)
        self.pool += phis
        self.statements(rng.randint(1, 8), depth + 1)
        counter = phis[0]
        if shape == "irreducible":
            edges = [entry, (self.block, [counter, *map(self.pick, types[1:])])]
            case.lines.append(f"  br label %{middle}")
            self.begin(middle)
            self.pool[visible:] = [self.phi(type_, [(b, values[i]) for b, values in edges]) for i, type_ in enumerate(types)]
            counter = self.pool[visible]
            case.lines[-len(types)] += GUARD
        goes_on = self.guard(case.emit(I1, f"icmp ult {counter}, {limit.text}"))
        if shape == "middle":
            case.lines.append(f"  br {goes_on}, label %{middle}, label %{after}")
            visible = len(self.pool)
            self.begin(middle)
        self.statements(rng.randint(0, 8), depth + 1)
        back = [self.guard(case.binary("add", counter, "1")), *map(self.pick, types[1:])]
        case.lines.append(f"  br label %{header}" if shape == "middle" else f"  br {goes_on}, label %{header}, label %{after}")
        case.lines[phi_line:phi_line] = [f"  {phi.text} = phi {phi.type} [{first.text}, %{entry[0]}], [{later.text}, %{self.block}]"
                                         for phi, first, later in zip(phis, entry[1], back)]
        case.lines[phi_line] += GUARD
        if shape == "middle":
            del self.pool[visible:]
        self.begin(after)

    def statements(self, count: int, depth: int) -> None:
        simple = [self.operate] * 12 + [self.mix_lanes] * 3 + [self.access_array, self.call, self.output]
        for _ in range(count):
            if depth < MAX_NESTING and self.rng.random() < 0.09:
                self.rng.choice((self.branch, self.loop))(depth)
            else:
                self.rng.choice(simple)()

    def add_helper(self) -> None:
        case, name = self.case, self.case.fresh("@case.helper")
        parameters = [Value(self.rng.choice(self.types), case.fresh()) for _ in range(self.rng.choice((1, 2, 4, 12)))]
        self.pool, self.is_helper, result = list(parameters), True, self.rng.choice(self.types)
        self.begin("entry")
        self.statements(self.rng.choice((1, 4, 12)), MAX_NESTING - 1)
        returned = self.pick(result)
        case.helpers += [f"define internal {result} {name}({', '.join(map(str, parameters))}) {{", *case.lines,
                         f"  ret {returned}", "}"]
        self.helpers.append((name, result, [value.type for value in parameters]))
        case.lines, self.pool, self.is_helper = [], [], False

    def generate(self) -> None:
        for _ in range(self.rng.choice((0, 0, 1, 2))):
            self.add_helper()
        self.begin("entry")
        for type_ in self.types[:self.rng.randrange(3)]:
            name = self.case.fresh("%array")
            self.case.lines += [f"  {name} = alloca [{ARRAY_LENGTH} x {type_}]",
                                f"  store [{ARRAY_LENGTH} x {type_}] zeroinitializer, ptr {name}{GUARD}"]
            self.arrays.append((name, type_))
        self.pool = [self.case.load(Operand(self.rng.choice(self.types))) for _ in range(self.rng.choice((2, 6, 24, 48)))]
        self.statements(self.rng.choice((3, 10, 30)), 0)
        for value in self.pool[-6:] + self.rng.sample(self.pool, min(len(self.pool), self.rng.choice((2, 10, 60)))):
            self.case.store(value)


def program(seed: int, extras: Sequence[Operation] = ()) -> Case:
    """It may also use a few of the `extras`."""
    rng = random.Random(seed)
    case = Case(f"program:{seed}", is_aligned=rng.random() < 0.5, is_straight=False)
    Generator(rng, case, rng.sample(extras, min(len(extras), rng.choice((0, 0, 2, 6))))).generate()
    return case
