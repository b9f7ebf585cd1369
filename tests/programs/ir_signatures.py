"""Generates functions in LLVM IR with random signatures, most of which C cannot express, and their callers.

Every value is loaded from `@given` by the side that sends it, and stored at the same offset in `@seen` by the side that
receives it. In memory an integer has a plain width, and is truncated on the one side and extended on the other.
"""

import random
from dataclasses import dataclass, field
from typing import Optional, Union

from support import Target

FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128, "ppc_fp128": 128}
ALIGNMENT = 32


@dataclass(frozen=True)
class Leaf:
    lane: str
    lanes: int = 0  # for a scalar

    def __str__(self) -> str:
        return f"<{self.lanes} x {self.lane}>" if self.lanes else self.lane


@dataclass(frozen=True)
class Aggregate:
    members: tuple["IrType", ...]
    is_array: bool

    def __str__(self) -> str:
        return f"[{len(self.members)} x {self.members[0]}]" if self.is_array else \
            "{ " + ", ".join(map(str, self.members)) + " }"


IrType = Union[Leaf, Aggregate]


def leaves(kind: IrType, path: str = "") -> list[tuple[str, Leaf]]:
    if isinstance(kind, Leaf):
        return [(path, kind)]
    return [pair for i, member in enumerate(kind.members) for pair in leaves(member, f"{path}, {i}")]


@dataclass
class Value:
    kind: IrType
    attributes: str = ""
    copied: int = 0  # the bytes behind a `byval` or `sret` pointer
    places: list[tuple[int, Leaf]] = field(default_factory=list)  # for each leaf, its offset and its type in memory

    def __str__(self) -> str:
        return f"{self.kind} {self.attributes}"


@dataclass(frozen=True)
class Case:
    description: str
    expected: dict[int, bytes]  # by offset in `@seen`


def at(array: str, offset: int) -> str:
    return f"getelementptr (i8, ptr @{array}, i32 {offset})"


def copy(to: str, source: str, size: int) -> str:
    return f"call void @llvm.memcpy.p0.p0.i32(ptr {to}, ptr {source}, i32 {size}, i1 false)"


def produce(name: str, value: Value, lines: list[str]) -> str:
    if value.copied:
        return at("given", value.places[0][0])
    whole = "poison"
    for i, ((path, leaf), (offset, stored)) in enumerate(zip(leaves(value.kind), value.places)):
        step = f"{name}.{i}"
        lines.append(f"{step}.m = load {stored}, ptr {at('given', offset)}, align 1")
        lines.append(f"{step} = {'bitcast' if leaf == stored else 'trunc'} {stored} {step}.m to {leaf}")
        if path:
            lines.append(f"{step}.w = insertvalue {value.kind} {whole}, {leaf} {step}{path}")
        whole = f"{step}.w" if path else step
    return whole


def consume(name: str, value: Value, lines: list[str]) -> None:
    if value.copied:
        lines.append(copy(at("seen", value.places[0][0]), name, value.copied))
        return
    for i, ((path, leaf), (offset, stored)) in enumerate(zip(leaves(value.kind), value.places)):
        step = f"{name}.{i}" if path else name
        if path:
            lines.append(f"{step} = extractvalue {value.kind} {name}{path}")
        cast = "bitcast" if leaf == stored else "sext" if "signext" in value.attributes else "zext"
        lines.append(f"{step}.m = {cast} {leaf} {step} to {stored}")
        lines.append(f"store {stored} {step}.m, ptr {at('seen', offset)}, align 1")


class Generator:
    def __init__(self, target: Target, seed: int) -> None:
        self.target = target
        self.random = random.Random(f"{target.name} {seed}")
        self.given = bytearray()
        self.expected: dict[int, bytes] = {}
        self.cases: list[Case] = []
        self.callers: list[str] = []
        self.callees: list[str] = []

    def leaf(self) -> Leaf:
        choose = self.random.choice
        halves = ["half"] + ["bfloat"] * (self.target.arch != "power")  # there llc cannot pass them
        if self.random.random() < 0.15:
            longs = ["fp128", *{"x86": ["x86_fp80"], "power": ["ppc_fp128"]}.get(self.target.arch, [])]
            return Leaf(choose(halves + longs)) if self.random.random() < 0.9 else Leaf("fp128", choose([1, 2, 3]))
        if self.random.random() < 0.4:
            return Leaf(choose(["i1", "i8", "i16", "i32", "i64", "ptr", "float", "double", "float", "double", "i7",
                                "i24", "i33", "i65", "i100", "i128", "i129", "i192", "i256"]))
        if self.random.random() < 0.1:
            return Leaf(choose(["i65", "i128", "i128", "i160"]), choose([1, 1, 2, 3]))
        lane = choose(["i1", "i8", "i16", "i32", "i64", "float", "double"] * 3
                      + ["ptr", "i2", "i7", "i24", "i33", *halves])
        lengths = [1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 5, 6, 7, 8, 8, 12, 16]
        if lane in halves and self.target.arch == "armv7":  # riffle refuses one alone
            lengths = lengths[2:]
        return Leaf(lane, choose(lengths + [16, 17, 32, 64] * (lane in ("i1", "i8") or self.target.has_avx512)))

    def type(self, pool: list[Leaf], depth: int = 0) -> IrType:
        if self.random.random() > (0.25 if depth < 2 else 0):
            return self.random.choice(pool)
        count = self.random.choice([1, 2, 2, 3, 4, 5] if depth == 0 else [1, 2])
        if self.random.random() < 0.1:
            return Aggregate((self.random.choice(pool),) * count + (Aggregate((), False),), False)
        if self.random.random() < 0.6:
            return Aggregate((self.type(pool, depth + 1),) * count, self.random.random() < 0.7)
        return Aggregate(tuple(self.type(pool, depth + 1) for _ in range(count)), False)

    def add_bytes(self, size: int) -> int:
        """Random ones, in which no float is a NaN."""
        self.given += bytes(-len(self.given) % ALIGNMENT)
        self.given += bytes(self.random.randrange(0x7C) | self.random.choice([0, 0x80]) for _ in range(size))
        return len(self.given) - size

    def place(self, leaf: Leaf, is_signed: bool) -> tuple[int, Leaf]:
        is_integer = leaf.lane[0] == "i"
        bits = int(leaf.lane[1:]) if is_integer else FLOAT_BITS.get(leaf.lane, self.target.pointer_bits)
        wide = max(8 if leaf.lanes else 64, 1 << (bits - 1).bit_length()) if is_integer else bits
        offset = self.add_bytes(wide // 8 * max(leaf.lanes, 1))
        expected = b""
        for start in range(offset, len(self.given), wide // 8):
            step = -1 if self.target.big_endian else 1
            lane = int.from_bytes(self.given[start:start + wide // 8][::step], "little") % (1 << bits)
            lane -= is_signed * (lane >> bits - 1 << bits)
            expected += (lane % (1 << wide)).to_bytes(wide // 8, "little")[::step]
        self.expected[offset] = expected
        return offset, Leaf(f"i{wide}", leaf.lanes) if is_integer else leaf

    def value(self, kind: IrType, attributes: str = "") -> Value:
        if isinstance(kind, Leaf) and not kind.lanes and kind.lane[0] == "i":
            attributes += self.random.choice(["", " signext", " zeroext"])
        return Value(kind, attributes, places=[self.place(leaf, "signext" in attributes) for _, leaf in leaves(kind)])

    def memory(self, attribute: str) -> Value:
        size = self.random.choice([1, 2, 3, 4, 7, 8, 12, 16, 20, 40, 72])
        alignment = self.random.choice([1, 4, 8, 8, 16, 32])
        offset = self.add_bytes(size)
        self.expected[offset] = bytes(self.given[offset:])
        kind = self.random.choice(["%s", "{ %s }"]) % f"[{size} x i8]"
        return Value(Leaf("ptr"), f"{attribute}({kind}) align {alignment}", size, [(offset, Leaf("ptr"))])

    def parameters(self, count: int, may_copy: bool) -> list[Value]:
        pool = [self.leaf() for _ in range(3)] + [Leaf(self.random.choice(["i32", "i64", "float", "double"]))]
        attributes = [""] * 12 + ["inreg", "alignstack(8)", "alignstack(16)"]
        return [self.memory("byval") if may_copy and self.random.random() < 0.08 else
                self.value(self.type(pool), self.random.choice(attributes))
                for _ in range(count)]

    def result_type(self) -> IrType:
        """Often one that is near the limit of the registers."""
        if self.random.random() < 0.6:
            return self.type([self.leaf(), self.leaf()])
        pool = self.random.sample([Leaf("i32"), Leaf("i64"), Leaf("float"), Leaf("double"), Leaf("i32", 2),
                                   Leaf("float", 4)], 2)
        return Aggregate(tuple(self.random.choices(pool, k=self.random.choice([3, 3, 4, 5, 6, 9, 12]))), False)

    def convention(self) -> str:
        special = {"x86": ["tailcc"], "aarch64": ["tailcc"], "armv7": ["tailcc", "arm_aapcscc"], "power": ["fastcc"]}
        return self.random.choice(["ccc", "ccc", "fastcc", *special[self.target.arch]])

    def add_function(self) -> None:
        self.expected = {}
        name, convention = f"f{len(self.cases)}", self.convention()
        is_variadic = convention == "ccc" and self.random.random() < 0.2
        params = self.parameters(self.random.choice([1, 2, 3, 5, 8, 11]), convention != "tailcc")
        result = self.value(self.result_type()) if self.random.random() < 0.9 else None
        if not result:
            params.insert(0, self.memory(self.random.choice(["sret", "inreg sret"])))
        returned = f"{result.attributes} {result.kind}" if result else "void"
        named = ", ".join([f"{param} %a{i}" for i, param in enumerate(params)] + ["..."] * is_variadic)
        header = f"{convention} {returned} @{name}({named})"

        body: list[str] = []
        for i, param in enumerate(params):
            if result or i:
                consume(f"%a{i}", param, body)
        if not result:
            body.append(copy("%a0", at("given", params[0].places[0][0]), params[0].copied))
        body.append(f"ret {result.kind} {produce('%r', result, body)}" if result else "ret void")
        self.callees.append("\n  ".join([f"define {header} {{", *body]) + "\n}")
        self.callers.append(f"declare {header}")

        # A jump cannot align the stack for a ymm register, which llc's code takes for granted.
        may_misalign = self.target.name.startswith("avx") and any(
            leaf.lanes > 2 for param in params for _, leaf in leaves(param.kind))
        if convention == "tailcc" and result and not may_misalign:
            params = self.add_jump(name, returned, params, result)
            name = f"to_{name}"
        # What the caller passes for the `...`, the callee takes by name.
        fixed = params[:1 + self.random.randint(0, len(params))]
        shape = f"({', '.join(str(param.kind) for param in fixed)}, ...)" if is_variadic else ""
        self.add_caller(name, f"call {convention} {returned} {shape}", params, result)
        self.cases.append(Case(header, self.expected))

    def add_jump(self, name: str, returned: str, params: list[Value], result: Value) -> list[Value]:
        """A function that takes some of the parameters, and others that it only stores. Returns all that it takes."""
        kept = self.random.sample(params, self.random.randint(0, len(params)))
        others = self.parameters(self.random.choice([0, 2, 6]), False)
        own = others + kept
        body: list[str] = []
        for i, other in enumerate(others):
            consume(f"%a{i}", other, body)
        arguments = [f"{param} %a{own.index(param)}" if param in kept else f"{param} {produce(f'%b{i}', param, body)}"
                     for i, param in enumerate(params)]
        body += [f"%r = tail call tailcc {returned} @{name}({', '.join(arguments)})", f"ret {result.kind} %r"]
        header = f"tailcc {returned} @to_{name}({', '.join(f'{param} %a{i}' for i, param in enumerate(own))})"
        self.callers.append("\n  ".join([f"define {header} {{", *body]) + "\n}")
        return own

    def add_caller(self, name: str, call: str, params: list[Value], result: Optional[Value]) -> None:
        body: list[str] = []
        arguments = [f"{param} {produce(f'%a{i}', param, body)}" for i, param in enumerate(params)]
        if not result:
            arguments[0] = f"{params[0]} {at('seen', params[0].places[0][0])}"
        callee = f"@{name}"
        if self.random.random() < 0.3:
            body += ["%slot = alloca ptr", f"store volatile ptr {callee}, ptr %slot",
                     "%f = load volatile ptr, ptr %slot"]
            callee = "%f"
        body.append(f"{'%r = ' if result else ''}{call} {callee}({', '.join(arguments)})")
        if result:
            consume("%r", result, body)
        self.callers.append("\n  ".join([f"define void @case{len(self.cases)}() {{", *body, "ret void"]) + "\n}")


def generate(target: Target, seed: int, count: int) -> tuple[str, str, list[Case]]:
    """The module of the callers, that of the callees, and what each pair must leave in `@seen`."""
    generator = Generator(target, seed)
    for _ in range(count):
        generator.add_function()
    array = f"[{len(generator.given)} x i8]"
    text = "".join(f"\\{byte:02X}" for byte in generator.given)
    memcpy = "declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)"
    data = [f'@given = dso_local global {array} c"{text}", align {ALIGNMENT}',
            f"@seen = dso_local global {array} zeroinitializer, align {ALIGNMENT}",
            f"@seen_bytes = constant i32 {len(generator.given)}",
            f"@cases = constant [{count + 1} x ptr] [{''.join(f'ptr @case{i}, ' for i in range(count))}ptr null]"]
    declarations = [f"@{name} = external dso_local global {array}" for name in ("given", "seen")]
    return ("\n".join([*data, *generator.callers, memcpy, ""]),
            "\n".join([*declarations, *generator.callees, memcpy, ""]), generator.cases)
