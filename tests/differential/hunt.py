"""Hunts for wrong code at more length than the tests do: PYTHONPATH=tests python3 -m differential.hunt --help."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from differential import intrinsics, operations
from differential.cases import Case, module_text
from differential.harness import Failure, Harness
from differential.programs import program
from differential.shrink import shrink
from support import BUILD, RIFFLE, TARGETS, in_parallel, scratch

PROGRAMS_PER_BATCH = 250


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="RIFFLE_TARGETS chooses the targets.")
    parser.add_argument("suite", choices=("operations", "intrinsics", "programs"))
    parser.add_argument("--seed", type=int, default=0, help="the first program's, or that of the constant operands")
    parser.add_argument("--count", type=int, default=1000, help="of programs")
    parser.add_argument("--only", default="", help="a regular expression for the names of the cases")
    parser.add_argument("--rounds", type=int, default=16, help="inputs for each case")
    parser.add_argument("--shrink", type=int, default=3, help="how many failing programs to shrink on each target")
    parser.add_argument("--compiler", default=f"{RIFFLE} -verify", help="such as llc-22, to check the interpreter")
    parser.add_argument("--keep", type=Path, default=BUILD / "failures", help="the folder for each failure's IR")
    return parser.parse_args()


def batches(options: argparse.Namespace) -> Iterator[list[Case]]:
    if options.suite != "programs":
        yield (operations.all_cases if options.suite == "operations" else intrinsics.all_cases)(options.seed)
        return
    end, extras = options.seed + options.count, intrinsics.pure_operations()
    for first in range(options.seed, end, PROGRAMS_PER_BATCH):
        yield [program(seed, extras) for seed in range(first, min(first + PROGRAMS_PER_BATCH, end))]


def keep(failure: Failure, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{failure.target.name}-{failure.case.name.replace(':', '-')}.ll"
    path.write_text(f"; {failure}\n{module_text([failure.case])}")
    print(failure, flush=True)


def main() -> int:
    options = parse_arguments()
    checked, failed = 0, dict.fromkeys(TARGETS, 0)
    with scratch() as folder:
        for target in TARGETS:
            (folder / target.name).mkdir()
        harnesses = [Harness(target, folder / target.name, options.rounds, options.compiler.split())
                     for target in TARGETS]
        for batch in batches(options):
            cases = [case for case in batch if re.search(options.only, case.name)]
            checked += len(cases)
            for harness, failures in zip(harnesses, in_parallel(lambda each: each.check(cases), harnesses)):
                for failure in failures:
                    failed[failure.target] += 1
                    shrinks = options.suite == "programs" and failed[failure.target] <= options.shrink
                    keep(shrink(harness, failure) if shrinks else failure, options.keep)
    print(f"of {checked} cases, failed: " + ", ".join(f"{target.name} {count}" for target, count in failed.items()))
    return int(any(failed.values()))


if __name__ == "__main__":
    sys.exit(main())
