"""Mesa and Dr.Jit on riffle, over the same on LLVM. Each run is a new process with no cache, on one thread."""

import re
from collections.abc import Callable, Iterator
from statistics import median

from clients import HERE, ON_LLVM, ON_RIFFLE, Mesa, drjit_command, reported, scenes_program
from support import Argument, run, scratch

ROUNDS, FRAMES = 7, 12

Times = dict[str, list[float]]  # by case


def compare(measure: Callable[[list[Argument]], Times]) -> Iterator[tuple[str, list[float]]]:
    """Runs both in turn. For each case, gives the median of each time's ratios."""
    rounds = [(measure(ON_RIFFLE), measure(ON_LLVM)) for _ in range(ROUNDS)]
    for case, times in rounds[0][0].items():
        yield case, [median(ours[case][i] / theirs[case][i] for ours, theirs in rounds) for i in range(len(times))]


def scene_names() -> list[str]:
    return re.findall(r'^    \{"([\w-]+)",', (HERE / "scenes/scenes.c").read_text(), re.M)


def time_scene(mesa: Mesa, name: str) -> Callable[[list[Argument]], Times]:
    """From the shaders' source to the first frame, from the start of the process to that, and for a later frame."""
    def measure(engine: list[Argument]) -> Times:
        with scratch() as folder:
            output = run(*mesa.command(), *engine, scenes_program(), folder, str(FRAMES), name)
        return {name: list(map(float, reported(output, "scene")[0][1:]))}

    return measure


def time_kernels(engine: list[Argument]) -> Times:
    """To compile, and to run."""
    with scratch() as home:
        output = run(*drjit_command(engine, home), str(FRAMES))
    return {name: list(map(float, times)) for name, _, *times in reported(output, "kernel")}
