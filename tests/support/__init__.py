"""What the tests share: the eight targets, and how to compile, link and run code for each."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeVar, Union

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RIFFLE_BUILD", ROOT / "build")).resolve()
RIFFLE = BUILD / "riffle"
TIMEOUT_SECONDS = int(os.environ.get("RIFFLE_TIMEOUT", "120"))  # for each command

Argument = Union[str, Path]
Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Target:
    name: str
    arch: str  # its folder in src/target
    triple: str
    cpu: str
    toolchain: str  # the prefix of its GNU tools
    emulator: tuple[str, ...]  # whose CPU rejects the instructions that `cpu` lacks
    features: str = ""
    big_endian: bool = False
    pointer_bits: int = 64

    @property
    def flags(self) -> list[str]:
        """For riffle or llc."""
        features = [f"-mattr={self.features}"] if self.features else []
        return [f"-mtriple={self.triple}", f"-mcpu={self.cpu}", *features]

    @property
    def clang_flags(self) -> list[str]:
        cpu = f"-march={self.cpu}" if self.arch == "x86" else f"-mcpu={self.cpu}"
        return [f"--target={self.triple}", cpu, *(["-mfpu=neon-vfpv4"] if self.arch == "armv7" else [])]

    @property
    def has_avx512(self) -> bool:
        return self.name.startswith("avx512") or self.name in ("icelake", "knl")

    def tool(self, name: str) -> str:
        """One of its GNU tools, such as gcc or objdump."""
        return f"{self.toolchain}-{name}"


def _x86(name: str, cpu: str, emulator: tuple[str, ...]) -> Target:
    return Target(name, "x86", "x86_64-linux-gnu", cpu, "x86_64-linux-gnu", emulator)


def _power(name: str, arch: str, level: int, emulator: str) -> Target:
    triple = f"{arch}-linux-gnu"
    return Target(name, "power", triple, f"pwr{level}", triple, (emulator, "-cpu", f"power{level}"),
                  big_endian=arch == "powerpc64")


HOST_FEATURES = set(Path("/proc/cpuinfo").read_text().split())
HOST_HAS_AVX2 = "avx2" in HOST_FEATURES
ON_BOCHS = str(BUILD / "tests" / "on-bochs")
AVX512_EMULATOR = () if {"avx512_vbmi2", "avx512_bitalg", "gfni"} <= HOST_FEATURES else (ON_BOCHS,)

ALL_TARGETS = {target.name: target for target in [
    _x86("sse2", "x86-64", ("qemu-x86_64", "-cpu", "qemu64,-pni")),
    _x86("sse4", "x86-64-v2", ("qemu-x86_64", "-cpu", "Nehalem")),
    _x86("avx2", "x86-64-v3", () if HOST_HAS_AVX2 else ("qemu-x86_64", "-cpu", "max")),
    Target("aarch64", "aarch64", "aarch64-linux-gnu", "generic", "aarch64-linux-gnu",
           ("qemu-aarch64", "-cpu", "cortex-a72")),
    Target("armv7", "armv7", "armv7-linux-gnueabihf", "cortex-a15", "arm-linux-gnueabihf",
           ("qemu-arm", "-cpu", "cortex-a15"), features="+neon,+vfp4", pointer_bits=32),
    _power("pwr8", "powerpc64le", 8, "qemu-ppc64le"),
    _power("pwr9", "powerpc64le", 9, "qemu-ppc64le"),
    _power("pwr9be", "powerpc64", 9, "qemu-ppc64"),
]}

# CPUs with instructions, or gaps, that none of those has.
OTHER_CPUS = {target.name: target for target in [
    _x86("ssse3", "core2", ("qemu-x86_64", "-cpu", "core2duo")),
    replace(ALL_TARGETS["avx2"], name="avx", cpu="sandybridge", features="+pclmul"),  # QEMU's masked loads over-read
    replace(ALL_TARGETS["aarch64"], name="n1", cpu="neoverse-n1", emulator=("qemu-aarch64", "-cpu", "neoverse-n1")),
    replace(ALL_TARGETS["aarch64"], name="v1", cpu="neoverse-v1", emulator=("qemu-aarch64", "-cpu", "max")),
    replace(ALL_TARGETS["armv7"], name="a9", cpu="cortex-a9", features="", emulator=("qemu-arm", "-cpu", "cortex-a9")),
    _x86("avx512", "x86-64-v4", AVX512_EMULATOR),
    _x86("icelake", "icelake-server", AVX512_EMULATOR),
    _x86("knl", "knl", AVX512_EMULATOR),  # AVX-512 without VL, BW and DQ
    replace(_x86("avx512vl", "x86-64-v3", AVX512_EMULATOR), features="+avx512vl"),
    replace(_x86("avx512bw", "x86-64-v3", AVX512_EMULATOR), features="+avx512bw"),
]}

# RIFFLE_TARGETS=avx2,armv7 narrows a run.
TARGETS = [(ALL_TARGETS | OTHER_CPUS)[name]
           for name in os.environ.get("RIFFLE_TARGETS", ",".join(ALL_TARGETS)).split(",")]

# One target for each architecture and byte order.
PLATFORMS = list({target.triple: target for target in TARGETS}.values())


def attempt(*command: Argument, stdin: str = "", timeout: int = 0) -> subprocess.CompletedProcess[str]:
    """Runs a command that may fail."""
    timeout = timeout or TIMEOUT_SECONDS * (10 if command[0] == "cmake" else 1)
    return subprocess.run([str(part) for part in command], input=stdin, capture_output=True, text=True,
                          errors="replace", timeout=timeout, check=False)


def run(*command: Argument, stdin: str = "") -> str:
    """Runs a command that must succeed, and returns its output."""
    result = attempt(*command, stdin=stdin)
    if result.returncode != 0:
        raise AssertionError(f"{' '.join(map(str, command))} exited with {result.returncode}\n"
                             f"{result.stdout[-2000:]}{result.stderr[:4000]}")
    return result.stdout


def tool(name: str) -> Path:
    """A program that tests/CMakeLists.txt builds, such as tool_oracle."""
    return BUILD / "tests" / name


def clang_ir(target: Target, source: Path, output: Path, *flags: str) -> Path:
    run("clang-22", *target.clang_flags, "-O2", "-ffp-contract=off", *flags, "-S", "-emit-llvm", source, "-o", output)
    return output


def as_module_assembly(text: str) -> str:
    """A module that holds only this assembly, line for line."""
    escaped = text.replace("\\", "\\5C").replace('"', "\\22")
    return "".join(f'module asm "{line}"\n' for line in escaped.split("\n"))


def riffle_object(target: Target, source: Path, output: Path, *flags: str) -> Path:
    run(RIFFLE, *target.flags, "-verify", "-filetype=obj", *flags, source, "-o", output)
    return output


def llc_object(target: Target, source: Path, output: Path, *flags: str) -> Path:
    run("llc-22", *target.flags, "-relocation-model=pic", "-filetype=obj", *flags, source, "-o", output)
    return output


def link(target: Target, inputs: Sequence[Argument], output: Path, mode: str = "-static") -> Path:
    """Links objects and C files with the target's gcc. `mode` may also be -pie, -no-pie or -shared."""
    run(target.tool("gcc"), mode, "-O1", *inputs, "-lm", "-o", output)
    return output


@cache
def _announce_bochs() -> None:
    print("This host lacks Ice Lake's AVX-512, so that code runs on Bochs.", file=sys.stderr)


def emulator(target: Target) -> list[str]:
    """What goes before one of the target's programs on a command line."""
    if ON_BOCHS in target.emulator:
        _announce_bochs()
    libraries = ["-L", f"/usr/{target.toolchain}"] if target.arch != "x86" else []
    return [*target.emulator, *libraries]


def execute(target: Target, program: Path, *arguments: Argument, stdin: str = "") -> str:
    return run(*emulator(target), program, *arguments, stdin=stdin)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="riffle-test-") as folder:
        yield Path(folder)


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))
