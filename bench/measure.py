"""The measurements that the benchmarks are made of."""

import re
import statistics
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from inputs import HERE, WORK, earlier_riffle, run_slow
from support import ALL_TARGETS, RIFFLE, Argument, Target, run, scratch

HOST = ALL_TARGETS["avx2"]

CLOCK_RESOLUTION = 1e-5
PAIRING_SECONDS = 0.08

# llvm-mca has a model of each of these CPUs.
MODELLED = [replace(ALL_TARGETS["aarch64"], name="neoverse-n1", cpu="neoverse-n1"),
            replace(ALL_TARGETS["armv7"], name="cortex-a57", cpu="cortex-a57"), ALL_TARGETS["pwr9"]]


class Compiler(NamedTuple):
    name: str
    command: list[Argument]


OURS = Compiler("riffle", [RIFFLE, "-O2", "-threads=1"])
OURS_O0 = Compiler("riffle-O0", [RIFFLE, "-O0", "-threads=1"])
OURS_ON_TWO_THREADS = Compiler("riffle-threads", [RIFFLE, "-O2", "-threads=2"])
LLC = Compiler("llc", ["llc-22", "-O2"])
LLC_O0 = Compiler("llc-O0", ["llc-22", "-O0"])


class Cost(NamedTuple):
    seconds: float
    wall_seconds: float
    memory: float


class Effort(NamedTuple):
    """A comparison goes on until it has had both."""
    seconds: float
    rounds: int


def baseline(revision: str) -> Compiler:
    program = earlier_riffle(revision)
    return Compiler("baseline", [program, "-O2", *(["-threads=1"] if "-threads" in run(program, "--help") else [])])


@cache
def timer(name: str, *flags: str) -> Path:
    run("cc", "-O2", HERE / f"{name}.c", *flags, "-lm", "-o", WORK / name)
    return WORK / name


@cache
def empty_module() -> Path:
    (WORK / "empty.ll").touch()
    return WORK / "empty.ll"


def instruction_count(source: Path) -> int:
    return len(re.findall(r"^  [%a-z]", source.read_text(), re.MULTILINE))


def compile_command(compiler: Compiler, target: Target, source: Path, output: Argument,
                    kind: str = "obj") -> list[Argument]:
    return [*compiler.command, *target.flags, "-relocation-model=pic", f"-filetype={kind}", source, "-o", output]


def process_cost(compiler: Compiler, target: Target, source: Path) -> Cost:
    report = run(timer("time_command"), *compile_command(compiler, target, source, "/dev/null"))
    return Cost(*map(float, report.split()))


def compile_cost(compiler: Compiler, target: Target, source: Path) -> Cost:
    """Times less start-up, which is the time for an empty file just before; and peak memory."""
    process_cost(compiler, target, empty_module())  # a run that follows another program's finds the caches cold
    costs: list[Cost] = []
    end = time.monotonic() + PAIRING_SECONDS
    while not costs or time.monotonic() < end:
        start_up, whole = (process_cost(compiler, target, path) for path in (empty_module(), source))
        costs.append(Cost(whole.seconds - start_up.seconds, whole.wall_seconds - start_up.wall_seconds, whole.memory))
    return Cost(*(max(part, CLOCK_RESOLUTION) for part in median_cost(costs)))


def median_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(*(statistics.median(parts) for parts in zip(*costs)))


def compare_compiles(target: Target, effort: Effort, *jobs: tuple[Compiler, Path]) -> list[Cost]:
    """Runs each compiler on its source in turn, round after round, so that all meet the same noise. Gives the first's
    median cost, and for each other the median of its cost over the first's."""
    rounds: list[list[Cost]] = []
    end = time.monotonic() + effort.seconds
    while len(rounds) < effort.rounds or time.monotonic() < end:
        first, *others = (compile_cost(compiler, target, source) for compiler, source in jobs)
        rounds.append([first, *(Cost(*(part / unit for part, unit in zip(each, first))) for each in others)])
    return [median_cost(column) for column in zip(*rounds)]


@cache
def process_instructions(target: Target, source: Path) -> int:
    with scratch() as folder:
        run_slow("valgrind", "--tool=callgrind", f"--callgrind-out-file={folder / 'counts'}",
                 *compile_command(OURS, target, source, "/dev/null"))
        return int(re.findall(r"^summary: (\d+)", (folder / "counts").read_text(), re.MULTILINE)[0])


def machine_instructions(target: Target, source: Path) -> int:
    """How many riffle executes, less those for an empty file. The machine's load does not move this."""
    return process_instructions(target, source) - process_instructions(target, empty_module())


def shared_library(compiler: Compiler, source: Path, target: Target = HOST) -> Path:
    code = source.with_suffix(f".{compiler.name}.o")
    run(*compile_command(compiler, target, source, code))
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
            branch = re.match(r"\t(?:[bj]|[ct]bn?z).*(\.LBB\w+)", line)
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
