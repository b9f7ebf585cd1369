"""Builds a C program through clang's IR with riffle, and compares what it prints with what LLVM's code prints."""

import hashlib
import os
import subprocess
import unittest
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, TypeVar

from support import BUILD, Target, clang_ir, emulator, execute, in_parallel, link, llc_object, riffle_object, scratch

SOURCES = Path(__file__).resolve().parent / "sources"
CACHE = BUILD / "tests" / "programs"

# Debian keeps the header-only libraries among the host's headers.
INCLUDES = ("-idirafter", "/usr/include")

Case = TypeVar("Case")


@dataclass(frozen=True)
class Reference:
    ir: Path
    output: Optional[str]  # None if the program ran out of time


def reference(target: Target, name: str, text: str, flags: Sequence[str] = (), seconds: float = 300) -> Reference:
    """clang's IR for the program and the output of LLVM's code for it. Both are kept for later runs."""
    key = hashlib.sha256(repr((text, (SOURCES / "digest.h").read_text(), [*flags], target)).encode()).hexdigest()[:12]
    folder = CACHE / f"{name}-{target.name}-{key}"
    ir, output, done = folder / "program.ll", folder / "output.txt", folder / "done"
    if not done.exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "program.c").write_text(text)
        clang_ir(target, folder / "program.c", ir, "-w", f"-I{SOURCES}", *INCLUDES, *flags)
        with scratch() as work:
            program = link(target, [llc_object(target, ir, work / "llvm.o")], work / "llvm")
            try:
                output.write_bytes(subprocess.run([*emulator(target), program], capture_output=True, check=True,
                                                  timeout=seconds).stdout)
            except subprocess.TimeoutExpired:
                pass
        done.touch()
    return Reference(ir, output.read_text() if output.exists() else None)


def source_reference(target: Target, name: str, flags: Sequence[str] = ()) -> Reference:
    return reference(target, name, (SOURCES / f"{name}.c").read_text(), flags)


def check_output(expected: Reference, output: str) -> None:
    wanted = (expected.output or "").splitlines()
    if not wanted:
        raise AssertionError(f"LLVM's code for {expected.ir} printed nothing")
    for want, got in zip([*wanted, "the end"], [*output.splitlines(), "the end"]):
        if want != got:
            raise AssertionError(f"LLVM's code printed '{want}', but riffle's '{got}'")


def check_program(target: Target, expected: Reference, *riffle_flags: str, mode: str = "-static") -> None:
    try:
        with scratch() as work:
            code = riffle_object(target, expected.ir, work / "riffle.o", *riffle_flags)
            check_output(expected, execute(target, link(target, [code], work / "riffle", mode)))
    except (AssertionError, subprocess.TimeoutExpired) as error:
        raise AssertionError(f"{expected.ir}: {error}") from None


def count_from(variable: str, default: int) -> int:
    return int(os.environ.get(variable, default))


class ProgramTest(unittest.TestCase):
    def check_all(self, check: Callable[[Case], None], cases: Iterable[Case]) -> None:
        """Checks the cases side by side, and reports every one that fails."""
        def failure(case: Case) -> Optional[str]:
            try:
                check(case)
            except AssertionError as error:
                return f"{getattr(case, 'name', '')} {error}".strip()
            return None

        failures = [message for message in in_parallel(failure, cases) if message]
        if failures:
            self.fail("\n" + "\n".join(failures))
