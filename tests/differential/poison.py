"""The statements of generated programs that come near to poison: it is avoided, frozen, or made and never used."""

from differential.cases import Value, random_constant
from differential.operations import shuffle
from differential.statements import Statements
from differential.values import Operand, Type, splat

PROMISES = """add nsw, add nuw, sub nsw, sub nuw, mul nsw, mul nuw, shl nsw, shl nuw, lshr exact, ashr exact,
    udiv exact, sdiv exact, or disjoint, trunc nsw, trunc nuw, zext nneg, uitofp nneg, icmp samesign""".split(",")
SHIFTS = ("shl", "lshr", "ashr")
ORDERS = ("slt", "sge", "ult", "ugt")


class Poison(Statements):
    def integer_type(self) -> Type:
        type_ = self.some_type()
        return type_.with_bits(type_.bits if type_.bits > 2 else 8)

    def mended(self, name: str, flag: str, left: Value, right: Value) -> Value:
        """A left operand for which the flag is true, and the same one if it was true already."""
        case, type_, is_signed = self.case, left.type, flag == "nsw"
        if name in ("add", "sub", "mul"):
            function = f"llvm.{'us'[is_signed]}{name}.with.overflow.{type_.suffix}"
            pair = f"{{{type_}, {type_.with_bits(1)}}}"
            both = case.define("%s", pair, case.call_text(pair, function, (left, right)))
            wraps = case.emit(type_.with_bits(1), f"extractvalue {both}, 1")
            return case.select(wraps, right if name == "sub" else Value(type_, "zeroinitializer"), left)
        if name in SHIFTS:
            back = "shl" if name != "shl" else "ashr" if is_signed else "lshr"
            return case.binary(back, case.binary(name, left, right.text), right.text)
        if name.endswith("div"):
            return case.binary("sub", left, case.binary(name[0] + "rem", left, right.text).text)
        if name == "trunc":
            narrow = case.cast("trunc", left, type_.with_bits(type_.bits // 2))
            return case.cast("sext" if is_signed else "zext", narrow, type_)
        if name == "or":
            return case.binary("and", left, case.binary("xor", right, splat(type_, -1)).text)
        signs = case.binary("xor", left, right.text) if name == "icmp" else left
        return case.binary("xor", left, case.binary("and", signs, splat(type_, 1 << type_.bits - 1)).text)

    def promised(self, name: str, flag: str, left: Value, right: Value) -> Value:
        type_ = left.type
        if name == "icmp":
            return self.case.compare(f"{flag} {self.rng.choice(ORDERS)}", left, right.text)
        casts = {"trunc": type_.with_bits(type_.bits // 2), "zext": type_.with_bits(max(64, type_.bits + 8)),
                 "uitofp": Type(64, type_.lanes, True)}
        if name in casts:
            return self.case.cast(f"{name} {flag}", left, casts[name])
        return self.case.binary(f"{name} {flag}", left, right.text)

    def used(self, value: Value) -> Value:
        """By an operation whose rewriting may rely on a flag, and whose lanes are apart."""
        case, rng, type_ = self.case, self.rng, value.type
        if type_.is_float or rng.random() < 0.25:
            return value
        other, kind = random_constant(rng, Operand(type_), True), rng.randrange(4)
        if kind == 0:
            return case.compare(rng.choice(("eq", *ORDERS)), value, rng.choice((other.text, "zeroinitializer")))
        if kind == 1 and type_.bits < 64:
            return case.cast(rng.choice(("sext", "zext")), value, type_.with_bits(rng.choice((2 * type_.bits, 64))))
        if kind == 2:
            return case.binary(rng.choice(SHIFTS), value, splat(type_, rng.randrange(type_.bits)))
        return case.binary(rng.choice(("add", "sub", "mul", "and", "xor")), value, other.text)

    def keep(self, value: Value) -> None:
        if value.type.bits <= 256 and value.type.size <= 128:
            self.pool.append(value)

    def keep_where(self, is_defined: Value, value: Value) -> None:
        if self.rng.random() < 0.3:
            value = self.case.emit(value.type, f"freeze {value}")
        other = Value(value.type, "zeroinitializer") if self.rng.random() < 0.5 else self.pick(value.type)
        self.keep(self.guard(self.case.select(is_defined, value, other)))

    def promise(self) -> None:
        """The flag is true, or else the result is dropped where it is not, and its twin without the flag is kept."""
        rng, type_, (name, flag) = self.rng, self.integer_type(), self.rng.choice(PROMISES).split()
        limits = (0, type_.bits - 1) if name in SHIFTS else (1, (1 << type_.bits - 1) - 1) if "div" in name else None
        left, right = self.pick(type_), self.pick_operand(Operand(type_, limits))
        if name in SHIFTS and type_.bits & type_.bits - 1 or rng.random() < 0.4:
            right = random_constant(rng, Operand(type_, limits), True)
        with self.guarding():
            mended = self.mended(name, flag, left, right)
            if rng.random() < 0.5:
                self.keep(self.used(self.promised(name, flag, mended, right)))
                return
            results = {each: self.used(self.promised(name, each, left, right)) for each in rng.sample((flag, ""), 2)}
            self.keep(results[""])
            self.keep_where(self.case.compare("eq", mended, left.text), results[flag])

    def exceed_range(self) -> None:
        """A shift or a choice of lane, whose result is dropped where it goes too far."""
        case, type_ = self.case, self.integer_type()
        value = self.pick(type_)
        if type_.lanes and self.rng.random() < 0.5:
            index, lane = self.small_number(self.rng.choice((7, 31, -1))), self.pick(type_.lane)
            with self.guarding():
                result = (case.emit(type_.lane, f"extractelement {value}, {index}") if self.rng.random() < 0.5
                          else case.emit(type_, f"insertelement {value}, {lane}, {index}"))
                self.keep_where(case.compare("ult", index, str(type_.lanes)), result)
            return
        count = case.binary("and", self.pick(type_), splat(type_, self.rng.choice((2 * type_.bits - 1, -1))))
        with self.guarding():
            result = self.used(case.binary(self.rng.choice(SHIFTS), value, count.text))
            self.keep_where(case.compare("ult", count, splat(type_, type_.bits)), result)

    def with_holes(self, value: Value, kept: list[int]) -> Value:
        """The other lanes are poison or undefined."""
        lanes, nothing = value.type.lanes, self.rng.choice(("poison", "undef"))
        if value.text[0] == "<":
            texts = value.text[1:-1].split(", ")
            holed = [text if lane in kept else f"{value.type.lane} {nothing}" for lane, text in enumerate(texts)]
            return Value(value.type, f"<{', '.join(holed)}>")
        mask = [lane if lane in kept else self.rng.choice(("poison", lanes + lane)) for lane in range(lanes)]
        return shuffle(mask, self.case, value, Value(value.type, nothing))

    def spoil_lanes(self) -> None:
        """Works on vectors with holes, and then takes only the other lanes."""
        case, rng, type_ = self.case, self.rng, self.integer_type()
        if type_.lanes < 2:
            return
        name = rng.choice(("add", "sub", "mul", "and", "or", "xor", "icmp", "select", *SHIFTS))
        operand = Operand(type_, (0, type_.bits - 1) if name in SHIFTS else None)
        values = [self.pick(type_), random_constant(rng, operand, rng.random() < 0.7)]
        if name not in SHIFTS and rng.random() < 0.4:
            values[1] = self.pick(type_)
        kept = rng.sample(range(type_.lanes), rng.randint(1, type_.lanes - 1))
        with self.guarding():
            left, right = (self.with_holes(value, kept) if rng.random() < 0.7 else value for value in values)
            if name in ("icmp", "select"):
                result = case.compare(rng.choice(ORDERS), left, right.text)
                result = case.select(result, left, right) if name == "select" else result
            else:
                result = case.binary(name, left, right.text)
            result = self.used(case.emit(result.type, f"freeze {result}") if rng.random() < 0.4 else result)
            mask = [lane if lane in kept else rng.choice(kept) for lane in range(type_.lanes)]
            self.keep(shuffle(mask, case, result, Value(result.type, "poison")))

    def freeze(self) -> None:
        """A frozen value is added to another and, out of the compiler's sight and a call later, taken off again."""
        case, rng, type_ = self.case, self.rng, self.integer_type()
        value, other, address = self.pick(type_), self.pick(type_), self.slot(type_)
        with self.guarding():
            if type_.lanes > 1 and rng.random() < 0.8:
                value = self.with_holes(value, rng.sample(range(type_.lanes), rng.randint(1, type_.lanes - 1)))
            elif rng.random() < 0.5:
                value = Value(type_, rng.choice(("poison", "undef")))
            else:
                value = case.binary(rng.choice((*SHIFTS, "add nsw", "mul nuw")), value, other.text)
            frozen = case.emit(type_, f"freeze {value}")
            case.lines.append(f"  store volatile {case.binary('add', frozen, other.text)}, {address}")
        self.operate()
        if rng.random() < 0.5:
            case.clobber_registers()
        with self.guarding():
            self.pool.append(case.binary("sub", case.emit(type_, f"load volatile {type_}, {address}"), frozen.text))
