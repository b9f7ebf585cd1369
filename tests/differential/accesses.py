"""The statements of generated programs that touch memory."""

import operator

from differential.cases import Value
from differential.operations import I1, I32
from differential.statements import GUARD, Bounded, Statements
from differential.values import Type, splat

ARRAY_LENGTH = 4
TABLE = Type(8, 1024)
CROWDED_BYTES = 96  # accesses at fixed places keep to so few that they often overlap
ARITHMETIC = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "shl": operator.lshift}
BLOCK = f"[{CROWDED_BYTES} x i8]"
FAR_OFFSETS = (0, 0, 0, 200, 1000, 4050, 32720, 65500, 140000)  # near where instructions' offsets end
UPDATES = "xchg add sub and or xor nand min max umin umax uinc_wrap udec_wrap usub_cond usub_sat".split()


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

    def bounded(self, operation: str, left: Bounded, right: Bounded) -> Bounded:
        """With some of the flags that are true of it. A result that may wrap gives `left` instead."""
        ends: list[int] = [ARITHMETIC[operation](one, other) for one in left[1:] for other in right[1:]]
        if max(-min(ends), *ends) >= 1 << left.value.type.bits - 1:
            return left
        is_natural = min(left.least, right.least, *ends) >= 0
        flags = self.rng.choice(("", " nsw", " nsw", " nuw", " nuw nsw") if is_natural else ("", " nsw"))
        value = self.guard(self.case.binary(operation + flags, left.value, right.value.text))
        return Bounded(value, min(ends), max(ends))

    def resized(self, number: Bounded, to: Type) -> Bounded:
        if number.value.type == to:
            return number
        narrows = number.value.type.bits > to.bits
        signed, natural = (("trunc", "trunc nsw"), ("trunc nuw",)) if narrows else (("sext",), ("zext", "zext nneg"))
        cast = self.rng.choice(signed + natural if number.least >= 0 else signed)
        return number._replace(value=self.guard(self.case.cast(cast, number.value, to)))

    def wrapped(self, number: Bounded, invariant: Bounded) -> Bounded:
        """Plus the invariant, by way of sums that wrap for some values and not for others."""
        case, type_ = self.case, number.value.type
        far = self.rng.choice(((1 << type_.bits - 1) - self.rng.randint(1, 6), -self.rng.randint(1, 6)))
        beyond = self.guard(case.binary("add", number.value, str(far)))
        if type_.bits < 64:
            self.pool.append(case.cast(self.rng.choice(("sext", "zext")), beyond, Type(64)))
        back = self.guard(case.binary("sub", invariant.value, str(far)))
        return Bounded(self.guard(case.binary("add", beyond, back.text)), number.least + invariant.least,
                       number.greatest + invariant.greatest)

    def scaled_counter(self, to: Type) -> Bounded:
        """Linear in a loop's counter, with constant and invariant terms and factors."""
        rng, (number, invariant) = self.rng, self.rng.choice(self.counters)
        if rng.random() < 0.4:
            type_ = rng.choice((to, I32))
            number, invariant = self.resized(number, type_), self.resized(invariant, type_)
        if rng.random() < 0.15:
            number = self.wrapped(number, invariant)
        for operation in rng.choices(("add", "add", "sub", "mul", "mul", "shl"), k=rng.randrange(4)):
            constant = rng.choice((1, 2) if operation == "shl" else (1, 2, 3, -1, 4, -2, 5))
            other = Bounded(Value(number.value.type, str(constant)), constant, constant)
            if operation != "shl" and rng.random() < 0.4:
                other = self.bounded("add", invariant, other) if rng.random() < 0.4 else invariant
            number = self.bounded(operation, number, other)
        return self.resized(number, to)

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
        address = self.tables[1] if stores else self.rng.choice(self.tables)
        steps = [(f"[{stride} x i8]", str(index)) for (index, _, _), stride in terms]
        offset = min(self.rng.randrange(40) - least, TABLE.size - type_.size - greatest)
        steps.insert(self.rng.randrange(3), ("i8", f"i32 {offset}"))
        for element, step in steps:
            address = self.case.offset(address, element, step)
        self.transfer(type_, address, stores)

    def transfer(self, type_: Type, address: str, stores: bool) -> None:
        """A load or a store, perhaps masked, of memory that is also seen as other types."""
        case, volatile = self.case, " volatile" * (self.rng.random() < 0.1)
        if type_.lanes and type_.bits in (8, 16, 32, 64) and self.rng.random() < 0.1:
            mask, data = self.pick(type_.with_bits(1)), self.without_nans(self.pick(type_))
            if stores:
                case.call_void(f"llvm.masked.store.{type_.suffix}.p0", data, address, "i32 1", mask)
            else:
                loaded = case.call(type_, f"llvm.masked.load.{type_.suffix}.p0", address, "i32 1", mask, data)
                self.pool.append(self.without_nans(loaded))
        elif stores:
            case.lines.append(f"  store{volatile} {self.without_nans(self.pick(type_))}, {address}, align 1")
        else:
            self.pool.append(self.without_nans(case.emit(type_, f"load{volatile} {type_}, {address}, align 1")))

    def crowded_address(self, size: int, stores: bool) -> str:
        rng, choices, spare = self.rng, self.tables[stores:] + self.places, CROWDED_BYTES - size
        table = rng.choice(choices)
        if rng.random() < 0.06:
            table = self.case.define("%p", "ptr", f"select {self.comparison()}, {table}, {rng.choice(choices)}")
        if spare > 7 and rng.random() < 0.2:
            table, spare = self.case.offset(table, "i8", self.small_number(7)), spare - 7
        return self.case.offset(table, "i8", f"{I32} {rng.randint(0, min(spare, 40)) & -rng.choice((1, 4, 16, 16))}")

    def access_crowded(self) -> None:
        """A few in a row, of several types, so that their order matters."""
        for _ in range(self.rng.randint(1, 3) if self.tables or self.places else 0):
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

    def filled(self, address: str) -> str:
        if self.tables:
            self.case.call_void("llvm.memcpy.p0.p0.i32", address, self.tables[0], f"i32 {CROWDED_BYTES}", "i1 false")
        else:
            self.case.call_void("llvm.memset.p0.i32", address, self.pick(Type(8)), f"i32 {CROWDED_BYTES}", "i1 false")
        self.case.lines[-1] += GUARD
        return address

    def local_place(self) -> str:
        """Perhaps at the end of a big frame."""
        offset = self.rng.choice(FAR_OFFSETS) if self.rng.random() < 0.4 else 0
        address = self.slot(f"[{offset + CROWDED_BYTES} x i8]", f", align {self.rng.choice((1, 8, 16, 16, 64))}")
        return self.filled(self.case.offset(address, "i8", f"i32 {offset}") if offset else address)

    def global_place(self) -> str:
        rng, name = self.rng, self.case.fresh("@case.data")
        kind = rng.choice(("", "internal ", "dso_local ", "hidden ", "weak ")) + rng.choice(("", "", "thread_local "))
        offset = rng.choice(FAR_OFFSETS[:6] if "thread" in kind else FAR_OFFSETS[:7]) + rng.choice((0, 0, 1, 2, 4))
        self.case.helpers.append(f"{name} = {kind}global [{offset + CROWDED_BYTES} x i8] zeroinitializer, "
                                 f"align {rng.choice((1, 2, 4, 16))}")
        return self.filled(f"ptr getelementptr (i8, ptr {name}, i32 {offset})")

    def access_atomically(self) -> None:
        """A few accesses of several widths to one word, some of them plain."""
        case, rng, word = self.case, self.rng, self.slot("i64", ", align 8")
        case.lines.append(f"  store {self.pick(Type(64))}, {word}, align 8{GUARD}")
        for _ in range(rng.randint(1, 2)):
            type_ = Type(rng.choice((8, 16, 32, 64)))
            address, value = case.offset(word, type_, f"i32 {rng.randrange(8 // type_.size)}"), self.pick(type_)
            ending, kind = f"{rng.choice(('monotonic', 'seq_cst'))}, align {type_.size}", rng.randrange(5)
            if kind == 0:
                case.lines.append(f"  store atomic {value}, {address} {ending}")
            elif kind == 1:
                old = case.emit(type_, f"load atomic {type_}, {address} {ending}")
                expected = case.binary("xor", old, case.binary("and", self.pick(type_), splat(type_, 1)).text)
                pair = case.define("%s", f"{{{type_}, i1}}", f"cmpxchg {address}, {expected}, {value} acq_rel {ending}")
                self.pool += [case.emit(each, f"extractvalue {pair}, {i}") for i, each in enumerate((type_, I1))]
            else:
                self.pool.append(case.emit(type_, f"atomicrmw {rng.choice(UPDATES)} {address}, {value} {ending}"))
        self.pool.append(case.emit(Type(64), f"load i64, {word}, align 8"))
