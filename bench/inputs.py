"""What the benchmarks compile, and the earlier riffle that they compare with. What takes long to make is kept."""

import hashlib
import os
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from support import BUILD, ROOT, Argument, Target, attempt, clang_ir, run

HERE = Path(__file__).resolve().parent
WORK = BUILD / "bench"
CACHE = WORK / "cache"

PROGRAMS = ["xxh3", "jpeg_decode", "jpeg_encode", "resize", "loops", "chacha", "transpose", "scanner"]
AVX512_PROGRAMS = ["xxh3", "chacha", "loops", "masked_scanner"]
SLOW_STEP_SECONDS = 1800


def run_slow(*command: Argument) -> None:
    result = attempt(*command, timeout=SLOW_STEP_SECONDS)
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed\n{result.stdout[-2000:]}{result.stderr[-4000:]}")


def cached(name: str, make: Callable[[Path], Path]) -> Path:
    """`make` works in a folder that it is given, and returns the file to keep."""
    path = CACHE / name
    if not path.exists():
        print(f"Making {path}", file=sys.stderr, flush=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=CACHE) as folder:
            make(Path(folder)).rename(path)
    return path


def debian_source(package: str, folder: Path) -> Path:
    """Fetches from the machine's own Debian mirrors, with lists of its own, so that it needs no root."""
    entries = run("apt-get", "indextargets", "--format", "deb-src $(REPO_URI) $(RELEASE) main", "Origin: Debian")
    if not entries:
        sys.exit(f"The source of {package} comes from Debian's mirrors, and apt lists none. Try `apt-get update`.")
    (folder / "sources.list").write_text("\n".join(sorted(set(entries.splitlines()))) + "\n")
    for name in ("parts", "lists/partial", "cache"):
        (folder / name).mkdir(parents=True)
    places = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "parts", "State::Lists": "lists", "Cache": "cache"}
    apt = ["env", "-C", str(folder), "apt-get", *(f"-oDir::{key}={folder / name}" for key, name in places.items())]
    run_slow(*apt, "update")
    run_slow(*apt, "source", package)
    return next(path for path in folder.glob(f"{package}-*") if path.is_dir())


def amalgamate_sqlite(folder: Path) -> Path:
    run_slow("env", "-C", folder, debian_source("sqlite3", folder) / "configure")
    run_slow("make", "-C", folder, "sqlite3.c")
    return folder / "sqlite3.c"


# These are compiled and not run: each one's source, and clang's flags.
LIBRARIES: dict[str, tuple[Callable[[], Path], list[str]]] = {
    "sqlite": (lambda: cached("sqlite3.c", amalgamate_sqlite), ["-DLONGDOUBLE_TYPE=double"]),
    "duktape": (lambda: Path("/usr/share/duktape/duktape.c"), []),
    "jpeg_decode_O0": (lambda: HERE / "programs" / "jpeg_decode.c", ["-O0"]),
}


def digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:8]


@cache
def program_ir(name: str, target: Target) -> Path:
    common = ["-fPIC", "-DNDEBUG"]
    if name in PROGRAMS + AVX512_PROGRAMS:
        return clang_ir(target, HERE / "programs" / f"{name}.c", WORK / f"{name}.{target.name}.ll", *common)
    find_source, flags = LIBRARIES[name]
    source, flags = find_source(), [*target.clang_flags, "-O2", "-ffp-contract=off", *common, *flags]

    def translate(folder: Path) -> Path:
        run_slow("clang-22", *flags, "-S", "-emit-llvm", source, "-o", folder / "module.ll")
        return folder / "module.ll"
    key = digest(run("clang-22", "-dumpversion"), source.read_text(errors="replace"), *flags)
    return cached(f"{name}.{target.name}.{key}.ll", translate)


def build_settings() -> list[str]:
    """The CMake flags that choose the compiler and its options, as this build has them."""
    values = dict(re.findall(r"^(CMAKE_\w+):\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
    names = ["CMAKE_BUILD_TYPE", "CMAKE_C_COMPILER", "CMAKE_C_FLAGS", "CMAKE_EXE_LINKER_FLAGS",
             f"CMAKE_C_FLAGS_{values['CMAKE_BUILD_TYPE'].upper()}", "CMAKE_INTERPROCEDURAL_OPTIMIZATION"]
    return [f"-D{name}={values[name]}" for name in names if name in values]


@cache
def earlier_riffle(revision: str) -> Path:
    """The command as of a commit, built as this one was."""
    commit, settings = run("git", "-C", ROOT, "rev-parse", "--verify", f"{revision}^0").strip(), build_settings()

    def build(folder: Path) -> Path:
        run("git", "-C", ROOT, "archive", "--prefix=source/", "-o", folder / "source.tar", commit)
        run("tar", "-C", folder, "-xf", folder / "source.tar")
        run_slow("cmake", "-S", folder / "source", "-B", folder / "build", *settings)
        run_slow("cmake", "--build", folder / "build", "--target", "riffle", "-j", str(os.cpu_count()))
        return folder / "build" / "riffle"
    return cached(f"riffle.{commit[:12]}.{digest(*settings)}", build)
