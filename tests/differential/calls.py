"""The calls of generated programs, and the structs that they return."""

import random
from collections.abc import Sequence

from differential.accesses import BLOCK, CROWDED_BYTES, Accesses
from differential.cases import Case, Value
from differential.operations import Operation
from differential.statements import COMMON_TYPES, GUARD
from differential.values import Type, parse_types

VARIADIC_TYPES = parse_types("i32 i64 f64 v4i32")
SMALL_TYPES = [type_ for type_ in COMMON_TYPES if type_.size <= 16]

Edge = tuple[str, list[Value]]  # the block that it leaves, and the values for the phis


class Record:
    """A struct, whose later fields may be in a struct or an array of their own."""

    def __init__(self, rng: random.Random, types: Sequence[Type]):
        outer = rng.randint(0, len(types))
        fields, inner = list(map(str, types[:outer])), types[outer:]
        if inner:
            fields.append(f"[{len(inner)} x {inner[0]}]" if len(set(inner)) == 1
                          else f"{{{', '.join(map(str, inner))}}}")
        self.types, self.text = types, f"{{{', '.join(fields)}}}"
        self.paths = [(index,) if index < outer else (outer, index - outer) for index in range(len(types))]

    def __str__(self) -> str:
        return self.text


def _extension(rng: random.Random, type_: Type) -> str:
    return rng.choice(("", "signext ", "zeroext ")) if type_.bits <= 32 and type_ == Type(type_.bits) else ""


class Helper:
    """The signature of a function that a program calls."""

    def __init__(self, rng: random.Random, name: str, types: Sequence[Type]):
        self.name, self._wants_more, self.may_throw = name, rng.random() < 0.3, rng.random() < 0.3
        self.parameters = rng.choices(types, k=rng.choice((1, 2, 4, 12, 20)))
        self.extensions = [_extension(rng, type_) for type_ in self.parameters]
        self.block = rng.choice(("", "", "ptr", f"ptr byval({BLOCK}) align {rng.choice((1, 4, 8, 16))}"))
        self.block_position = rng.randint(0, len(self.parameters))
        self.result: Type | Record = rng.choice(types)
        self.returned = _extension(rng, self.result) + str(self.result)
        if rng.random() < 0.35:
            self.result = Record(rng, rng.choices(types, k=rng.choice((1, 2, 3, 5, 10))))
            self.returned = rng.choice((str(self.result), str(self.result), "void"))

    @property
    def is_variadic(self) -> bool:
        """Only if its result fits in the registers of every target."""
        return self._wants_more and (self.returned == "void" or self.result in SMALL_TYPES)

    def arguments(self, result: str, values: Sequence[Value], block: str) -> list[str]:
        """`result` and `block` are addresses without their type, for a helper that takes them."""
        texts = [f"{value.type} {extension}{value.text}" for value, extension in zip(values, self.extensions)]
        if self.block:
            texts.insert(self.block_position, f"{self.block} {block}")
        return [f"ptr sret({self.result}) {result}"] * (self.returned == "void") + texts

    @property
    def call_type(self) -> str:
        if not self.is_variadic:
            return self.returned
        types = list(map(str, self.parameters))
        types[self.block_position:self.block_position] = ["ptr"] * bool(self.block)
        return f"{self.returned} ({', '.join(['ptr'] * (self.returned == 'void') + types)}, ...)"


class Calls(Accesses):
    def __init__(self, rng: random.Random, case: Case, extras: Sequence[Operation], is_wide: bool):
        super().__init__(rng, case, extras, is_wide)
        self.helpers: list[Helper] = []
        self.name = "@case"  # of the function
        self.may_throw = self.has_personality = False
        self.landings: list[tuple[str, list[Type], list[Edge]]] = []  # of each open `try`: its pad, phis and edges

    def begin(self, label: str) -> None:
        self.case.lines.append(f"{label}:")
        self.block = label

    def invoke(self, call: str, prefix: str, must_stay: bool) -> str:
        """Within a `try` the call becomes an invoke. Gives the name of its result, which has none without a prefix."""
        name = prefix and self.case.fresh(prefix)
        start = f"  {name} = " if name else "  "
        if not self.landings or not self.may_throw:
            self.case.lines.append(start + call + GUARD * must_stay)
            return name
        (pad, types, edges), normal = self.landings[-1], self.case.fresh("returned")
        values = [self.pick(type_) for type_ in types]
        edges.append((self.block, values))
        self.case.lines.append(f"{start}invoke{call[len('call'):]} to label %{normal} unwind label %{pad}{GUARD}")
        self.begin(normal)
        return name

    def pack(self, record: Record) -> str:
        packed = f"{record} poison"
        for type_, path in zip(record.types, record.paths):
            packed = self.case.define("%s", record,
                                      f"insertvalue {packed}, {self.pick(type_)}, {', '.join(map(str, path))}")
        return packed

    def unpack(self, record: Record, packed: str) -> list[Value]:
        return [self.case.emit(type_, f"extractvalue {packed}, {', '.join(map(str, path))}")
                for type_, path in zip(record.types, record.paths)]

    def load_fields(self, record: Record, address: str) -> list[Value]:
        if self.rng.random() < 0.5:
            return self.unpack(record, self.case.define("%s", record, f"load {record}, {address}"))
        indices = [", ".join(f"i32 {index}" for index in (0, *path)) for path in record.paths]
        return [self.case.emit(type_, f"load {type_}, {self.case.offset(address, record, index)}")
                for type_, index in zip(record.types, indices)]

    def move_record(self) -> None:
        """Through a select, and through memory."""
        record = Record(self.rng, [self.some_type() for _ in range(self.rng.randint(1, 3))])
        other = self.pack(record) if self.rng.random() < 0.5 else f"{record} zeroinitializer"
        chosen = self.case.define("%s", record, f"select {self.comparison()}, {self.pack(record)}, {other}")
        address = self.slot(record)
        self.case.lines.append(f"  store {chosen}, {address}{GUARD}")
        self.pool += self.load_fields(record, address)

    def call_text(self, helper: Helper, result: str = "") -> str:
        """The call may be indirect."""
        rng, callee, block = self.rng, helper.name, ""
        if helper.block:
            block = rng.choice(self.places) if self.places else self.local_place()
        if "byval" in helper.block:
            original, block = block, self.slot(BLOCK, ", align 16")
            self.case.call_void("llvm.memcpy.p0.p0.i32", block, original, f"i32 {CROWDED_BYTES}", "i1 false")
            self.case.lines[-1] += GUARD
        arguments = helper.arguments(result.removeprefix("ptr "), list(map(self.pick, helper.parameters)),
                                     block.removeprefix("ptr "))
        arguments += [str(self.pick(rng.choice(VARIADIC_TYPES))) for _ in range(helper.is_variadic * rng.randrange(6))]
        if rng.random() < 0.25:
            variable = self.case.fresh("@case.data")
            self.case.helpers.append(f"{variable} = internal global ptr {callee}")
            callee = self.case.define("%p", "ptr", f"load volatile ptr, ptr {variable}").removeprefix("ptr ")
        return f"call {helper.call_type} {callee}({', '.join(arguments)})"

    def call(self) -> None:
        helpers = [helper for helper in self.helpers if self.may_throw or not helper.may_throw]
        if not helpers or self.rng.random() < 0.2:
            if self.rng.random() < 0.3:
                self.case.clobber_registers()
            return
        helper = self.rng.choice(helpers)
        if isinstance(helper.result, Type):
            self.pool.append(Value(helper.result, self.invoke(self.call_text(helper), "%v", False)))
        elif helper.returned == "void":
            address = self.slot(helper.result)
            self.invoke(self.call_text(helper, address), "", True)
            self.pool += self.load_fields(helper.result, address)
        else:
            packed = self.invoke(self.call_text(helper), "%s", False)
            self.pool += self.unpack(helper.result, f"{helper.result} {packed}")

    def return_from(self, helper: Helper) -> None:
        """Perhaps by a tail call of the helper before, whose result it then takes on."""
        case = self.case
        if self.helpers and self.rng.random() < 0.4:
            callee = self.helpers[-1]
            helper.result, helper.returned = callee.result, callee.returned
            helper.may_throw |= callee.may_throw
            call = self.call_text(callee, "%result")
            marker = "" if callee.block == "ptr" else "tail "  # which promises that the caller's stack is left alone
            if callee.returned == "void":
                case.lines += [f"  {marker}{call}{GUARD}", "  ret void"]
            else:
                prefix = "%v" if isinstance(callee.result, Type) else "%s"
                case.lines.append(f"  ret {case.define(prefix, callee.result, marker + call)}")
        elif isinstance(helper.result, Type):
            case.lines.append(f"  ret {self.pick(helper.result)}")
        elif helper.returned == "void":
            case.lines += [f"  store {self.pack(helper.result)}, ptr %result{GUARD}", "  ret void"]
        else:
            case.lines.append(f"  ret {self.pack(helper.result)}")
