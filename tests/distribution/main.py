"""Builds and tests the named packages, or all of them: `make test-distribution PACKAGES="lua fmt:aarch64"`."""

import sys
from pathlib import Path

from distribution import fresh_copy, run_script, settings
from distribution.recipes import RECIPES
from support import ALL_TARGETS

HOST, OTHERS = "sse2", ("aarch64", "armv7", "pwr8")


def check(job: str) -> bool:
    name, _, target = job.partition(":")
    recipe, variables = RECIPES[name], settings(ALL_TARGETS[target or HOST], on_riffle=True)
    folder = fresh_copy(recipe, job.replace(":", "-"))
    log = Path(f"{folder}.log")
    log.unlink(missing_ok=True)
    for step, script in (("build", recipe.build), ("tests", recipe.test)):
        if not run_script(script, folder, variables):
            print(*log.read_text(errors="replace").splitlines()[-15:], f"{job}: its {step} failed; see {log}", sep="\n")
            return False
    print(f"{job}: passed", flush=True)
    return True


def main(jobs: list[str]) -> int:
    jobs = jobs or [*RECIPES, *(f"{name}:{target}" for name, recipe in RECIPES.items() if recipe.is_for_every_target
                                for target in OTHERS)]
    return [check(job) for job in jobs].count(False) != 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
