"""Builds Debian's source packages through `riffle cc`, and runs their own tests."""

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from support import BUILD, RIFFLE, Target, emulator, run

HERE = Path(__file__).parent
WORK = BUILD / "distribution"
SOURCES = Path(os.environ.get("RIFFLE_SOURCES", WORK / "sources"))

# What later releases of Debian add to dpkg-buildflags.
BRANCH_HARDENING = {"x86": "-fcf-protection -fstack-clash-protection", "armv7": "",
                    "aarch64": "-mbranch-protection=standard -fstack-clash-protection",
                    "power": "-fstack-clash-protection"}


@dataclass(frozen=True)
class Recipe:
    """Two scripts for sh, which run in a copy of the source. Beside make's usual variables they have JOBS, HERE for
    this folder, RUN for what goes before one of the target's programs, and CMAKE for a command that configures."""
    package: str  # empty if it needs only installed headers
    build: str
    test: str
    is_for_every_target: bool = False
    needs: tuple[str, ...] = ()  # other source packages, each copied to a folder of its name


@cache
def apt_options() -> list[str]:
    """Those that make apt read the sources of this system's main archive, without changing its settings."""
    home = WORK / "apt"
    (home / "lists/partial").mkdir(parents=True, exist_ok=True)
    archives = run("apt-get", "indextargets", "--format", "deb-src $(REPO_URI) $(RELEASE) main", "Label: Debian",
                   "Created-By: Packages", "Component: main")
    (home / "sources.list").write_text("".join(sorted(set(archives.splitlines(keepends=True)))))
    options = [f"-oDir::Etc::SourceList={home / 'sources.list'}", "-oDir::Etc::SourceParts=-",
               f"-oDir::State::Lists={home / 'lists'}", f"-oDir::Cache={home}"]
    run("apt-get", "-qq", *options, "update")
    return options


def source_of(package: str) -> Path:
    def unpacked() -> list[Path]:
        return [path for path in SOURCES.glob(f"{package}-[0-9]*") if path.is_dir()]

    if not unpacked():
        SOURCES.mkdir(parents=True, exist_ok=True)
        run("env", "-C", SOURCES, "apt-get", "-qq", *apt_options(), "source", package)
    return unpacked()[0]


def settings(target: Target, on_riffle: bool) -> dict[str, str]:
    """Debian's hardening, and otherwise the defaults: x86-64 gets no -march."""
    def debian(name: str) -> str:
        return run("env", "DEB_BUILD_MAINT_OPTIONS=hardening=+all", "dpkg-buildflags", "--get", name).strip()

    cross = "" if target.arch == "x86" else shlex.join(["", *target.clang_flags])[2:]
    c, cxx = (f"{RIFFLE} cc", f"{RIFFLE} c++") if on_riffle else ("clang-22", "clang++-22")
    flags = f"{debian('CFLAGS')} {debian('CPPFLAGS')} {BRANCH_HARDENING[target.arch]}"
    runner = emulator(target) if cross else []
    cmake = ["cmake", "-DCMAKE_BUILD_TYPE=None"]
    if cross:
        cmake += ["-DCMAKE_SYSTEM_NAME=Linux", f"-DCMAKE_CROSSCOMPILING_EMULATOR={';'.join(runner)}"]
    return {"CC": c + cross, "CXX": cxx + cross, "CFLAGS": flags, "CXXFLAGS": flags, "LDFLAGS": debian("LDFLAGS"),
            "AR": target.tool("ar"), "RUN": " ".join(runner), "CMAKE": " ".join(cmake), "HERE": str(HERE),
            "JOBS": os.environ.get("JOBS", str(os.cpu_count())), "RIFFLE_CLANG": "clang-22", "RIFFLE_CC_FALLBACK": "0"}


def fresh_copy(recipe: Recipe, name: str) -> Path:
    folder = WORK / name
    shutil.rmtree(folder, ignore_errors=True)
    if recipe.package:
        shutil.copytree(source_of(recipe.package), folder, symlinks=True)
    for package in recipe.needs:
        shutil.copytree(source_of(package), folder / package, symlinks=True)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def run_script(script: str, folder: Path, variables: dict[str, str]) -> bool:
    """Its output is added to a log beside the folder."""
    outer = {key: value for key, value in os.environ.items() if not key.startswith("MAKE")}
    with Path(f"{folder}.log").open("a") as log:
        return not subprocess.run(["sh", "-exc", script], cwd=folder, env=outer | variables, stdin=subprocess.DEVNULL,
                                  stdout=log, stderr=log, check=False).returncode
