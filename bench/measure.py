"""The measurements that the benchmarks are made of."""

import re
import statistics
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from support import ALL_TARGETS, BUILD, RIFFLE, Argument, Target, clang_ir, run

HERE = Path(__file__).resolve().parent
WORK = BUILD / "bench"
HOST = ALL_TARGETS["avx2"]
COMPILERS = {"riffle": [str(RIFFLE), "-O2"], "llc -O2": ["llc-22", "-O2"], "llc -O0": ["llc-22", "-O0"]}

CLOCK_RESOLUTION = 1e-5
PAIRING_SECONDS, COMPARING_SECONDS, LEAST_ROUNDS = 0.25, 18, 15

# llvm-mca has a model of each of these CPUs.
MODELLED = [replace(ALL_TARGETS["aarch64"], name="neoverse-n1", cpu="neoverse-n1"),
            replace(ALL_TARGETS["armv7"], name="cortex-a57", cpu="cortex-a57"), ALL_TARGETS["pwr9"]]


class Cost(NamedTuple):
    seconds: float
    memory: float


@cache
def timer(name: str, *flags: str) -> Path:
    run("cc", "-O2", HERE / f"{name}.c", *flags, "-lm", "-o", WORK / name)
    return WORK / name


@cache
def program_ir(name: str, target: Target) -> Path:
    return clang_ir(target, HERE / "programs" / f"{name}.c", WORK / f"{name}.{target.name}.ll", "-fPIC", "-DNDEBUG")


def instruction_count(source: Path) -> int:
    return len(re.findall(r"^  [%a-z]", source.read_text(), re.MULTILINE))


def compile_command(compiler: str, target: Target, source: Path, output: Argument, kind: str = "obj") -> list[Argument]:
    return [*COMPILERS[compiler], *target.flags, "-relocation-model=pic", f"-filetype={kind}", source, "-o", output]


def process_cost(compiler: str, target: Target, source: Path) -> Cost:
    report = run(timer("time_command"), *compile_command(compiler, target, source, "/dev/null"))
    return Cost(*map(float, report.split()))


def compile_cost(compiler: str, target: Target, source: Path) -> Cost:
    """CPU time less start-up, which is the time for an empty file just before; and peak memory."""
    empty = WORK / "empty.ll"
    empty.touch()
    process_cost(compiler, target, empty)  # a run that follows another program's finds the caches cold
    costs: list[Cost] = []
    end = time.monotonic() + PAIRING_SECONDS
    while not costs or time.monotonic() < end:
        start_up, whole = (process_cost(compiler, target, path) for path in (empty, source))
        costs.append(Cost(whole.seconds - start_up.seconds, whole.memory))
    cost = median_cost(costs)
    return Cost(max(cost.seconds, CLOCK_RESOLUTION), cost.memory)


def median_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs), statistics.median(cost.memory for cost in costs))


def compare_compiles(target: Target, *jobs: tuple[str, Path]) -> list[Cost]:
    """Runs each compiler on its source in turn, for many rounds, so that all meet the same noise. Gives the first's
    median cost, and for each other the median of its cost over the first's."""
    rounds: list[list[Cost]] = []
    end = time.monotonic() + COMPARING_SECONDS
    while len(rounds) < LEAST_ROUNDS or time.monotonic() < end:
        first, *others = (compile_cost(compiler, target, source) for compiler, source in jobs)
        rounds.append([first, *(Cost(each.seconds / first.seconds, each.memory / first.memory) for each in others)])
    return [median_cost(column) for column in zip(*rounds)]


def shared_library(compiler: str, source: Path) -> Path:
    code = source.with_suffix(f".{compiler.replace(' ', '')}.o")
    run(*compile_command(compiler, HOST, source, code))
    run("cc", "-shared", "-Wl,-Bsymbolic", code, "-lm", "-o", code.with_suffix(".so"))
    return code.with_suffix(".so")


def run_time_ratios(*libraries: Path) -> list[float]:
    """Of each library after the first, to the first."""
    return [float(ratio) for ratio in run(timer("time_runs"), *libraries).split()[1:]]


def hot_loops(assembly: str) -> dict[str, list[str]]:
    """By function, the instructions of its longest loop that has no other loop inside."""
    loops: dict[str, list[str]] = {}
    labels: dict[str, int] = {}
    instructions: list[str] = []
    function = ""
    for line in assembly.splitlines():
        if label := re.match(r"([\w.]+):", line):
            labels[label[1]] = len(instructions)
            function = function if label[1].startswith(".L") else label[1]
        elif re.match(r"\t[a-z]", line):
            instructions.append(re.split(r"\s(?://|@|#)\s", line)[0])
            branch = re.match(r"\t(?:b|[ct]bn?z).*(\.LBB\w+)", line)
            if branch and branch[1] in labels:
                loops[function] = max(loops.get(function, []), instructions[labels[branch[1]]:], key=len)
                labels.clear()
    return loops


def loop_cycles(target: Target, assembly: str) -> dict[str, float]:
    cycles = {}
    for function, loop in hot_loops(assembly).items():
        report = run("llvm-mca-22", f"-mtriple={target.triple}", f"-mcpu={target.cpu}", "-iterations=100",
                     "-all-views=false", "-summary-view", stdin="\n".join(loop) + "\n")
        cycles[function] = int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / 100
    return cycles
