"""Measures riffle beside LLVM 22, as ratios from one run. docs/performance.md explains each measure."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import chart
import distribution
import growth
import jit_clients
from clients import SYSTEM_MESA, Mesa, conda_prefix
from distribution.recipes import RECIPES
from inputs import AVX512_PROGRAMS, HERE, LIBRARIES, PROGRAMS, WORK, program_ir
from measure import (HOST, LLC, LLC_O0, MODELLED, OURS, OURS_O0, OURS_ON_TWO_THREADS, Effort, baseline,
                     compare_compiles, compile_command, instruction_count, loop_cycles, machine_instructions,
                     process_cost, run_time_ratios, shared_library, timer)
from support import ALL_TARGETS, BUILD, HOST_FEATURES, OTHER_CPUS, ROOT, TARGETS, Target, clang_ir, in_parallel, run

LAST_RELEASE = "cf315d3"
HOT_FUNCTIONS = {
    "xxh3": ["XXH3_hashLong_64b_default"],
    "loops": ["to_grey", "blend", "clamp", "divide", "scale", "distance", "dot"],
    "chacha": ["blocks"],
    "transpose": ["run"],
    "scanner": ["run"],
    "masked_scanner": ["run"],
}
NEON_KERNELS = ["grey", "saturating_shifts", "fixed_point", "look_up", "bit_counts", "interleave"]
AARCH64 = ALL_TARGETS["aarch64"]
TIMED = [HOST, AARCH64]
TIMED_GROWTH_SIZE, COUNTED_GROWTH_SIZE = 3000, 1000
BESIDE_LLC, BESIDE_ITSELF = Effort(seconds=4, rounds=3), Effort(seconds=3, rounds=9)

SPEED_UP = "compile speed over llc -O2, {}"
RUN_TIME = "run time over llc -O2's"


class Options(argparse.Namespace):
    programs: list[str]
    shapes: list[str]
    baseline: str


class Sample(NamedTuple):
    measure: str
    case: str
    value: float


def runnable(options: Options) -> list[str]:
    return [name for name in options.programs if name in PROGRAMS]


def compile_time(options: Options) -> Iterator[Sample]:
    for target in TIMED:
        times = []
        largest = max(options.programs, key=lambda name: program_ir(name, target).stat().st_size)
        for name in options.programs:
            source = program_ir(name, target)
            ours, optimizing, quick = compare_compiles(target, BESIDE_LLC, (OURS, source), (LLC, source),
                                                       (LLC_O0, source))
            yield Sample(SPEED_UP.format(target.name), name, optimizing.seconds)
            yield Sample(f"compile speed over llc -O0, {target.name}", name, quick.seconds)
            yield Sample(f"microseconds per IR instruction, {target.name}", name,
                         ours.seconds * 1e6 / instruction_count(source))
            if (target, name) == (HOST, largest):
                yield Sample("peak memory over llc -O2's", name, 1 / optimizing.memory)
            times.append((ours.seconds, optimizing.seconds * ours.seconds, quick.seconds * ours.seconds))
        total, optimizing_total, quick_total = map(sum, zip(*times))
        yield Sample(f"total compile speed over llc -O2, {target.name}", "all", optimizing_total / total)
        yield Sample(f"total compile speed over llc -O0, {target.name}", "all", quick_total / total)


def from_bitcode(options: Options) -> Iterator[Sample]:
    for name in options.programs:
        text = program_ir(name, HOST)
        bitcode = WORK / f"{name}.bc"
        run("llvm-as-22", text, "-o", bitcode)
        _, from_text, theirs = compare_compiles(HOST, BESIDE_ITSELF._replace(rounds=3), (OURS, bitcode), (OURS, text),
                                                (LLC, bitcode))
        yield Sample("compile speed over llc -O2, from bitcode", name, theirs.seconds)
        yield Sample("compile time from bitcode over from text", name, 1 / from_text.seconds)


def build_seconds(package: str, on_riffle: bool, level: str) -> float:
    variables = distribution.settings(ALL_TARGETS["sse2"], on_riffle)
    variables["CFLAGS"] += f" {level}"
    folder = distribution.fresh_copy(RECIPES[package], f"timed-{package}")
    before = os.times()
    assert distribution.run_script(RECIPES[package].build, folder, variables), f"see {folder}.log"
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def whole_build(_: Options) -> Iterator[Sample]:
    for level, package in product(("-O2", "-O0"), ("lua", "libdeflate")):
        yield Sample(f"whole build by riffle cc over clang, {level} -g", package,
                     build_seconds(package, True, level) / build_seconds(package, False, level))


def instructions(options: Options) -> Iterator[Sample]:
    for target in TIMED:
        sources = [program_ir(name, target) for name in options.programs]
        counts = in_parallel(partial(machine_instructions, target), sources)
        for name, source, count in zip(options.programs, sources, counts):
            yield Sample(f"machine instructions per IR instruction, {target.name}", name,
                         count / instruction_count(source))


def own_time(options: Options) -> Iterator[Sample]:
    earlier = baseline(options.baseline)
    for target in TIMED:
        for name in options.programs:
            source = program_ir(name, target)
            _, before, quick = compare_compiles(target, BESIDE_ITSELF, (OURS, source), (earlier, source),
                                                (OURS_O0, source))
            measure = f"compile time over {options.baseline}'s, {target.name}"
            yield Sample(measure, name, 1 / before.seconds)
            if name == "sqlite":
                yield Sample(f"{measure}, SQLite", name, 1 / before.seconds)
            yield Sample(f"compile time at -O0 over -O2, {target.name}", name, quick.seconds)


def threads(_: Options) -> Iterator[Sample]:
    for target in TIMED:
        source = program_ir("sqlite", target)
        ratio = compare_compiles(target, BESIDE_ITSELF, (OURS, source), (OURS_ON_TWO_THREADS, source))[1]
        yield Sample("wall time on two threads over one, SQLite", target.name, ratio.wall_seconds)


def run_time(options: Options) -> Iterator[Sample]:
    others = {RUN_TIME: LLC, "run time over llc -O0's": LLC_O0,
              f"run time over {options.baseline}'s": baseline(options.baseline)}
    for name in runnable(options):
        source = program_ir(name, HOST)
        ours = shared_library(OURS, source)
        for measure, compiler in others.items():
            yield Sample(measure, name, run_time_ratios(shared_library(compiler, source), ours)[0])


def cycle_ratios(name: str, target: Target, model: Target) -> Iterator[Sample]:
    source = program_ir(name, target)
    ours, theirs = (loop_cycles(model, run(*compile_command(compiler, target, source, "-", "asm")))
                    for compiler in (OURS, LLC))
    for function in HOT_FUNCTIONS[name]:
        yield Sample(f"loop cycles over llc -O2's, {model.name}", f"{name}.{function}",
                     ours[function] / theirs[function])


def cycles(options: Options) -> Iterator[Sample]:
    for target in MODELLED:
        for name in filter(HOT_FUNCTIONS.__contains__, options.programs):
            yield from cycle_ratios(name, target, target)


def avx512(_: Options) -> Iterator[Sample]:
    """Code for x86-64-v4 is timed if this machine can run it, and else modelled."""
    target = OTHER_CPUS["avx512"]
    for name in AVX512_PROGRAMS:
        if {"avx512bw", "avx512cd", "avx512dq", "avx512vl"} <= HOST_FEATURES:
            libraries = (shared_library(compiler, program_ir(name, target), target) for compiler in (LLC, OURS))
            yield Sample(f"{RUN_TIME}, {target.cpu}", name, run_time_ratios(*libraries)[0])
        else:
            yield from cycle_ratios(name, target, replace(target, name=f"{target.cpu} on znver4", cpu="znver4"))


def grown_modules(shape: str, size: int) -> list[Path]:
    paths = [WORK / f"{shape.replace(' ', '_')}.{units}.ll" for units in (size, 10 * size)]
    for path, units in zip(paths, (size, 10 * size)):
        path.write_text(growth.SHAPES[shape](units))
    return paths


def scaling(_: Options) -> Iterator[Sample]:
    cases = [*((shape, HOST, "") for shape in growth.COMMON_SHAPES), ("a state machine", HOST, ", gotos"),
             ("many globals", ALL_TARGETS["armv7"], ", ARMv7 globals")]
    for shape, target, row in cases:
        small, large = grown_modules(shape, TIMED_GROWTH_SIZE)
        ratio = compare_compiles(target, BESIDE_ITSELF, (OURS, small), (OURS, large))[1]
        yield Sample(f"time for ten times the input{row}", shape, ratio.seconds)
        yield Sample(f"memory for ten times the input{row}", shape, ratio.memory)


def all_scaling(options: Options) -> Iterator[Sample]:
    for shape in options.shapes:
        sources = grown_modules(shape, COUNTED_GROWTH_SIZE)
        for target in {target.arch: target for target in TARGETS}.values():
            small, large = in_parallel(partial(machine_instructions, target), sources)
            yield Sample(f"machine instructions for ten times the input, {target.name}", shape, large / small)
            less, more = (process_cost(OURS, target, source).memory for source in sources)
            yield Sample(f"memory for ten times the input, {target.name}", shape, more / less)


def foreign(_: Options) -> Iterator[Sample]:
    neon, sse = HERE / "foreign" / "neon.c", HERE / "foreign" / "sse.c"
    for kernel in NEON_KERNELS:
        flags = ["-fPIC", f"-DKERNEL={kernel}"]
        ours = shared_library(OURS, clang_ir(AARCH64, neon, WORK / "neon.ll", *flags))
        run("clang-22", *HOST.clang_flags, "-O2", *flags, "-shared", neon, "-o", WORK / "simde.so")
        yield Sample("NEON on avx2: run time over SIMDe's", kernel, run_time_ratios(WORK / "simde.so", ours)[0])
    target = MODELLED[0]
    source = clang_ir(ALL_TARGETS["sse4"], sse, WORK / "sse.ll")
    translated = loop_cycles(target, run(*compile_command(OURS, target, source, "-", "asm")))
    by_simde = loop_cycles(target, run("clang-22", *target.clang_flags, "-O2", "-S", sse, "-o", "-"))
    for kernel, count in translated.items():
        yield Sample(f"SSE on {target.name}: loop cycles over SIMDe's", kernel, count / by_simde[kernel])


def jit(_: Options) -> Iterator[Sample]:
    llvm = run("llvm-config-22", "--cflags", "--ldflags", "--libs").split()
    program = timer("time_jit", f"-I{ROOT / 'include'}", str(BUILD / "libriffle.a"), *llvm)
    ours, theirs = map(float, run(program, stdin=(HERE / "kernel.ll").read_text()).split())
    yield Sample("JIT speed over ORC", "kernel.ll", theirs / ours)
    yield Sample("JIT microseconds", "kernel.ll", ours * 1e6)


def frames(label: str, which: Mesa) -> Iterator[Sample]:
    for name in jit_clients.scene_names():
        for _, ratios in jit_clients.compare(jit_clients.time_scene(which, name)):
            for measure, ratio in zip(("cold first frame", "start of process to first frame", "later frames"), ratios):
                yield Sample(f"{label}: {measure}, over LLVM's", name, ratio)


def mesa(_: Options) -> Iterator[Sample]:
    return frames("system's Mesa", SYSTEM_MESA)


def has_conda(name: str) -> bool:
    if not conda_prefix(name).exists():
        print(f"Left out, since there is no {conda_prefix(name)}; `make conda-clients` makes it.", file=sys.stderr)
    return conda_prefix(name).exists()


def mesa_26(_: Options) -> Iterator[Sample]:
    if has_conda("mesa"):
        yield from frames("Mesa 26", Mesa(conda_prefix("mesa")))


def drjit(_: Options) -> Iterator[Sample]:
    if has_conda("drjit"):
        for name, (compiling, running) in jit_clients.compare(jit_clients.time_kernels):
            yield Sample("Dr.Jit: compile time over LLVM's", name, compiling)
            yield Sample("Dr.Jit: run time over LLVM's", name, running)


SECTIONS: dict[str, Callable[[Options], Iterator[Sample]]] = {
    section.__name__: section
    for section in (compile_time, from_bitcode, whole_build, instructions, own_time, threads, run_time, cycles, avx512,
                    scaling, foreign, jit, mesa, mesa_26, drjit, all_scaling)}


def figure(value: float) -> str:
    return f"{value:.{3 if value < 2 else 2 if value < 1000 else 0}f}"


def table_of(results: dict[str, dict[str, float]]) -> str:
    rows = [["measure", "geometric mean", "lowest", "highest"]]
    for measure, values in results.items():
        ranked = [f"{figure(value)} {case}" for case, value in sorted(values.items(), key=lambda item: item[1])]
        extremes = [ranked[0], ranked[-1]] if len(ranked) > 1 else ["", ""]
        rows.append([measure, figure(geometric_mean(values.values())), *extremes])
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(cell.ljust(width) for cell, width in zip(row, widths))} |\n" for row in rows)


def rewrite(page: str, pattern: str, replacement: str) -> None:
    text, count = re.subn(pattern, replacement, (ROOT / page).read_text())
    assert count == 1, f"{page} has no place for the figures"
    (ROOT / page).write_text(text)


def publish_clients(results: dict[str, dict[str, float]]) -> None:
    clients = {measure: values for measure, values in results.items() if measure.endswith("over LLVM's")}
    rewrite("docs/llvm-api.md", r"(?m)^\| measure .*\n(\|.*\n)+", table_of(clients))
    first, later = (geometric_mean(clients[f"system's Mesa: {measure}, over LLVM's"].values())
                    for measure in ("cold first frame", "later frames"))
    rewrite("README.md", r"[\d.]+ times sooner", f"{1 / first:.1f} times sooner")
    rewrite("README.md", r"later frames take [\d.]+", f"later frames take {later:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS,
                        default=[name for name in SECTIONS if name != "all_scaling"])
    parser.add_argument("--programs", nargs="+", choices=[*PROGRAMS, *LIBRARIES], default=[*PROGRAMS, *LIBRARIES])
    parser.add_argument("--shapes", nargs="+", choices=growth.SHAPES, default=list(growth.SHAPES),
                        help="for all_scaling, which runs only if --only names it")
    parser.add_argument("--baseline", metavar="COMMIT", default=LAST_RELEASE, help="the riffle to compare with")
    parser.add_argument("--chart", type=Path, default=WORK / "speed.svg")
    parser.add_argument("--publish", action="store_true", help="write the figures of Mesa and Dr.Jit into the docs")
    options = parser.parse_args(namespace=Options())
    WORK.mkdir(exist_ok=True)

    results: dict[str, dict[str, float]] = {}
    for section in options.only:
        for sample in SECTIONS[section](options):
            print(f"{sample.measure:56} {sample.case:32} {sample.value:8.3f}", file=sys.stderr, flush=True)
            results.setdefault(sample.measure, {})[sample.case] = sample.value
    print(table_of(results), end="")
    if options.publish:
        publish_clients(results)
    if {"compile_time", "run_time"} <= set(options.only) and (names := runnable(options)):
        speed_ups, run_times = results[SPEED_UP.format(HOST.name)], results[RUN_TIME]
        options.chart.write_text(chart.draw(names, [speed_ups[name] for name in names], list(run_times.values())))
        print(f"\nThe chart is in {options.chart}")


if __name__ == "__main__":
    main()
