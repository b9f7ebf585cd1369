"""Measures riffle beside LLVM 22, as ratios from one run. docs/performance.md explains each measure."""

import argparse
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import chart
import growth
from measure import (COMPILERS, HERE, HOST, MODELLED, WORK, compare_compiles, compile_command, compile_cost,
                     instruction_count, loop_cycles, program_ir, run_time_ratios, shared_library, timer)
from support import ALL_TARGETS, BUILD, ROOT, clang_ir, run

PROGRAMS = ["xxh3", "jpeg_decode", "jpeg_encode", "resize", "loops", "chacha", "transpose", "scanner"]
HOT_FUNCTIONS = {
    "xxh3": ["XXH3_hashLong_64b_default"],
    "loops": ["to_grey", "blend", "clamp", "divide", "scale", "distance", "dot"],
    "chacha": ["blocks"],
    "transpose": ["run"],
    "scanner": ["run"],
}
NEON_KERNELS = ["grey", "saturating_shifts", "fixed_point", "look_up", "bit_counts", "interleave"]
AARCH64 = ALL_TARGETS["aarch64"]
GROWTH_SIZE = 3000

SPEED_UP = "compile speed over llc -O2, {}"
RUN_TIME = "run time over llc -O2's"


class Sample(NamedTuple):
    measure: str
    case: str
    value: float


def compile_time(programs: list[str]) -> Iterator[Sample]:
    for target in (HOST, AARCH64):
        times = []
        for name in programs:
            source = program_ir(name, target)
            costs = compare_compiles(target, *((compiler, source) for compiler in COMPILERS))
            ours, optimizing, quick = (cost.seconds for cost in costs)
            yield Sample(SPEED_UP.format(target.name), name, optimizing)
            yield Sample(f"compile speed over llc -O0, {target.name}", name, quick)
            yield Sample(f"microseconds per IR instruction, {target.name}", name,
                         ours * 1e6 / instruction_count(source))
            times.append((ours, optimizing * ours, quick * ours))
        ours, optimizing, quick = map(sum, zip(*times))
        yield Sample(f"total compile speed over llc -O2, {target.name}", "all", optimizing / ours)
        yield Sample(f"total compile speed over llc -O0, {target.name}", "all", quick / ours)


def run_time(programs: list[str]) -> Iterator[Sample]:
    for name in programs:
        ours, optimized, quick = (shared_library(compiler, program_ir(name, HOST)) for compiler in COMPILERS)
        yield Sample(RUN_TIME, name, run_time_ratios(optimized, ours)[0])
        yield Sample("run time over llc -O0's", name, run_time_ratios(quick, ours)[0])


def cycles(programs: list[str]) -> Iterator[Sample]:
    for target in MODELLED:
        for name in filter(HOT_FUNCTIONS.__contains__, programs):
            ours, theirs = (loop_cycles(target, run(*compile_command(compiler, target, program_ir(name, target), "-",
                                                                     "asm"))) for compiler in ("riffle", "llc -O2"))
            for function in HOT_FUNCTIONS[name]:
                yield Sample(f"loop cycles over llc -O2's, {target.name}", f"{name}.{function}",
                             ours[function] / theirs[function])


def memory(programs: list[str]) -> Iterator[Sample]:
    largest = max(programs, key=lambda name: program_ir(name, HOST).stat().st_size)
    ours, theirs = (compile_cost(compiler, HOST, program_ir(largest, HOST)) for compiler in ("riffle", "llc -O2"))
    yield Sample("peak memory over llc -O2's", largest, ours.memory / theirs.memory)


def scaling(_: list[str]) -> Iterator[Sample]:
    small, large = WORK / "small.ll", WORK / "large.ll"
    for shape, write in growth.SHAPES.items():
        small.write_text(write(GROWTH_SIZE))
        large.write_text(write(10 * GROWTH_SIZE))
        ratio = compare_compiles(HOST, ("riffle", small), ("riffle", large))[1]
        yield Sample("time for ten times the input", shape, ratio.seconds)
        yield Sample("memory for ten times the input", shape, ratio.memory)


def foreign(_: list[str]) -> Iterator[Sample]:
    neon, sse = HERE / "foreign" / "neon.c", HERE / "foreign" / "sse.c"
    for kernel in NEON_KERNELS:
        flags = ["-fPIC", f"-DKERNEL={kernel}"]
        ours = shared_library("riffle", clang_ir(AARCH64, neon, WORK / "neon.ll", *flags))
        run("clang-22", *HOST.clang_flags, "-O2", *flags, "-shared", neon, "-o", WORK / "simde.so")
        yield Sample("NEON on avx2: run time over SIMDe's", kernel, run_time_ratios(WORK / "simde.so", ours)[0])
    target = MODELLED[0]
    source = clang_ir(ALL_TARGETS["sse4"], sse, WORK / "sse.ll")
    translated = loop_cycles(target, run(*compile_command("riffle", target, source, "-", "asm")))
    by_simde = loop_cycles(target, run("clang-22", *target.clang_flags, "-O2", "-S", sse, "-o", "-"))
    for kernel, count in translated.items():
        yield Sample(f"SSE on {target.name}: loop cycles over SIMDe's", kernel, count / by_simde[kernel])


def jit(_: list[str]) -> Iterator[Sample]:
    llvm = run("llvm-config-22", "--cflags", "--ldflags", "--libs").split()
    program = timer("time_jit", f"-I{ROOT / 'include'}", str(BUILD / "libriffle.a"), *llvm)
    ours, theirs = map(float, run(program, stdin=(HERE / "kernel.ll").read_text()).split())
    yield Sample("JIT speed over ORC", "kernel.ll", theirs / ours)
    yield Sample("JIT microseconds", "kernel.ll", ours * 1e6)


SECTIONS: dict[str, Callable[[list[str]], Iterator[Sample]]] = {
    section.__name__: section for section in (compile_time, run_time, cycles, memory, scaling, foreign, jit)}


def print_table(results: dict[str, dict[str, float]]) -> None:
    rows = [["measure", "geometric mean", "lowest", "highest"]]
    for measure, values in results.items():
        ranked = [f"{value:.2f} {case}" for case, value in sorted(values.items(), key=lambda item: item[1])]
        extremes = [ranked[0], ranked[-1]] if len(ranked) > 1 else ["", ""]
        rows.append([measure, f"{geometric_mean(values.values()):.2f}", *extremes])
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    for row in rows:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths)), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=PROGRAMS)
    parser.add_argument("--chart", type=Path, default=WORK / "speed.svg")
    options = parser.parse_args()
    WORK.mkdir(exist_ok=True)

    results: dict[str, dict[str, float]] = {}
    for section in options.only:
        for sample in SECTIONS[section](options.programs):
            print(f"{sample.measure:48} {sample.case:40} {sample.value:7.2f}", file=sys.stderr, flush=True)
            results.setdefault(sample.measure, {})[sample.case] = sample.value
    print_table(results)
    if {"compile_time", "run_time"} <= set(options.only):
        speed_ups, run_times = results[SPEED_UP.format(HOST.name)], results[RUN_TIME]
        options.chart.write_text(chart.draw(options.programs, list(speed_ups.values()), list(run_times.values())))
        print(f"\nThe chart is in {options.chart}")


if __name__ == "__main__":
    main()
