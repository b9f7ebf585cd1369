"""Modules that grow in one respect each, for checking that compile time and memory grow no faster."""

from collections.abc import Callable
from functools import partial

VECTOR = "<4 x i32>"


def function(body: str, name: str = "f") -> str:
    return f"define {VECTOR} @{name}(ptr %p, i32 %n, {VECTOR} %v0) {{\nb0:\n{body}}}\n"


def step(i: int) -> str:
    return (f"%a{i} = getelementptr {VECTOR}, ptr %p, i32 {i}\n%x{i} = load {VECTOR}, ptr %a{i}\n"
            f"%v{i + 1} = {('add', 'xor', 'mul')[i % 3]} {VECTOR} %v{i}, %x{i}\n")


def long_block(size: int, name: str = "f") -> str:
    return function("".join(map(step, range(size))) + f"ret {VECTOR} %v{size}\n", name)


def many_functions(size: int) -> str:
    return "".join(long_block(4, f"f{i}") for i in range(size // 4))


def many_blocks(size: int) -> str:
    def skippable(i: int) -> str:
        return (f"{step(i)}%c{i} = icmp ugt i32 %n, {i}\nbr i1 %c{i}, label %s{i}, label %b{i + 1}\n"
                f"s{i}:\nstore {VECTOR} %v{i}, ptr %p\nbr label %b{i + 1}\nb{i + 1}:\n")
    return function("".join(map(skippable, range(size))) + f"ret {VECTOR} %v{size}\n")


def huge_switch(size: int, spacing: int) -> str:
    cases = "".join(f"i32 {i * spacing}, label %c{i}\n" for i in range(size))
    blocks = "".join(f"c{i}:\n%x{i} = add {VECTOR} %v0, splat (i32 {i})\nbr label %end\n" for i in range(size))
    values = "".join(f", [%x{i}, %c{i}]" for i in range(size))
    return function(f"switch i32 %n, label %end [{cases}]\n{blocks}"
                    f"end:\n%r = phi {VECTOR} [%v0, %b0]{values}\nret {VECTOR} %r\n")


def many_live_values(size: int) -> str:
    loads = "".join(f"%x{i} = load volatile {VECTOR}, ptr %p\n" for i in range(size))
    stores = "".join(f"store volatile {VECTOR} %x{i}, ptr %p\n" for i in range(size))
    return function(f"{loads}br label %loop\nloop:\n%i = phi i32 [0, %b0], [%j, %loop]\n{stores}%j = add i32 %i, 1\n"
                    f"%c = icmp ult i32 %j, %n\nbr i1 %c, label %loop, label %end\nend:\nret {VECTOR} %v0\n")


SHAPES: dict[str, Callable[[int], str]] = {
    "more functions": many_functions,
    "one long block": long_block,
    "many blocks": many_blocks,
    "a dense switch": partial(huge_switch, spacing=2),
    "a sparse switch": partial(huge_switch, spacing=101),
    "live values": many_live_values,
}
