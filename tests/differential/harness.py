"""Compiles cases, runs them, and has what they store compared with what the interpreter stores."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from differential.batch import Batch, pipe
from differential.cases import Case, module_text
from differential.compare import Verdict, compare
from differential.emulation import emulator_for, without_misread_instructions
from support import RIFFLE, Argument, Target, attempt, emulator, run, scratch

CASES_PER_MODULE = 4000
CHECKED_RIFFLE = (RIFFLE, "-verify")
NOT_COMPILED = "not compiled"


@dataclass(frozen=True)
class Failure:
    case: Case
    target: Target
    problem: str

    @property
    def is_refusal(self) -> bool:
        return self.problem.startswith(NOT_COMPILED)

    def __str__(self) -> str:
        return f"{self.target.name}: {self.case.name}: {self.problem}"


def _complaint(*command: Argument) -> Optional[str]:
    result = attempt(*command)
    message = result.stderr.partition("\n")[0].rpartition("error: ")[2]
    return f"{NOT_COMPILED} ({result.returncode}): {message[:200]}" if result.returncode else None


class Harness:
    """For one target. `compiler` is a command that takes llc's flags."""

    def __init__(self, target: Target, folder: Path, rounds: int, compiler: Sequence[Argument] = CHECKED_RIFFLE):
        self.target, self.folder, self.rounds, self.compiler = target, folder, rounds, compiler
        self.tally: Counter[str] = Counter()  # of the cases that agreed, and of their rounds that were compared
        self.object, self.assembly = folder / "cases.o", folder / "cases.s"
        self.runner, self.program = folder / "runner.o", folder / "cases"
        here, cpu = Path(__file__).parent, [f"-march={target.cpu}"] if target.arch == "x86" else []
        run(target.tool("gcc"), "-O1", *cpu, "-r", here / "runner.c", here / "registers" / f"{target.arch}.S",
            "-o", self.runner)

    def _compile(self, batch: Batch, output: Path) -> Optional[str]:
        """Gives the complaint, if there is one."""
        source = self.folder / "cases.ll"
        source.write_text(batch.text)
        return _complaint(self.compiler[0], *self.target.flags, "-relocation-model=pic", *self.compiler[1:],
                          f"-filetype={'obj' if output == self.object else 'asm'}", source, "-o", output)

    def _link(self, code: Path) -> Optional[str]:
        return _complaint(self.target.tool("gcc"), "-static", self.runner, code, "-lstdc++", "-lm",
                          "-o", self.program)

    def build(self, batch: Batch) -> Optional[str]:
        return self._compile(batch, self.object) or self._link(self.object)

    def execute(self, batch: Batch, other_emulator: Sequence[str] = ()) -> list[bytes]:
        """What was last built."""
        command: list[Argument] = [*(other_emulator or emulator(self.target)), self.program]
        return batch.split(pipe(command, batch.requests(self.target.big_endian)))

    def _refusals(self, batch: Batch) -> list[Failure]:
        problem, cases = self.build(batch), batch.cases
        if problem is None:
            return []
        if len(cases) == 1:
            return [Failure(cases[0], self.target, problem)]
        step = -(-len(cases) // 8)
        refusals = [each for start in range(0, len(cases), step)
                    for each in self._refusals(Batch(cases[start:start + step], self.rounds))]
        return refusals or [Failure(case, self.target, f"{problem}, but only among other cases") for case in cases]

    def _second_opinion(self, case: Case, got: bytes, verdict: Verdict) -> Verdict:
        """A failure may come of ARMv7's denormals, or of an instruction that the emulator gets wrong."""
        batch = Batch([case], self.rounds)
        if self.target.arch == "armv7" and not case.is_straight and "x float>" in batch.text:
            return compare(self.target, case, got, batch.exact(self.target)[0], batch.partly_flushed())
        if not self.target.emulator or self._compile(batch, self.assembly):
            return verdict
        original = self.assembly.read_text()
        mended = without_misread_instructions(self.target, original)
        sound_emulator = emulator_for(self.target, original)
        self.assembly.write_text(mended)
        if (mended, sound_emulator) == (original, emulator(self.target)) or self._link(self.assembly):
            return verdict
        return compare(self.target, case, self.execute(batch, sound_emulator)[0], batch.exact(self.target)[0],
                       batch.loose(self.target)[0])

    def check_batch(self, batch: Batch) -> list[Failure]:
        failures = self._refusals(batch) if batch.cases else []
        if failures or not batch.cases:
            refused = {id(failure.case) for failure in failures}
            return failures + self.check([case for case in batch.cases if id(case) not in refused])
        results = self.execute(batch)
        for case, got, exact, loose in zip(batch.cases, results, batch.exact(self.target),
                                           batch.loose_where_needed(self.target, results)):
            verdict = compare(self.target, case, got, exact, loose)
            rounds, problem = self._second_opinion(case, got, verdict) if verdict.problem else verdict
            if problem:
                failures.append(Failure(case, self.target, problem))
            elif rounds:
                self.tally["agreed"] += 1
                self.tally["rounds"] += rounds
        return failures

    def check(self, cases: Sequence[Case]) -> list[Failure]:
        return [failure for start in range(0, len(cases), CASES_PER_MODULE)
                for failure in self.check_batch(Batch(cases[start:start + CASES_PER_MODULE], self.rounds))]


def check(target: Target, cases: Sequence[Case], rounds: int,
          compiler: Sequence[Argument] = CHECKED_RIFFLE) -> list[Failure]:
    with scratch() as folder:
        return Harness(target, folder, rounds, compiler).check(cases)


def report(failures: Sequence[Failure], limit: int = 20) -> str:
    """The first few, and the IR of the very first."""
    lines = [f"{len(failures)} failed", *map(str, failures[:limit])]
    return "\n".join(lines + [module_text([failure.case]) for failure in failures[:1]])
