"""Compiles and runs shuffles, chains of lane moves, and interleaved fields, against a model of their bytes."""

import itertools
import os
import random
import unittest
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from programs.harness import SOURCES
from support import ALL_TARGETS, OTHER_CPUS, TARGETS, Target, execute, in_parallel, link, riffle_object, scratch

ROUNDS = int(os.environ.get("ROUNDS", "150"))
Byte = int | None  # None is undefined


@dataclass(frozen=True)
class Vector:
    name: str
    size: int  # of a lane
    data: list[Byte]  # as in memory

    @property
    def lanes(self) -> int:
        return len(self.data) // self.size

    @property
    def type(self) -> str:
        return f"<{self.lanes} x i{8 * self.size}>"

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def lane(self, index: int) -> list[Byte]:
        return self.data[index * self.size:(index + 1) * self.size]


class Case:
    """A function under construction, and what it must store."""

    def __init__(self, target: Target) -> None:
        self.order = -1 if target.big_endian else 1
        self.lines: list[str] = []
        self.loaded = 0
        self.expected: list[Byte] = []

    def add(self, text: str, size: int = 1, data: Sequence[Byte] = ()) -> Vector:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return Vector(f"%v{len(self.lines) - 1}", size, list(data))

    def load(self, lanes: int, size: int) -> Vector:
        address = self.add(f"getelementptr i8, ptr %input, i32 {self.loaded}")
        data = [(self.loaded + i) % 255 + 1 for i in range(lanes * size)]
        self.loaded += len(data)
        return self.add(f"load <{lanes} x i{8 * size}>, ptr {address.name}, align 1", size, data)

    def store(self, value: Vector) -> "Case":
        address = self.add(f"getelementptr i8, ptr %output, i32 {len(self.expected)}")
        self.lines.append(f"store {value}, ptr {address.name}, align 1")
        self.expected += value.data
        return self

    def shuffle(self, x: Vector, y: Vector, mask: Sequence[int | None]) -> Vector:
        both = replace(x, data=x.data + y.data)
        undefined: list[Byte] = [None] * x.size
        data = [byte for index in mask for byte in (undefined if index is None else both.lane(index))]
        indices = ", ".join(f"i32 {'poison' if index is None else index}" for index in mask)
        return self.add(f"shufflevector {x}, {y}, <{len(mask)} x i32> <{indices}>", x.size, data)

    def lanewise(self, text: str, x: Vector, size: int, picks: Sequence[int]) -> Vector:
        """Each lane takes these of its bytes, counted from the least significant; one out of range is zero."""
        data: list[Byte] = []
        for i in range(x.lanes):
            lane = x.lane(i)[::self.order]
            moved: list[Byte] = [lane[k] if 0 <= k < x.size else 0 for k in picks]
            data += [None] * size if None in lane else moved[::self.order]
        return self.add(text, size, data)

    def bitcast(self, x: Vector, size: int) -> Vector:
        cast = replace(x, size=size)
        lanes = [cast.lane(i) for i in range(cast.lanes)]
        data = [None if None in lane else byte for lane in lanes for byte in lane]
        return self.add(f"bitcast {x} to {cast.type}", size, data)


def constant(rng: random.Random, like: Vector, order: int) -> Vector:
    lanes = [rng.choice([0, rng.getrandbits(8 * like.size)]) for _ in range(like.lanes)]
    data: list[Byte] = [byte for lane in lanes for byte in lane.to_bytes(like.size, "little")[::order]]
    return Vector("<" + ", ".join(f"i{8 * like.size} {lane}" for lane in lanes) + ">", like.size, data)


def random_mask(rng: random.Random, inputs: int, lanes: int) -> list[int | None]:
    """Runs of a random length, with some lanes undefined."""
    run, bound, holes = rng.choice([1, 1, 2, 4]), inputs * rng.choice([1, 2, 2]), rng.choice([0, 0, 0.2, 0.6])
    step, start = rng.choice([0, 1, 2, 3, -1]), rng.randrange(bound)
    starts = [rng.randrange(bound) for _ in range(lanes)]
    mask = rng.choice([[starts[i // run] + i % run for i in range(lanes)], [start + i * step for i in range(lanes)],
                       [start + i // 2 + i % 2 * inputs for i in range(lanes)], [i ^ start for i in range(lanes)]])
    return [None if rng.random() < holes else index % bound for index in mask]


def every_short_mask(target: Target) -> Iterator[Case]:
    for lanes, size in [(2, 4), (2, 8), (4, 4)]:
        masks = list(itertools.product(range(2 * lanes), repeat=lanes))
        for first in range(0, len(masks), 16):
            case = Case(target)
            x, y = case.load(lanes, size), case.load(lanes, size)
            for mask in masks[first:first + 16]:
                case.store(case.shuffle(x, y, mask))
            yield case


def random_shuffle(rng: random.Random, target: Target) -> Case:
    case, size = Case(target), rng.choice([1, 2, 4, 8])
    lengths = [16 // size, 16 // size, 32 // size, 8 // size, 64 // size, rng.randint(1, 64 // size)]
    inputs = rng.choice(lengths)
    x = case.load(inputs, size)
    y = constant(rng, x, case.order) if rng.random() < 0.25 else case.load(inputs, size)
    return case.store(case.shuffle(x, y, random_mask(rng, inputs, rng.choice([inputs, inputs, *lengths]))))


def random_link(rng: random.Random, case: Case, x: Vector, earlier: list[Vector]) -> Vector:
    kind, size, count = rng.randrange(9), x.size, rng.randrange(x.size)
    y = rng.choice([v for v in earlier if v.type == x.type] + [case.load(x.lanes, size)])
    amount = f"{x.type} splat (i{8 * size} {8 * count})"
    if kind == 0:
        return case.bitcast(x, rng.choice([other for other in (1, 2, 4, 8) if len(x.data) % other == 0]))
    if kind == 1 and size > 1:
        return case.lanewise(f"call {x.type} @llvm.bswap({x})", x, size, range(size)[::-1])
    if kind == 2 and size > 1:
        return case.lanewise(f"trunc {x} to <{x.lanes} x i{4 * size}>", x, size // 2, range(size // 2))
    if kind == 3 and size < 8 and len(x.data) <= 32:
        return case.lanewise(f"zext {x} to <{x.lanes} x i{16 * size}>", x, 2 * size, range(2 * size))
    if kind == 4:
        name, sign = rng.choice([("shl", -1), ("lshr", 1)])
        return case.lanewise(f"{name} {x}, {amount.removeprefix(x.type)}", x, size,
                             [k + sign * count for k in range(size)])
    if kind == 5:
        return case.lanewise(f"call {x.type} @llvm.fshl({x}, {x}, {amount})", x, size,
                             [(k - count) % size for k in range(size)])
    if kind == 6:
        source, place = rng.randrange(x.lanes), rng.randrange(x.lanes)
        scalar = case.add(f"extractelement {y}, i32 {source}")
        return case.add(f"insertelement {x}, i{8 * size} {scalar.name}, i32 {place}", size,
                        x.data[:place * size] + y.lane(source) + x.data[(place + 1) * size:])
    return case.shuffle(x, y, random_mask(rng, x.lanes, x.lanes))


def random_chain(rng: random.Random, target: Target) -> Case:
    case, size = Case(target), rng.choice([1, 2, 4, 8])
    values = [case.load(rng.choice([16, 16, 32, 64]) // size, size)]
    for _ in range(rng.randint(2, 6)):
        values.append(random_link(rng, case, values[-1], values))
    case.store(values[-1])
    return case.store(rng.choice(values)) if rng.random() < 0.3 else case


def interleaved_fields(target: Target) -> Iterator[Case]:
    for fields, size, width in itertools.product([2, 3, 4], [1, 2, 4, 8], [8, 16, 32, 64]):
        lanes = width // size
        case = Case(target)
        records = case.load(fields * lanes, size)
        for field in range(fields):
            case.store(case.shuffle(records, records, range(field, fields * lanes, fields)))
        yield case
        case = Case(target)
        parts = [case.load(lanes, size) for _ in range(4)]
        low, high = (case.shuffle(parts[k], parts[k + 1], range(2 * lanes)) for k in (0, 2))
        yield case.store(case.shuffle(low, high, [i % fields * lanes + i // fields for i in range(fields * lanes)]))


def transposes(target: Target) -> Iterator[Case]:
    for rows, size in [(4, 1), (4, 4), (4, 8), (8, 1), (8, 2), (8, 4)]:
        case = Case(target)
        matrix = case.load(rows * rows, size)
        yield case.store(case.shuffle(matrix, matrix, [i % rows * rows + i // rows for i in range(rows * rows)]))
        case = Case(target)
        matrix = case.load(rows * rows, size)
        for column in range(rows):
            case.store(case.shuffle(matrix, matrix, range(column, rows * rows, rows)))
        yield case


def sums_of_shuffles(rng: random.Random, target: Target) -> Case:
    """Shuffles that are alike, or that bring neighbours together, so that the addition can go first."""
    case, size = Case(target), rng.choice([2, 4])
    x, y = (case.load(lanes, size) for lanes in [rng.choice([16, 32]) // size] * 2)
    mask = [rng.randrange(2 * x.lanes) for _ in range(x.lanes)]
    if rng.random() < 0.5:
        left, right = case.shuffle(x, y, mask), case.shuffle(x, y, [index ^ 1 for index in mask])
    else:
        left, right = (case.shuffle(v, v, [index // 2 for index in mask]) for v in (x, y))
    data: list[Byte] = []
    for i in range(x.lanes):
        total = sum(int.from_bytes(bytes(byte or 0 for byte in v.lane(i))[::case.order], "little")
                    for v in (left, right))
        data += total.to_bytes(size + 1, "little")[:size][::case.order]
    return case.store(case.add(f"add {left}, {right.name}", size, data))


def function_of(number: int, case: Case) -> str:
    """Every third runs twice, in a loop, where constants and mask registers cost less."""
    lines = case.lines if number % 3 else [
        "entry:", "br label %loop", "loop:", "%round = phi i8 [0, %entry], [%next, %loop]", *case.lines,
        "%next = add i8 %round, 1", "%one = load volatile i8, ptr %input", "%again = icmp ule i8 %next, %one",
        "br i1 %again, label %loop, label %done", "done:"]
    return "\n".join([f"define void @case{number}(ptr %input, ptr %output) nounwind {{", *lines, "ret void", "}"])


def module_of(cases: list[Case]) -> str:
    functions = [function_of(number, case) for number, case in enumerate(cases)]
    rows = "".join(f"{{ptr, i32}} {{ptr @case{number}, i32 {len(case.expected)}}}, "
                   for number, case in enumerate(cases))
    return "\n".join([*functions, f"@cases = constant [{len(cases) + 1} x {{ptr, i32}}] "
                                  f"[{rows}{{ptr, i32}} zeroinitializer]\n"])


def wrong_cases(target: Target) -> list[str]:
    rng = random.Random(target.name)
    cases = [*every_short_mask(target), *interleaved_fields(target), *transposes(target),
             *(make(rng, target) for make in [random_shuffle, random_chain] * ROUNDS + [sums_of_shuffles] * 20)]
    with scratch() as folder:
        (folder / "cases.ll").write_text(module_of(cases))
        inputs = [riffle_object(target, folder / "cases.ll", folder / "cases.o"),
                  SOURCES / "shuffle_results.c"]
        lines = execute(target, link(target, inputs, folder / "cases")).splitlines()
    return ["\n".join([target.name, *case.lines]) for case, line in zip(cases, lines, strict=True)
            if any(want not in (None, got) for want, got in zip(case.expected, bytes.fromhex(line), strict=True))]


class CompiledShuffles(unittest.TestCase):
    def test_bytes_go_where_the_model_says(self) -> None:
        others = [cpu for name, cpu in OTHER_CPUS.items()
                  if (name == "avx" or cpu.has_avx512) and ALL_TARGETS["avx2"] in TARGETS]
        wrong = sorted(sum(in_parallel(wrong_cases, TARGETS + others), []), key=len)
        self.assertEqual(len(wrong), 0, "\n\n".join(wrong[:3]))


if __name__ == "__main__":
    unittest.main()
