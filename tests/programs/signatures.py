"""Generates C functions with random signatures, and their callers. Each side checks every field that it receives."""

import random
from dataclasses import dataclass

from support import Target

PRELUDE = """#include <stdarg.h>
#include <stdio.h>
extern int failures;
#define CHECK(c) ((c) ? 0 : (failures++, printf("%s: %s\\n", __func__, #c)))
"""


@dataclass(frozen=True)
class CType:
    name: str
    leaves: tuple[tuple[str, str], ...]  # the path to each number in it, and that number's type


def scalar(name: str) -> CType:
    return CType(name, (("", name),))


SMALL = [scalar(name) for name in ("_Bool", "signed char", "unsigned char", "short", "unsigned short", "float")]
PROMOTED = [scalar(name) for name in ("int", "unsigned", "long", "long long", "double", "char *")]


class Generator:
    def __init__(self, target: Target, seed: int) -> None:
        self.random = random.Random(seed)
        self.declarations = [PRELUDE]
        self.callees: list[str] = []
        self.callers: list[str] = []
        self.wide = [scalar("__int128")] if target.pointer_bits == 64 else []
        shapes = [("float", 4, 4), ("int", 4, 4), ("double", 8, 2), ("unsigned char", 1, 16), ("short", 2, 4),
                  ("float", 4, 2), *[("float", 4, 8)] * (target.name == "avx2" or target.has_avx512),
                  *[("float", 4, 16)] * target.has_avx512]
        self.vectors = [self.vector(*shape) for shape in shapes]
        self.structs: list[CType] = []
        for _ in range(30):
            self.structs.append(self.struct())

    def vector(self, lane: str, size: int, lanes: int) -> CType:
        name = f"vector{len(self.declarations)}"
        self.declarations.append(f"typedef {lane} {name} __attribute__((vector_size({size * lanes})));")
        return CType(name, tuple((f"[{i}]", lane) for i in range(lanes)))

    def struct(self) -> CType:
        choose = self.random.choice
        if self.random.random() < 0.4:
            members = [choose([scalar("float"), scalar("double"), choose(self.vectors)])] * self.random.randint(1, 5)
        else:
            pool = [*SMALL, *SMALL, *PROMOTED, choose(self.vectors), *self.wide, *self.structs[:2]]
            members = [choose(pool) for _ in range(choose([1, 2, 2, 3, 3, 4, 7]))]
        fields, leaves = [], list[tuple[str, str]]()
        for i, member in enumerate(members):
            length = choose([0, 0, 0, 0, 0, 2, 3, 9]) if len(member.leaves) == 1 else 0
            fields.append(f"{member.name} m{i}{f'[{length}]' if length else ''};")
            for element in [f"[{j}]" for j in range(length)] or [""]:
                leaves += [(f".m{i}{element}{path}", kind) for path, kind in member.leaves]
        name = f"struct s{len(self.declarations)}"
        attribute = choose(["", "", "", "", "", "", "", "__attribute__((packed))", "__attribute__((aligned(16)))",
                            "__attribute__((aligned(32)))"])
        self.declarations.append(f"{name} {{ {' '.join(fields)} }} {attribute};")
        return CType(name, tuple(leaves))

    def values(self, variable: str, ctype: CType) -> list[tuple[str, str]]:
        def value(kind: str) -> str:
            if kind in ("float", "double"):
                return f"({kind}){self.random.uniform(-1000, 1000)!r}"
            if kind == "__int128":
                return f"((__int128){self.random.getrandbits(63)}LL << 64 | {self.random.getrandbits(64)}ULL)"
            return f"({kind}){self.random.getrandbits(1 if kind == '_Bool' else 64)}ULL"

        return [(variable + path, value(kind)) for path, kind in ctype.leaves]

    def types(self, count: int, is_variadic: bool) -> list[CType]:
        vectors = [v for v in self.vectors if not (is_variadic and len(v.leaves) == 8)]
        numbers = PROMOTED if is_variadic else [*SMALL, *PROMOTED, *self.wide]
        floats = [scalar("double")] if is_variadic else [scalar("double"), scalar("float")]
        pools = [numbers, floats, vectors, self.structs]
        weights = [self.random.choice([0.2, 1, 4]) for _ in pools]
        return [self.random.choice(pool) for pool in self.random.choices(pools, weights, k=count)]

    def add_function(self) -> None:
        name = f"f{len(self.callees)}"
        fixed = self.types(self.random.choice([1, 2, 3, 5, 9, 14, 20]), False)
        extra = self.types(self.random.randint(1, 14), True) if self.random.random() < 0.25 else []
        if extra:
            fixed = [*fixed[:self.random.randint(0, len(fixed))], scalar("int")]
        result = self.types(1, False)[0]
        arguments = [*fixed, *extra]
        passed = [pair for i, ctype in enumerate(arguments) for pair in self.values(f"a{i}", ctype)]
        returned = self.values("r", result)
        parameters = [f"{ctype.name} a{i}" for i, ctype in enumerate(fixed)] + ["..."] * bool(extra)
        header = f"{result.name} {name}({', '.join(parameters)})"
        self.declarations.append(f"{header};")

        fetch = [f"{t.name} a{i} = va_arg(list, {t.name});" for i, t in enumerate(extra, len(fixed))]
        if extra:
            fetch = [f"va_list list; va_start(list, a{len(fixed) - 1});", *fetch, "va_end(list);"]
        self.callees.append("\n".join([f"{header} {{", *fetch, *checks(passed), f"{result.name} r = {{0}};",
                                       *assignments(returned), "return r;\n}"]))
        self.callers.append("\n".join([
            f"void call_{name}(void) {{", *(f"{t.name} a{i} = {{0}};" for i, t in enumerate(arguments)),
            *assignments(passed), f"{result.name} r = {name}({', '.join(f'a{i}' for i in range(len(arguments)))});",
            *checks(returned), "}"]))


def checks(values: list[tuple[str, str]]) -> list[str]:
    return [f"CHECK({place} == {value});" for place, value in values]


def assignments(values: list[tuple[str, str]]) -> list[str]:
    return [f"{place} = {value};" for place, value in values]


def generate(target: Target, seed: int, count: int) -> tuple[str, str]:
    """The source of the callers, with `main`, and that of the callees."""
    generator = Generator(target, seed)
    for _ in range(count):
        generator.add_function()
    calls = " ".join(f"call_f{i}();" for i in range(count))
    main = f'int failures;\nint main(void) {{ {calls} printf("%d failures\\n", failures); }}\n'
    return ("\n".join([*generator.declarations, *generator.callers, main]),
            "\n".join([*generator.declarations, *generator.callees, ""]))
