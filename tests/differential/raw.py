"""What a front end writes before any optimizer: variables and records in slots, repeated loads, and empty blocks."""

from abc import ABC

from differential.accesses import CROWDED_BYTES
from differential.cases import Value
from differential.control import UNTIL, Control
from differential.operations import I1
from differential.statements import GUARD
from differential.values import Type, parse_types

FIELD_TYPES = parse_types("i8 i16 i32 i32 i64 f32 f64 v4i32 v2f32 v8f32 v8i8 i24 i128")

Field = tuple[int, Type]  # its offset


class Raw(Control, ABC):
    records: list[tuple[str, int, list[Field]]]  # the address, size and fields of each
    spots: list[tuple[str, Field]]  # in memory that is written too

    def add_variables(self) -> None:
        """In the entry block, once there are tables and places."""
        rng, self.records, self.spots = self.rng, [], []
        types = [each for each in self.types + rng.sample(FIELD_TYPES, 3) if each.bits % 8 == 0 and each.size <= 32]
        for _ in range(rng.choice((0, 1, 2, 4))):
            fields, size = [], 0
            for type_ in rng.choices(types, k=rng.choice((1, 2, 3, 6))):
                size += rng.choice((0, 0, 0, -size % 8, 3))
                fields.append((size, type_))
                size += type_.size
            record = self.slot(f"[{size} x i8]", f", align {rng.choice((1, 8, 16))}")
            self.records.append((record, size, fields))
            if self.tables and rng.random() < 0.6:
                self.case.call_void("llvm.memcpy.p0.p0.i32", record, self.tables[0], f"i32 {size}", "i1 false")
            else:
                self.case.call_void("llvm.memset.p0.i32", record, self.pick(Type(8)), f"i32 {size}", "i1 false")
            self.case.lines[-1] += GUARD
        bases = self.tables[1:] + self.places
        self.spots = [(rng.choice(bases), (rng.choice((0, 4, 8, 9, 32)), rng.choice(types))) for _ in bases * 2]

    def indirectly(self, address: str, may_escape: bool) -> str:
        """The same address, perhaps by way of a variable or of integers."""
        case, chance = self.case, self.rng.random()
        with self.guarding():
            if chance < 0.15:
                holder, volatile = self.slot("ptr"), " volatile" * (may_escape and chance < 0.04)
                case.lines.append(f"  store{volatile} {address}, {holder}")
                return case.define("%p", "ptr", f"load ptr, {holder}")
            if chance < 0.22 and may_escape:
                origin, goal = (case.emit(Type(64), f"ptrtoint {each} to i64")
                                for each in (self.rng.choice(self.spots)[0], address))
                total = case.binary("add", origin, case.binary("sub", goal, origin.text).text)
                return case.define("%p", "ptr", f"inttoptr {total} to ptr")
        return address

    def at(self, address: str, offset: int) -> str:
        first = self.rng.choice((0, 0, self.rng.randint(0, offset)))
        for step in (first, offset - first):
            address = self.case.offset(address, "i8", f"i32 {step}") if step else address
        return address

    def load_or_store(self, type_: Type, address: str, stores: bool) -> None:
        if stores:
            self.case.lines.append(f"  store {self.without_nans(self.pick(type_))}, {address}, align 1")
            return
        self.pool.append(self.without_nans(self.case.emit(type_, f"load {type_}, {address}, align 1")))
        if not self.is_helper and self.rng.random() < 0.5:
            self.case.store(self.pool[-1])

    def access_record(self) -> None:
        """Mostly by its own fields."""
        rng = self.rng
        for record, size, fields in rng.choices(self.records, k=rng.randint(1, 3)) if self.records else ():
            (offset, type_), chance, record = rng.choice(fields), rng.random(), self.indirectly(record, False)
            if chance < 0.2:
                self.move_bytes(record, size, rng.choice((0, 0, offset, rng.randrange(size))))
                continue
            if chance < 0.4:
                type_ = rng.choice([each for each in FIELD_TYPES if each.size <= size])
                offset = min(rng.choice((offset, offset + 4, rng.randrange(size))), size - type_.size)
            if chance > 0.95:
                with self.guarding():
                    self.case.lines.append(f"  store {self.comparison()}, {self.at(record, offset)}")
                    self.pool.append(self.case.emit(I1, f"load i1, {self.at(record, offset)}"))
                    self.case.lines.append(f"  store {self.pick(Type(8))}, {self.at(record, offset)}")
            self.load_or_store(type_, self.at(record, offset), rng.random() < 0.5)

    def move_bytes(self, record: str, size: int, offset: int) -> None:
        rng = self.rng
        others = [each[:2] for each in self.records] + [(each, CROWDED_BYTES) for each in self.tables[1:]]
        other, other_size = rng.choice(others)
        start = rng.choice((0, 0, rng.randrange(other_size)))
        most = min(size - offset, other_size - start)
        ends, length = [self.at(record, offset), self.at(other, start)], rng.choice((most, rng.randint(1, most)))
        if rng.random() < 0.25:
            self.case.call_void("llvm.memset.p0.i32", ends[0], self.pick(Type(8)), f"i32 {length}", "i1 false")
        else:
            self.case.call_void("llvm.memmove.p0.p0.i32", *rng.sample(ends, 2), f"i32 {length}", "i1 false")

    def revisit(self) -> None:
        """A few addresses come up again and again."""
        for base, (offset, type_) in self.rng.choices(self.spots, k=self.rng.randint(1, 5)) if self.spots else ():
            address = self.indirectly(base, True)
            if self.rng.random() < 0.15:
                address = self.case.offset(address, "i8", self.small_number(7))
            if self.rng.random() < 0.2:
                type_ = type_.with_bits(type_.bits)
            self.load_or_store(type_, self.at(address, offset), self.rng.random() < 0.35)

    def hop(self, to: str) -> None:
        """By way of empty blocks."""
        for _ in range(self.rng.choice((0, 0, 1, 2))):
            label = self.case.fresh("hop")
            self.case.lines.append(f"  br label %{label}")
            self.begin(label)
        self.case.lines.append(f"  br label %{to}")

    def short_circuit(self) -> Value:
        """`a && b` or `a || b`."""
        case, visible, is_or = self.case, len(self.pool), self.rng.random() < 0.5
        first, before, labels = self.comparison(), self.block, [case.fresh("right"), case.fresh("join")]
        case.lines.append(f"  br {first}, label %{labels[is_or]}, label %{labels[not is_or]}")
        self.begin(labels[0])
        self.rng.choice((self.revisit, self.access_record))()
        second = self.short_circuit() if self.rng.random() < 0.3 else self.comparison()
        self.hop(labels[1])
        edges = [(before, [Value(I1, str(is_or).lower())]), (self.block, [second])]
        del self.pool[visible:]
        self.begin(labels[1])
        return self.phis([I1], edges)[0]

    def raw_choice(self, depth: int) -> None:
        """Its arms pass nothing but through memory, and may be empty."""
        case, rng = self.case, self.rng
        condition = self.short_circuit() if rng.random() < 0.6 else self.comparison()
        arms, join, visible = [case.fresh("arm"), case.fresh("arm")], case.fresh("join"), len(self.pool)
        case.lines.append(f"  br {condition}, label %{arms[0]}, label %{arms[1]}{UNTIL}{join}")
        for arm in arms:
            self.begin(arm)
            for _ in range(rng.choice((0, 0, 1, 2))):
                if rng.random() < 0.3:
                    self.statements(1, depth + 1)
                else:
                    rng.choice((self.revisit, self.access_record))()
            if rng.random() < 0.3 and depth < 3:
                self.raw_choice(depth + 1)
            self.hop(join)
            del self.pool[visible:]
        self.begin(join)
