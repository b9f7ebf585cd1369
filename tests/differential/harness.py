"""Compiles cases, runs them, and compares what they store with what the interpreter stores."""

import math
import re
import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from differential.cases import Case, module_text
from differential.values import Type, float_of, samples, unpack
from support import RIFFLE, TIMEOUT_SECONDS, Argument, Target, attempt, emulator, link, run, scratch, tool

FUSES, FLUSHES_DENORMALS = 1, 2  # as in src/interp/evaluate.h
CASES_PER_MODULE = 4000

# QEMU's vector instructions for these, on POWER, spoil the lanes beside a NaN.
CONVERSIONS = r"fpto[su]i|fcvt[a-z][su]|vcvt|cvtt?p[sd]2dq|vct[su]xs|xvcv[sd]p[su]x"


@dataclass(frozen=True)
class Failure:
    case: Case
    target: Target
    problem: str

    def __str__(self) -> str:
        return f"{self.target.name}: {self.case.name}: {self.problem}"


def _pipe(command: Sequence[Argument], data: bytes) -> bytes:
    result = subprocess.run([str(part) for part in command], input=data, capture_output=True,
                            timeout=TIMEOUT_SECONDS, check=False)
    if result.returncode != 0:
        raise AssertionError(f"{command[0]} exited with {result.returncode}: {result.stderr.decode()[:2000]}")
    return result.stdout


def _show(type_: Type, data: bytes, big_endian: bool) -> str:
    return f"{type_.suffix}[{' '.join(f'{lane:x}' for lane in unpack(type_, data, big_endian))}]"


def _lanes_agree(type_: Type, left: int, right: int) -> bool:
    return left == right or (type_.is_float and all(math.isnan(float_of(lane, type_.bits)) for lane in (left, right)))


class Harness:
    """For one target. `compiler` is a command that takes llc's flags."""

    def __init__(self, target: Target, folder: Path, rounds: int, compiler: Sequence[Argument] = (RIFFLE, "-verify")):
        self.target, self.folder, self.rounds, self.compiler = target, folder, rounds, compiler
        self.source, self.object, self.runner = folder / "cases.ll", folder / "cases.o", folder / "runner.o"
        run(target.tool("gcc"), "-O1", "-c", Path(__file__).with_name("runner.c"), "-o", self.runner)

    def compile(self, cases: Sequence[Case]) -> Optional[str]:
        """Gives the complaint, if there is one."""
        self.source.write_text(module_text(cases))
        result = attempt(self.compiler[0], *self.target.flags, *self.compiler[1:], "-relocation-model=pic",
                         "-filetype=obj", self.source, "-o", self.object)
        message = result.stderr.partition("\n")[0].rpartition("error: ")[2]
        return f"not compiled ({result.returncode}): {message}" if result.returncode else None

    def _refusals(self, cases: Sequence[Case]) -> list[Failure]:
        problem = self.compile(cases)
        if problem is None:
            return []
        if len(cases) == 1:
            return [Failure(cases[0], self.target, problem)]
        step = -(-len(cases) // 8)
        return [each for start in range(0, len(cases), step) for each in self._refusals(cases[start:start + step])]

    def _input_bytes(self, case: Case) -> int:
        """QEMU's cvtdq2pd reads a whole vector from memory, where the real one reads half."""
        over_reads = self.target.arch == "x86" and self.target.emulator and any("tofp" in line for line in case.lines)
        return case.input_bytes + (16 if over_reads and case.inputs and not case.is_aligned else 0)

    def _inputs(self, case: Case) -> list[bytes]:
        ends = [offset for offset, _ in case.inputs[1:]] + [self._input_bytes(case)]
        columns = [[data.ljust(end - offset, b"\x5a") for data in samples(operand, position % 8, self.rounds,
                                                                          self.target.big_endian)]
                   for position, ((offset, operand), end) in enumerate(zip(case.inputs, ends))]
        return [b"".join(row) for row in zip(*columns)] if columns else [b""] * self.rounds

    def _compare_round(self, case: Case, got: bytes, expected: Sequence[bytes]) -> Optional[str]:
        """Each begins with its outcome. The expected ones differ in fusing and flushing."""
        if expected[0][0] or (not case.is_straight and expected[0] != expected[-1]):
            return None
        if got[0]:
            return "crashed"
        big_endian, rest = self.target.big_endian, bytearray(got)
        for offset, type_ in case.outputs:
            span = slice(1 + offset, 1 + offset + type_.size)
            rest[span] = expected[0][span]
            if got[span] == expected[0][span]:
                continue
            for lane, *right in zip(*(unpack(type_, data[span], big_endian) for data in (got, *expected))):
                if not any(_lanes_agree(type_, lane, each) for each in right):
                    return (f"at offset {offset} got {_show(type_, got[span], big_endian)}, "
                            f"not {_show(type_, expected[0][span], big_endian)}")
        return None if rest == expected[0] else "stored outside its results"

    def _misleads_emulator(self, case: Case, data: bytes) -> bool:
        if self.target.arch != "power" or not re.search(CONVERSIONS, case.name):
            return False
        return any(len({math.isnan(float_of(lane, each.type.bits))
                        for lane in unpack(each.type, data[at:at + each.type.size], self.target.big_endian)}) > 1
                   for at, each in case.inputs if each.type.is_float)

    def _compare(self, case: Case, got: bytes, expected: Sequence[bytes]) -> Optional[str]:
        size = case.output_bytes + 1
        if case.is_straight and all(expected[0][::size]):
            return "the interpreter runs none of its rounds"
        for index in range(self.rounds if got != expected[0] else 0):
            span = slice(index * size, (index + 1) * size)
            problem = got[span] != expected[0][span] and self._compare_round(case, got[span],
                                                                             [each[span] for each in expected])
            data = self._inputs(case)[index] if problem else b""
            if problem and not self._misleads_emulator(case, data):
                shown = [_show(each.type, data[offset:offset + each.type.size], self.target.big_endian)
                         for offset, each in case.inputs[:4]]
                return f"{problem}, for {' '.join(shown)}"
        return None

    def _run(self, cases: Sequence[Case]) -> list[Failure]:
        requests = b"".join(struct.pack("<3H", self.rounds, self._input_bytes(case), case.output_bytes)
                            + b"".join(self._inputs(case)) for case in cases)
        program = link(self.target, [self.runner, self.object], self.folder / "cases")
        got = _pipe([*emulator(self.target), program], requests)
        modes = [0, FUSES | (FLUSHES_DENORMALS if self.target.arch == "armv7" else 0)]
        needs_both = self.target.arch == "armv7" or any("fmuladd" in line for c in cases for line in c.declarations)
        expected = [_pipe([tool("tool_interpreter"), self.target.triple, self.source, str(mode)], requests)
                    for mode in modes[:1 + needs_both]]
        failures, start = [], 0
        for case in cases:
            span = slice(start, start + self.rounds * (case.output_bytes + 1))
            problem = self._compare(case, got[span], [each[span] for each in expected])
            failures += [Failure(case, self.target, problem)] if problem else []
            start = span.stop
        return failures

    def check(self, cases: Sequence[Case]) -> list[Failure]:
        failures = []
        for start in range(0, len(cases), CASES_PER_MODULE):
            batch = cases[start:start + CASES_PER_MODULE]
            refusals = self._refusals(batch)
            refused = {id(failure.case) for failure in refusals}
            batch = [case for case in batch if id(case) not in refused]
            problem = self.compile(batch) if batch and refusals else None
            if problem:
                raise AssertionError(f"{self.target.name}: cases that compile apart are together {problem}")
            failures += refusals + (self._run(batch) if batch else [])
        return failures


def check(target: Target, cases: Sequence[Case], rounds: int,
          compiler: Sequence[Argument] = (RIFFLE, "-verify")) -> list[Failure]:
    with scratch() as folder:
        return Harness(target, folder, rounds, compiler).check(cases)


def report(failures: Sequence[Failure], limit: int = 20) -> str:
    """The first few, and the IR of the very first."""
    lines = [f"{len(failures)} failed", *map(str, failures[:limit])]
    return "\n".join(lines + [module_text([failure.case]) for failure in failures[:1]])
