"""Runs kernels with Dr.Jit's LLVM back end. For each it prints a digest of the results, and the CPU seconds of
compiling and of the quickest run. This is for the Python of Dr.Jit's own environment."""

import hashlib
import importlib
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

dr: Any = importlib.import_module("drjit")
cpu: Any = importlib.import_module("drjit.llvm")

COUNT = 1 << 17


def numbers(kind: Any) -> Any:
    values = dr.linspace(kind, 0.01, 9, COUNT)
    dr.eval(values)
    return values


def scrambled(limit: int) -> Any:
    index = dr.arange(cpu.UInt32, COUNT) * cpu.UInt32(2654435761)
    return (index ^ (index >> 13)) % limit


def maths(x: Any) -> list[Any]:
    return [dr.sin(x) * dr.exp(-x) + dr.log(x) * dr.atan2(x, 2 - x), dr.erf(x) + dr.sqrt(x) / dr.cosh(x),
            dr.floor(x * 7) + dr.minimum(dr.abs(x - 4), dr.cbrt(x))]


def doubles(x: Any) -> list[Any]:
    return maths(cpu.Float64(x))


def halves(x: Any) -> list[Any]:
    small = cpu.Float16(x)
    return [cpu.Float(small * small + small), cpu.Float(dr.sqrt(small) / 3)]


def random_numbers(_: Any) -> list[Any]:
    generator = cpu.PCG32(COUNT)
    bits = generator.next_uint32()
    return [generator.next_float32(), dr.popcnt(bits) + dr.lzcnt(bits) + bits // (scrambled(99) + 1),
            generator.next_uint64() >> 7]


def gathers(x: Any) -> list[Any]:
    index = scrambled(COUNT)
    triples = dr.gather(cpu.Array4f, x, index // 4)
    return [dr.gather(cpu.Float, x, index, index % 3 != 0) + dr.dot(triples, triples)]


def scatters(x: Any) -> list[Any]:
    reversed_order, counts, largest = dr.zeros(cpu.Float, COUNT), dr.zeros(cpu.UInt32, 512), dr.zeros(cpu.Float, 512)
    dr.scatter(reversed_order, x, COUNT - 1 - dr.arange(cpu.UInt32, COUNT), x > 1)
    dr.scatter_add(counts, 1, scrambled(512))
    dr.scatter_reduce(dr.ReduceOp.Max, largest, x, scrambled(512), mode=dr.ReduceMode.Local)
    return [reversed_order, counts, largest]


def loops(x: Any) -> list[Any]:
    def step(n: Any, a: Any, b: Any) -> tuple[Any, Any, Any]:
        return n + 1, a * a - b * b + (x * 0.25 - 1.8), 2 * a * b + 0.2

    start = (dr.zeros(cpu.UInt32, COUNT), dr.zeros(cpu.Float, COUNT), dr.zeros(cpu.Float, COUNT))
    return list(dr.while_loop(start, lambda n, a, b: (n < 40) & (a * a + b * b < 4), step))


def branches(x: Any) -> list[Any]:
    chosen = dr.if_stmt((x,), x > 4, lambda y: dr.tan(y), lambda y: dr.asin(y / 5))
    return [dr.switch(scrambled(3), [lambda y: y * y, lambda y: dr.exp2(y), lambda y: -y], chosen)]


KERNELS: list[Callable[[Any], list[Any]]] = [maths, doubles, halves, random_numbers, gathers, scatters, loops, branches]


def evaluate(kernel: Callable[[Any], list[Any]], x: Any) -> tuple[list[Any], float]:
    results = kernel(x)
    start = time.process_time()
    dr.eval(results)
    dr.sync_thread()
    return results, time.process_time() - start


def main() -> None:
    runs = int(sys.argv[1])
    dr.set_thread_count(1)
    x = numbers(cpu.Float)
    for kernel in KERNELS:
        results, first = evaluate(kernel, x)
        least = min(evaluate(kernel, x)[1] for _ in range(runs))
        digest = hashlib.sha1(b"".join(result.numpy().tobytes() for result in results)).hexdigest()
        print("kernel", kernel.__name__, digest, first - least, least)
    for line in Path("/proc/self/maps").read_text().splitlines():
        if "/libLLVM" in line and " r-xp " in line:
            print("library", line[line.index("/"):])


if __name__ == "__main__":
    main()
