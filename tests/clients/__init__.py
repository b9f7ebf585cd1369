"""Runs LLVM's clients on the real LLVM and on riffle."""

import json
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from support import BUILD, RIFFLE, Argument, run

HERE = Path(__file__).parent
WORK = BUILD / "clients"
STAND_INS = BUILD / "stand-ins"

# What goes before a command.
ON_LLVM: list[Argument] = []
ON_RIFFLE: list[Argument] = [RIFFLE, "exec"]


def work_file(name: str) -> Path:
    WORK.mkdir(exist_ok=True)
    return WORK / name


@dataclass(frozen=True)
class Mesa:
    prefix: Path | None  # of a conda environment; else it is the system's

    def command(self, threads: int = 0, cache_folder: Path | None = None) -> list[Argument]:
        """What goes before a command that is to draw with this llvmpipe or lavapipe."""
        settings = ["GALLIUM_DRIVER=llvmpipe", "LIBGL_ALWAYS_SOFTWARE=1", f"LP_NUM_THREADS={threads}",
                    f"MESA_SHADER_CACHE_DISABLE={str(not cache_folder).lower()}",
                    f"MESA_SHADER_CACHE_DIR={cache_folder or ''}"]
        if self.prefix:
            vendor = work_file("egl_vendor.json")
            library = {"library_path": str(self.prefix / "lib/libEGL_mesa.so.0")}
            vendor.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": library}))
            driver = next((self.prefix / "share/vulkan/icd.d").glob("lvp_*.json"))
            settings += [f"__EGL_VENDOR_LIBRARY_FILENAMES={vendor}", f"VK_ICD_FILENAMES={driver}"]
        return ["env", *settings]


SYSTEM_MESA = Mesa(None)


def conda_prefix(name: str) -> Path:
    """The environment `mesa` or `drjit`, which tools/install-clients makes."""
    return Path(os.environ.get("RIFFLE_CONDA", BUILD / "conda")).resolve() / name


@cache
def build_program(name: str, *libraries: str) -> Path:
    """Builds a folder's C files."""
    program, unfinished = work_file(name), work_file(f"{name}.{os.getpid()}")
    run("cc", "-O1", *sorted((HERE / name).glob("*.c")), *libraries, "-o", unfinished)
    unfinished.replace(program)
    return program


def scenes_program() -> Path:
    return build_program("scenes", "-lEGL", "-lGL", "-lm")


def reported(output: str, kind: str) -> list[list[str]]:
    """The other words of each line that starts with this one."""
    return [words[1:] for words in map(str.split, output.splitlines()) if words[:1] == [kind]]


def drjit_command(engine: list[Argument], home: Path) -> list[Argument]:
    """Dr.Jit keeps its kernels under the home folder."""
    return ["env", f"HOME={home}", "DRJIT_LIBLLVM_PATH=libLLVM.so.22.1", *engine,
            conda_prefix("drjit") / "bin/python", HERE / "drjit_kernels.py"]


def build_client(source: Path, program: Path, on_riffle: bool) -> Path:
    """Compiles a program against LLVM's headers, with the build's own compiler and sanitizers if it is for riffle."""
    flags = run("llvm-config-22", "--cflags").split()
    if not on_riffle:
        run("cc", source, *flags, *run("llvm-config-22", "--ldflags", "--libs").split(), "-o", program)
        return program
    settings = dict(re.findall(r"^(\w+):\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M))
    own_flags = settings.get(f"CMAKE_C_FLAGS_{settings['CMAKE_BUILD_TYPE'].upper()}", "").split()
    run(settings["CMAKE_C_COMPILER"], *own_flags, source, *flags, f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lriffle-llvm",
        "-o", program)
    return program
