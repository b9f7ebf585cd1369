"""The loops and choices of generated programs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from differential.accesses import CROWDED_BYTES, TABLE
from differential.calls import Calls, Edge, Record
from differential.cases import Value
from differential.operations import I1, I32
from differential.statements import GUARD, Bounded
from differential.values import Operand, Type, random_lane, splat

# Marks the first line of a loop or a choice, and is followed by the label where that ends.
UNTIL = " ; until "


class Control(Calls, ABC):
    @abstractmethod
    def statements(self, count: int, depth: int) -> None:
        """Of any kind, these among them."""

    def counted_loop(self, depth: int) -> None:
        """Its counter has any width, start and step, and is tested before or after the step. It may wrap."""
        case, rng, type_ = self.case, self.rng, Type(self.rng.choice((8, 16, 32, 32, 64, 64)))
        start, step = rng.choice((0, 0, 1, -3, 20)), rng.choice((1, 1, 1, -1, 2, -2, 4))
        least, greatest = sorted((start, start + 8 * step))
        flags = rng.choice(("", " nsw", " nuw nsw" if least >= 0 and step > 0 else " nsw"))
        tests_next, rounds, wraps = rng.random() < 0.7, self.small_number(7), type_.bits < 64 and rng.random() < 0.3
        if wraps:
            start, flags = int(splat(type_, rng.choice((0, 1 << type_.bits - 1)) - step * rng.randrange(5))), ""
        if type_ != I32:
            rounds = self.guard(case.cast("zext" if type_.bits > 32 else "trunc", rounds, type_))
        distance = self.guard(case.binary("mul", rounds, str(step)))
        limit = self.guard(case.binary("add", distance, splat(type_, start + step * tests_next)))
        if rng.random() < 0.3:
            limit = Value(type_, splat(type_, start + step * (rng.randrange(8) + tests_next)))
        header, after, types = case.fresh("loop"), case.fresh("after"), [type_, *self.carried_types()[:4]]
        entry = (self.block, [Value(type_, str(start)), *map(self.pick, types[1:])])
        case.lines.append(f"  br label %{header}{UNTIL}{after}")
        self.begin(header)
        phis, phi_line = [Value(each, case.fresh()) for each in types], len(case.lines)
        self.pool += phis
        counter = self.widened(phis[0]) if wraps else Bounded(phis[0], least, greatest)
        self.counters.append((counter, self.resized(Bounded(rounds, 0, 7), counter.value.type)))
        for _ in range(rng.randint(1, 4)):
            self.access_table()
            self.statements(rng.randrange(3), depth + 1)
        self.counters.pop()
        back = [self.guard(case.binary("add" + flags, phis[0], str(step))), *map(self.pick, types[1:])]
        order = rng.choice("su" if least >= 0 else "s") + ("lt" if step > 0 else "gt")
        predicate = "ne" if wraps else rng.choice(("ne", order))
        goes_on = self.guard(case.compare(predicate, back[0] if tests_next else phis[0], limit.text))
        case.lines.append(f"  br {goes_on}, label %{header}, label %{after}")
        self.insert_phis(phi_line, phis, [entry, (self.block, back)])
        self.pool += back[:rng.randrange(2)]
        self.begin(after)

    def widened(self, counter: Value) -> Bounded:
        """A counter that wraps, as a small index."""
        extension = self.rng.choice(("sext", "zext"))
        wide = self.guard(self.case.cast(extension, counter, Type(64)))
        self.pool.append(wide)
        if counter.type.bits > 8:
            return Bounded(self.guard(self.case.binary("and", wide, "63")), 0, 63)
        return Bounded(wide, -128, 127) if extension == "sext" else Bounded(wide, 0, 255)

    def insert_phis(self, line: int, phis: list[Value], edges: Sequence[Edge]) -> None:
        """The first may be a counter."""
        self.case.lines[line:line] = [
            f"  {phi.text} = phi {phi.type} " + ", ".join(f"[{values[i].text}, %{block}]" for block, values in edges)
            for i, phi in enumerate(phis)]
        self.case.lines[line] += GUARD

    def phis(self, types: Sequence[Type], edges: Sequence[Edge]) -> list[Value]:
        phis = [Value(type_, self.case.fresh()) for type_ in types]
        self.insert_phis(len(self.case.lines), phis, edges)
        return phis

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
        self.pool += self.phis(types, edges)

    def perhaps(self, depth: int) -> None:
        """A struct that only one way defines, and whose fields are used only if that way was taken."""
        case, record, visible = self.case, Record(self.rng, self.carried_types()[:4]), len(self.pool)
        arm, join, condition = case.fresh("arm"), case.fresh("join"), self.condition()
        case.lines.append(f"  br {condition}, label %{arm}, label %{join}")
        before = self.block
        self.begin(arm)
        self.statements(self.rng.randrange(4), depth + 1)
        packed, last = self.pack(record).split()[-1], self.block
        case.lines.append(f"  br label %{join}")
        del self.pool[visible:]
        self.begin(join)
        nothing = self.rng.choice(("undef", "poison"))
        merged = case.define("%s", record, f"phi {record} [{nothing}, %{before}], [{packed}, %{last}]")
        for field in self.unpack(record, merged):
            self.pool.append(self.guard(case.select(condition, field, self.pick(field.type))))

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
            self.pool[visible:] = self.phis(types, edges)
            counter = self.pool[visible]
        goes_on = self.guard(case.emit(I1, f"icmp ult {counter}, {limit.text}"))
        if shape == "middle":
            case.lines.append(f"  br {goes_on}, label %{middle}, label %{after}")
            visible = len(self.pool)
            self.begin(middle)
        self.statements(rng.randint(0, 8), depth + 1)
        back = [self.guard(case.binary("add", counter, "1")), *map(self.pick, types[1:])]
        case.lines.append(f"  br label %{header}" if shape == "middle"
                          else f"  br {goes_on}, label %{header}, label %{after}")
        self.insert_phis(phi_line, phis, [entry, (self.block, back)])
        if shape == "middle":
            del self.pool[visible:]
        self.begin(after)

    def tangle(self, depth: int) -> None:
        """Blocks that jump to one another at random. The jumps back use up a counter."""
        case, rng, types, visible = self.case, self.rng, [I32, *self.carried_types()[:8]], len(self.pool)
        labels = [case.fresh("knot") for _ in range(rng.randint(3, 6))]
        edges: list[list[Edge]] = [[] for _ in labels]
        places: list[tuple[int, list[Value]]] = []
        fuel = self.small_number(3)
        for index, label in enumerate(labels):
            values = [fuel, *map(self.pick, types[1:])]
            targets = [index, *rng.choices(range(index, len(labels)), k=rng.choice((0, 1, 1, 5)))]
            if index and rng.random() < 0.6:
                values[0] = self.guard(case.binary("add", fuel, "-1"))
                goes_back = self.guard(case.compare("sgt", fuel, "0"))
                if rng.random() < 0.5:
                    goes_back = self.guard(case.binary("and", goes_back, self.comparison().text))
                targets = [rng.randrange(index), index]
                case.lines.append(f"  br {goes_back}, label %{labels[targets[0]]}, label %{label}")
            else:
                rng.shuffle(targets)
                self.jump_to_any([labels[target] for target in targets])
            case.lines[-1] += "" if index else UNTIL + labels[-1]
            for target in targets:
                edges[target].append((self.block, values))
            self.begin(label)
            self.pool[visible:] = [Value(type_, case.fresh()) for type_ in types]
            places.append((len(case.lines), self.pool[visible:]))
            fuel = self.pool[visible]
            self.statements(rng.randrange(3) if label != labels[-1] else 0, depth + 1)
        for (line, phis), incoming in zip(places[::-1], edges[::-1]):
            self.insert_phis(line, phis, incoming)

    def jump_to_any(self, labels: Sequence[str]) -> None:
        """A switch is on a number of any width, and its cases are dense, spread out, or where that number wraps."""
        case, rng = self.case, self.rng
        if len(labels) <= 2:
            condition = f"{self.condition()}, " if len(labels) == 2 else ""
            case.lines.append(f"  br {condition}" + ", ".join(f"label %{label}" for label in labels))
            return
        type_ = Type(rng.choice((8, 13, 16, 32, 64)))
        first, step = random_lane(rng, Operand(type_)) - rng.randrange(8), rng.choice((1, 1, 1, 2, 7, 31))
        number = self.resized(Bounded(self.small_number(7), 0, 7), type_).value
        number = case.binary("add", case.binary("mul", number, str(step)), splat(type_, first))
        table = " ".join(f"{type_} {splat(type_, first + step * index)}, label %{label}"
                         for index, label in zip(rng.sample(range(8), 8), labels[1:]))
        case.lines.append(f"  switch {number}, label %{labels[0]} [{table}]")

    def walk(self, depth: int) -> None:
        """A pointer steps through a table to a limit, unless the loop is left early."""
        case, rng, type_, stores = self.case, self.rng, self.some_type(), self.rng.random() < 0.4
        if not self.tables or type_.bits % 8 or type_.size > 64:
            return
        stride = rng.choice((type_.size, type_.size, -type_.size, 1, 24))
        first = case.offset(self.tables[stores], "i8", f"i32 {rng.randrange(32) + TABLE.size // 2 * (stride < 0)}")
        rounds = self.guard(case.binary("add", self.small_number(7), "1"))
        limit = case.offset(first, "i8", self.guard(case.binary("mul", rounds, str(stride))))
        header, latch, after, name = case.fresh("loop"), case.fresh("latch"), case.fresh("after"), case.fresh("%p")
        types = self.carried_types()[:3]
        entry = (self.block, list(map(self.pick, types)))
        case.lines.append(f"  br label %{header}{UNTIL}{after}")
        self.begin(header)
        phis, phi_line = [Value(each, case.fresh()) for each in types], len(case.lines)
        self.pool += phis
        self.transfer(type_, f"ptr {name}", stores)
        self.statements(rng.randrange(3), depth + 1)
        addresses = [case.emit(I32, f"ptrtoint {each} to i32") for each in (f"ptr {name}", first)]
        case.lines[-2:] = [line + GUARD for line in case.lines[-2:]]
        self.pool.append(case.binary("sub", addresses[0], addresses[1].text))
        early, visible = (self.block, list(map(self.pick, types))), len(self.pool)
        self.jump_to_any(rng.sample((latch, after), 2))
        self.begin(latch)
        self.statements(rng.randrange(3), depth + 1)
        back, later = list(map(self.pick, types)), case.offset(f"ptr {name}", "i8", f"i32 {stride}").split()[1]
        predicate = rng.choice(("ne", "ugt" if stride > 0 else "ult"))
        goes_on = self.guard(case.emit(I1, f"icmp {predicate} {limit}, {later}"))
        case.lines.append(f"  br {goes_on}, label %{header}, label %{after}")
        self.insert_phis(phi_line, phis, [entry, (self.block, back)])
        case.lines.insert(phi_line, f"  {name} = phi ptr [{first.split()[1]}, %{entry[0]}], [{later}, %{self.block}]")
        edges = [early, (self.block, back)]
        self.begin(after)
        self.pool[visible:] = self.phis(types, edges)

    def scope(self, depth: int) -> None:
        """Of an array whose length is variable."""
        case, size = self.case, self.guard(self.case.binary("add", self.small_number(63), str(CROWDED_BYTES)))
        saved = case.define("%p", "ptr", case.call_text("ptr", "llvm.stacksave.p0", ()))
        array = case.define("%p", "ptr", f"alloca i8, {size}, align {self.rng.choice((1, 8, 16, 64))}")
        self.places.append(self.filled(array))
        for _ in range(2):
            self.statements(self.rng.randrange(3), depth + 1)
            self.access_crowded()
        self.places.pop()
        if self.rng.random() < 0.8:
            case.call_void("llvm.stackrestore.p0", saved)

    def lifetimes(self, depth: int) -> None:
        """Of a few locals, which may be nested, overlap, follow one another, or be first used well after they start."""
        case, rng = self.case, self.rng
        sizes = [CROWDED_BYTES + rng.choice((0, 0, 16, 300)) for _ in range(rng.randint(2, 4))]
        unborn = [self.slot(f"[{size} x i8]", f", align {rng.choice((1, 8, 16, 64))}") for size in sizes]
        started: list[str] = []
        in_use: list[str] = []
        while unborn or started or in_use:
            stage = rng.choice([each for each in (unborn, started, in_use, in_use) if each])
            local = stage.pop(rng.randrange(len(stage)))
            if stage is unborn:
                self.mark_lifetime("start", local)
                started.append(local)
            elif stage is started:
                self.places.append(self.filled(local))
                in_use.append(local)
                self.statements(rng.randrange(3), depth + 1)
            else:
                for offset in rng.sample(range(0, CROWDED_BYTES, 8), 2):
                    self.transfer(Type(64), case.offset(local, "i8", f"i32 {offset}"), False)
                self.places.remove(local)
                if rng.random() < 0.9:
                    self.mark_lifetime("end", local)
                unborn += [local] * (rng.random() < 0.15)
            self.access_crowded()

    def mark_lifetime(self, edge: str, local: str) -> None:
        self.case.call_void(f"llvm.lifetime.{edge}.p0", local)
        self.case.lines[-1] += GUARD
