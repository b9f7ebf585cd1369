"""Builds a C program through clang's IR with riffle, and compares what it prints with what LLVM's code prints.

The slower programs run on a few targets each, unless RIFFLE_THOROUGH is set, as `make test-long` does.
"""

import fcntl
import hashlib
import os
import subprocess
import unittest
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional, TypeVar

from support import (ALL_TARGETS, BUILD, PLATFORMS, TARGETS, Target, clang_ir, emulator, execute, in_parallel, link,
                     llc_object, riffle_object, scratch)

SOURCES = Path(__file__).resolve().parent / "sources"
CACHE = BUILD / "tests" / "programs"

# Debian keeps the header-only libraries among the host's headers.
INCLUDES = ("-idirafter", "/usr/include")

IS_THOROUGH = "RIFFLE_THOROUGH" in os.environ
BROAD = TARGETS if IS_THOROUGH else PLATFORMS

Case = TypeVar("Case")


def sample(*names: str) -> list[Target]:
    return [target for target in TARGETS if IS_THOROUGH or target.name in names]


def with_libm(targets: Sequence[Target]) -> list[Target]:
    """glibc's libm uses mffsl, which a real POWER8 runs as mffs but QEMU 7.2's rejects."""
    return [replace(target, emulator=ALL_TARGETS["pwr9"].emulator) if target.name == "pwr8" else target
            for target in targets]


@dataclass(frozen=True)
class Reference:
    ir: Path
    output: Optional[str]  # None if the program ran out of time


def record_output(target: Target, ir: Path, output: Path, seconds: float) -> None:
    """Writes nothing if llc or the program runs out of time."""
    with scratch() as work, suppress(subprocess.TimeoutExpired):
        command = [*emulator(target), str(link(target, [llc_object(target, ir, work / "llvm.o")], work / "llvm"))]
        output.write_bytes(subprocess.run(command, capture_output=True, check=True, timeout=seconds).stdout)


def reference(target: Target, name: str, text: str, flags: Sequence[str] = (), seconds: float = 300) -> Reference:
    """clang's IR for the program and the output of LLVM's code for it. Both are kept for later runs."""
    key = hashlib.sha256(repr((text, (SOURCES / "digest.h").read_text(), [*flags], target)).encode()).hexdigest()[:12]
    folder = CACHE / f"{name}-{target.name}-{key}"
    ir, output, done = folder / "program.ll", folder / "output.txt", folder / "done"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            (folder / "program.c").write_text(text)
            clang_ir(target, folder / "program.c", ir, "-w", f"-I{SOURCES}", *INCLUDES, *flags)
            record_output(target, ir, output, seconds)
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
