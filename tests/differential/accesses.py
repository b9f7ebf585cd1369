"""The statements of generated programs that touch memory."""

from differential.cases import Value
from differential.operations import I32
from differential.statements import Statements
from differential.values import Type

ARRAY_LENGTH = 4
TABLE = Type(8, 1024)
CROWDED_BYTES = 96  # accesses at fixed places keep to so few that they often overlap


class Accesses(Statements):
    def access_array(self) -> None:
        if not self.arrays:
            return
        name, type_ = self.rng.choice(self.arrays)
        address = self.case.offset(f"ptr {name}", type_, self.small_number(ARRAY_LENGTH - 1))
        if self.rng.random() < 0.5:
            self.case.lines.append(f"  store {self.pick(type_)}, {address}")
        else:
            self.pool.append(self.case.emit(type_, f"load {type_}, {address}"))

    def scaled_counter(self, to: Type) -> tuple[Value, int, int]:
        value, least, greatest = self.rng.choice(self.counters)
        factor, addend = self.rng.choice((1, 1, 1, 2, 3, -1, 4)), self.rng.choice((0, 0, 1, -2, 5))
        ends = sorted(end * factor + addend for end in (least, greatest))

        def extended(narrow: Value, lowest: int) -> Value:
            extension = self.rng.choice(("sext", "zext", "zext nneg")) if lowest >= 0 else "sext"
            return narrow if narrow.type == to else self.guard(
                self.case.cast(extension if narrow.type.bits < to.bits else "trunc", narrow, to))

        if value.type.bits < 16 or self.rng.random() < 0.5:
            value = extended(value, least)
        for operation, constant in (("mul", factor), ("add", addend)):
            value = self.guard(self.case.binary(operation + self.rng.choice(("", " nsw")), value, str(constant)))
        return extended(value, ends[0]), ends[0], ends[1]

    def access_table(self) -> None:
        """At an address that is linear in the counters."""
        type_ = self.some_type()
        if not self.counters or not self.tables or type_.bits % 8:
            return
        terms = [(self.scaled_counter(Type(self.rng.choice((32, 64, 64)))), self.rng.choice((1, 2, 4, 8, 12, 16)))
                 for _ in range(self.rng.choice((1, 1, 2)))]
        least, greatest = (sum((low, high)[end] * stride for (_, low, high), stride in terms) for end in (0, 1))
        if greatest - least + type_.size > TABLE.size:
            return
        stores = self.rng.random() < 0.4
        address = self.tables[1] if stores else self.rng.choice(self.tables[:2])
        steps = [(f"[{stride} x i8]", str(index)) for (index, _, _), stride in terms]
        offset = min(self.rng.randrange(40) - least, TABLE.size - type_.size - greatest)
        steps.insert(self.rng.randrange(3), ("i8", f"i32 {offset}"))
        for element, step in steps:
            address = self.case.offset(address, element, step)
        self.transfer(type_, address, stores)

    def transfer(self, type_: Type, address: str, stores: bool) -> None:
        """A load or a store, perhaps masked, of memory that is also seen as other types."""
        case = self.case
        if type_.lanes and type_.bits in (8, 16, 32, 64) and self.rng.random() < 0.1:
            mask, data = self.pick(type_.with_bits(1)), self.without_nans(self.pick(type_))
            if stores:
                case.call_void(f"llvm.masked.store.{type_.suffix}.p0", data, address, "i32 1", mask)
            else:
                loaded = case.call(type_, f"llvm.masked.load.{type_.suffix}.p0", address, "i32 1", mask, data)
                self.pool.append(self.without_nans(loaded))
        elif stores:
            case.lines.append(f"  store {self.without_nans(self.pick(type_))}, {address}, align 1")
        else:
            self.pool.append(self.without_nans(case.emit(type_, f"load {type_}, {address}, align 1")))

    def crowded_address(self, size: int, stores: bool) -> str:
        rng, table = self.rng, self.rng.choice(self.tables[stores:])
        spare = CROWDED_BYTES - size
        if spare > 7 and rng.random() < 0.2:
            table, spare = self.case.offset(table, "i8", self.small_number(7)), spare - 7
        return self.case.offset(table, "i8", f"{I32} {rng.randint(0, min(spare, 40)) & -rng.choice((1, 4, 16, 16))}")

    def access_crowded(self) -> None:
        """A few in a row, of several types, so that their order matters."""
        for _ in range(self.rng.randint(1, 3) if self.tables else 0):
            type_, stores = self.some_type(), self.rng.random() < 0.5
            if self.rng.random() < 0.15:
                self.move_block()
            elif type_.bits % 8 == 0 and type_.size <= CROWDED_BYTES:
                self.transfer(type_, self.crowded_address(type_.size, stores), stores)

    def move_block(self) -> None:
        size = self.rng.choice((self.rng.randint(1, 70), 8, 16, 32))
        to, fills = self.crowded_address(size, True), self.rng.random() < 0.3
        source = self.pick(Type(8)) if fills else self.crowded_address(size, False)
        self.case.call_void(f"llvm.{'memset' if fills else 'memmove.p0'}.p0.i32", to, source, f"i32 {size}", "i1 false")
