"""Generates well-defined programs from a seed: loops, calls, exceptions, shuffles and enough live values to spill."""

import random
from collections.abc import Sequence
from typing import TypeVar

from differential.accesses import ARRAY_LENGTH, TABLE
from differential.calls import Helper
from differential.cases import Case, Value
from differential.escapes import PERSONALITY, Escapes
from differential.intrinsics import pure_operations
from differential.poison import Poison
from differential.raw import Raw
from differential.statements import GUARD
from differential.values import Operand

MAX_NESTING = 3
ATTRIBUTES = ("",) * 6 + (' "frame-pointer"="all"', ' "probe-stack"="inline-asm"', " noredzone", " sspstrong")

Item = TypeVar("Item")


class QuickRandom(random.Random):
    """The library's exactly uniform draws would take a third of the generator's time."""

    def choice(self, seq: Sequence[Item]) -> Item:  # type: ignore[override]
        return seq[int(self.random() * len(seq))]

    def randint(self, a: int, b: int) -> int:
        return a + self.getrandbits(32) % (b - a + 1)

    def randrange(self, stop: int) -> int:  # type: ignore[override]
        return self.getrandbits(32) % stop


class Generator(Raw, Escapes, Poison):
    def statements(self, count: int, depth: int) -> None:
        simple = [self.operate] * 12 + [self.mix_lanes] * 2 + [self.chain_shuffles, self.promise]
        simple += [self.access_array, self.access_table, self.access_crowded, self.call, self.output]
        simple += [self.access_record, self.revisit, self.throw]
        rare = (self.access_atomically, self.move_record, self.spoil_lanes, self.freeze, self.exceed_range)
        nested = [self.branch, self.loop, self.counted_loop, self.lifetimes] * 2
        nested += [self.tangle, self.walk, self.scope, self.perhaps, self.raw_choice, self.raw_choice]
        nested += [self.attempt, self.attempt, self.interpret]
        for _ in range(count):
            chance = self.rng.random()
            if depth < MAX_NESTING and chance < 0.09:
                self.rng.choice(nested)(depth)
            else:
                self.rng.choice(rare if chance > 0.95 else simple)()

    def end_function(self) -> str:
        """Gives its attributes."""
        self.case.lines[1:1] = self.allocas
        attributes = self.rng.choice(ATTRIBUTES) + PERSONALITY * self.has_personality
        self.allocas, self.pool, self.places, self.has_personality = [], [], [], False
        return attributes

    def add_helper(self) -> None:
        case, rng = self.case, self.rng
        helper = Helper(rng, case.fresh("@case.helper"), self.types)
        self.pool, self.is_helper = [Value(type_, case.fresh()) for type_ in helper.parameters], True
        values, self.places = list(self.pool), ["ptr %block"] if helper.block else []
        self.name, self.may_throw = helper.name, helper.may_throw
        self.begin("entry")
        if rng.random() < 0.15:
            self.places.append(self.local_place())
        self.add_variables()
        if helper.may_throw and rng.random() < 0.5:
            self.attempt(MAX_NESTING - 1)
        self.statements(rng.choice((1, 4, 12)), MAX_NESTING - 1)
        self.access_crowded()
        self.return_from(helper)
        attributes = self.end_function()
        parameters = helper.arguments("%result", values, "%block") + ["..."] * helper.is_variadic
        linkage = rng.choice(("internal ", "internal ", "", "hidden ", "weak "))
        case.helpers += [f"define {linkage}{helper.returned} {helper.name}({', '.join(parameters)})"
                         f"{attributes} {{", *case.lines, "}"]
        self.helpers.append(helper)
        case.lines, self.is_helper = [], False

    def generate(self) -> None:
        for _ in range(self.rng.choice((0, 0, 1, 2))):
            self.add_helper()
        self.case.promises = self.rng.choice(("", "noalias ")), self.rng.choice(("", "readonly "))
        self.name, self.may_throw = "@case", False
        self.begin("entry")
        self.tables = [self.case.input_address(Operand(TABLE)), self.case.output_address(TABLE)]
        self.places = [make() for make, chance in ((self.local_place, 0.5), (self.global_place, 0.25))
                       if self.rng.random() < chance]
        for type_ in self.types[:self.rng.randrange(3)]:
            name = self.case.fresh("%array")
            self.case.lines += [f"  {name} = alloca [{ARRAY_LENGTH} x {type_}]",
                                f"  store [{ARRAY_LENGTH} x {type_}] zeroinitializer, ptr {name}{GUARD}"]
            self.arrays.append((name, type_))
        self.pool = [self.case.load(Operand(self.rng.choice(self.types)))
                     for _ in range(self.rng.choice((2, 6, 24, 48)))]
        self.add_variables()
        self.statements(self.rng.choice((3, 10, 30)), 0)
        for value in self.pool[-6:] + self.rng.sample(self.pool, min(len(self.pool), self.rng.choice((2, 10, 60)))):
            self.case.store(value)
        self.case.attributes = self.end_function()


def program(seed: int, is_wide: bool = False) -> Case:
    """Half of them also use a few of the targets' intrinsics. Wide ones favour the types that AVX-512 has."""
    rng = QuickRandom(seed)
    case = Case(f"program:{seed}", is_aligned=rng.random() < 0.5, is_straight=False)
    Generator(rng, case, rng.sample(pure_operations(), rng.choice((0, 0, 2, 6))), is_wide).generate()
    if is_wide and seed % 4 == 0 and not case.helpers:
        case.attributes = ' "min-legal-vector-width"="0"' + case.attributes
    return case
