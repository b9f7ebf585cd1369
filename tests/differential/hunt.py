"""Hunts for wrong code at more length than the tests do: PYTHONPATH=tests python3 -m differential.hunt --help."""

import argparse
import gc
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache, partial
from pathlib import Path
from tempfile import mkdtemp

from differential import edges, idioms, intrinsics, operations, patterns
from differential.batch import Batch
from differential.cases import Case, module_text
from differential.harness import CASES_PER_MODULE, CHECKED_RIFFLE, Failure, Harness
from differential.llc_faults import llc_may_differ
from differential.programs import program
from differential.shrink import shrink
from support import BUILD, TARGETS, Argument, Target, scratch

PROGRAMS_PER_BATCH = 1000
# Each batch of programs takes the next of these.
BATCH_FLAGS = ((), ("-relocation-model=static",), ("-O1",), ("-O0",), ("-O3",))
LLC = ("llc-22", "-O1")
FIXED_SUITES: dict[str, Callable[[int], list[Case]]] = {
    "operations": operations.all_cases, "idioms": idioms.all_cases, "intrinsics": intrinsics.all_cases,
    "patterns": patterns.all_cases, "edges": edges.all_cases}

Tallies = dict[str, Counter[str]]  # by the target's name


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="RIFFLE_TARGETS chooses the targets.")
    parser.add_argument("suite", choices=("programs", *FIXED_SUITES))
    parser.add_argument("--seed", type=int, default=0, help="the first program's, or that of the constant operands")
    parser.add_argument("--count", type=int, default=1000, help="of programs")
    parser.add_argument("--only", default="", help="a regular expression for the names of the cases")
    parser.add_argument("--rounds", type=int, default=16, help="inputs for each case")
    parser.add_argument("--jobs", type=int, default=1, help="processes")
    parser.add_argument("--shrink", type=int, default=1, help="failing programs to shrink, for each batch and target")
    parser.add_argument("--level", choices="0123", help="of optimization, in place of each batch's own")
    parser.add_argument("--llc", action="store_true", help="check llc's code instead, where it can compile the case")
    parser.add_argument("--keep", type=Path, default=BUILD / "failures", help="the folder for each failure's IR")
    return parser.parse_args()


@lru_cache(maxsize=None)
def fixed_cases(suite: str, seed: int, only: str) -> list[Case]:
    return [case for case in FIXED_SUITES[suite](seed) if re.search(only, case.name)]


def shares(options: argparse.Namespace) -> list[range]:
    """For each batch its seeds, or its indices in a fixed suite."""
    if options.suite == "programs":
        whole, size = range(options.seed, options.seed + options.count), PROGRAMS_PER_BATCH
    else:
        whole, size = range(len(fixed_cases(options.suite, options.seed, options.only))), CASES_PER_MODULE
    return [whole[max(start, 0):start + size] for start in range(-(whole.start % size), len(whole), size)]


def compiler_for(options: argparse.Namespace, share: range) -> tuple[Argument, ...]:
    """A program's flags follow from its seed, since batches begin at multiples of their size."""
    if options.llc:
        return LLC
    index = share.start // PROGRAMS_PER_BATCH if options.suite == "programs" else 0
    return (*CHECKED_RIFFLE, *BATCH_FLAGS[index % len(BATCH_FLAGS)],
            *([f"-O{options.level}"] if options.level else []))


def cases_of(options: argparse.Namespace, share: range) -> list[Case]:
    if options.suite != "programs":
        return fixed_cases(options.suite, options.seed, options.only)[share.start:share.stop]
    is_wide = all(target.has_avx512 for target in TARGETS)
    return [case for case in (program(seed, is_wide) for seed in share) if re.search(options.only, case.name)]


@lru_cache(maxsize=None)
def harness_for(target: Target, folder: Path, rounds: int, compiler: tuple[Argument, ...]) -> Harness:
    return Harness(target, Path(mkdtemp(dir=folder)), rounds, compiler)


def keep(failure: Failure, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{failure.target.name}-{failure.case.name.replace(':', '-')}.ll"
    path.write_text(f"; {failure}\n{module_text([failure.case])}")
    print(failure, flush=True)


def hunt(options: argparse.Namespace, folder: Path, share: range) -> Tallies:
    batch, tallies = Batch(cases_of(options, share), options.rounds), {}
    for target in TARGETS:
        harness = harness_for(target, folder, options.rounds, compiler_for(options, share))
        harness.tally.clear()
        if options.llc:
            cases = [case for case in batch.cases
                     if intrinsics.suits_llc(case, target) and not llc_may_differ(case, target)]
            failures = [failure for failure in harness.check(cases) if not failure.is_refusal]
        else:
            failures = harness.check_batch(batch)
        tallies[target.name] = harness.tally + Counter(failed=len(failures))
        for index, failure in enumerate(failures):
            shrinks = options.suite == "programs" and index < options.shrink
            keep(shrink(harness, failure) if shrinks else failure, options.keep)
    return tallies


def main() -> int:
    options, start, done = parse_arguments(), time.monotonic(), 0
    batches, totals = shares(options), {target.name: Counter[str]() for target in TARGETS}
    gc.set_threshold(100_000)
    with scratch() as folder, ProcessPoolExecutor(options.jobs) as pool:
        work = partial(hunt, options, folder)
        for share, tallies in zip(batches, pool.map(work, batches) if options.jobs > 1 else map(work, batches)):
            done += len(share)
            for name, tally in tallies.items():
                totals[name] += tally
            print(f"{done} of {sum(map(len, batches))} in {time.monotonic() - start:.0f} s, "
                  f"{sum(total['failed'] for total in totals.values())} failures", flush=True)
    for name, total in totals.items():
        print(f"{name}: {total['agreed']} functions agree in {total['rounds']} rounds, {total['failed']} fail, "
              f"{done - total['agreed'] - total['failed']} were not compared")
    return int(any(total["failed"] or not total["agreed"] for total in totals.values()))


if __name__ == "__main__":
    sys.exit(main())
