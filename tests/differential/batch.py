"""A module of cases, with its inputs and with the interpreter's results, which targets of one byte order share."""

import random
import struct
import subprocess
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from tempfile import TemporaryFile

from differential.cases import Case, module_text
from differential.values import samples
from support import ALL_TARGETS, TIMEOUT_SECONDS, Argument, Target, scratch, tool

FUSES, FLUSHES_DENORMALS = 1, 2  # as in src/interp/evaluate.h
MIXTURES = 32


def pipe(command: Sequence[Argument], data: bytes) -> bytes:
    """By way of files, which for many megabytes are far cheaper than pipes."""
    with TemporaryFile(buffering=0) as source, TemporaryFile(buffering=0) as sink:
        source.write(data)
        source.seek(0)
        result = subprocess.run([str(part) for part in command], stdin=source, stdout=sink, stderr=subprocess.PIPE,
                                timeout=TIMEOUT_SECONDS, check=False)
        if result.returncode != 0:
            raise AssertionError(f"{command[0]} exited with {result.returncode}: {result.stderr.decode()[:2000]}")
        sink.seek(0)
        return sink.read()


def inputs(case: Case, rounds: int, big_endian: bool) -> list[bytes]:
    """The input buffer of each round."""
    ends = [offset for offset, _ in case.inputs[1:]] + [case.input_bytes]
    columns = [samples(operand, position % 8, rounds, big_endian, end - offset)
               for position, ((offset, operand), end) in enumerate(zip(case.inputs, ends))]
    return list(map(b"".join, zip(*columns))) if columns else [b""] * rounds


class Batch:
    """Requests and results are as protocol.h describes them."""

    def __init__(self, cases: Sequence[Case], rounds: int):
        self.cases, self.rounds = cases, rounds
        self._requests: dict[bool, bytes] = {}
        self._results: dict[tuple[bool, int, int], list[bytes]] = {}

    @cached_property
    def text(self) -> str:
        return module_text(self.cases)

    def requests(self, big_endian: bool) -> bytes:
        if big_endian not in self._requests:
            self._requests[big_endian] = b"".join(
                part for case in self.cases
                for part in (struct.pack("<3H", self.rounds, case.input_bytes, case.output_bytes),
                             *inputs(case, self.rounds, big_endian)))
        return self._requests[big_endian]

    def split(self, results: bytes) -> list[bytes]:
        """Into those of each case."""
        ends = list(accumulate(self.rounds * (case.output_bytes + 1) for case in self.cases))
        if len(results) != ends[-1]:
            raise AssertionError(f"{len(results)} bytes of results, not {ends[-1]}")
        return [results[start:end] for start, end in zip([0, *ends], ends)]

    def _interpret(self, big_endian: bool, flags: int, exempt: int = 0) -> list[bytes]:
        if (big_endian, flags, exempt) not in self._results:
            with scratch() as folder:
                source, triple = folder / "cases.ll", ALL_TARGETS["pwr9be" if big_endian else "pwr9"].triple
                source.write_text(self.text)
                results = pipe([tool("tool_interpreter"), triple, source, str(flags), str(exempt)],
                               self.requests(big_endian))
            self._results[big_endian, flags, exempt] = self.split(results)
        return self._results[big_endian, flags, exempt]

    def exact(self, target: Target) -> list[bytes]:
        return self._interpret(target.big_endian, 0)

    def loose(self, target: Target) -> list[bytes]:
        """The results where the target may fuse products or flush denormals."""
        return self._interpret(target.big_endian, self._liberties(target))

    def _liberties(self, target: Target) -> int:
        return FUSES * ("@llvm.fmuladd" in self.text) | FLUSHES_DENORMALS * (target.arch == "armv7")

    def loose_where_needed(self, target: Target, got: list[bytes]) -> list[bytes]:
        """As `loose`, for the cases whose results are not the exact ones."""
        results = list(self.exact(target))
        inexact = [index for index, exact in enumerate(results) if exact != got[index]]
        if inexact and self._liberties(target):
            for index, loose in zip(inexact, Batch([self.cases[each] for each in inexact], self.rounds).loose(target)):
                results[index] = loose
        return results

    def partly_flushed(self) -> bytes:
        """For a lone case: in each round, results that differ from the exact ones if flushing in some nodes gives any.

        The interpreter flushes only in the operations that llc gives to NEON, but some of those may be folded.
        """
        rng, size = random.Random(0), self.cases[0].output_bytes + 1
        exact, *mixed = (self._interpret(False, FLUSHES_DENORMALS, exempt)[0]
                         for exempt in (2 ** 64 - 1, 0, *(rng.getrandbits(64) for _ in range(MIXTURES))))
        spans = [slice(start, start + size) for start in range(0, len(exact), size)]
        return b"".join(next((each[span] for each in mixed if each[span] != exact[span]), exact[span])
                        for span in spans)
