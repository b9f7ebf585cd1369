"""The library cross-compiles and its JIT works on every architecture; on this one, also under ThreadSanitizer."""

import unittest
from pathlib import Path

from support import ALL_TARGETS, BUILD, PLATFORMS, ROOT, Target, attempt, execute, run, scratch

HERE = Path(__file__).parent
PROGRAMS = [*sorted((ROOT / "tests" / "api").glob("test_*.c")), ROOT / "examples" / "jit.c"]
INCLUDE = f"-I{ROOT / 'include'}"


def static_library(name: str, *settings: str) -> Path:
    build = BUILD / "hosts" / name
    run("cmake", "-S", ROOT, "-B", build, "-DCMAKE_BUILD_TYPE=Plain", "-DRIFFLE_WERROR=ON", *settings)
    run("cmake", "--build", build, "-j2", "--target", "riffle_static")
    return build / "libriffle.a"


class Hosts(unittest.TestCase):
    def check_exceptions(self, target: Target, library: Path, folder: Path) -> None:
        for mode in "-pie", "-static-libgcc", "-static":
            run(target.tool("g++"), "-O2", mode, INCLUDE, HERE / "exceptions.cpp", library, "-o", folder / "exceptions")
            self.assertEqual(execute(target, folder / "exceptions"), "7 60 1.5\n37\n", mode)

    def test_other_architectures(self) -> None:
        for target in PLATFORMS:
            if target.arch == "x86":
                continue
            with self.subTest(target=target.name), scratch() as folder:
                compiler = target.tool("gcc")
                library = static_library(target.name, "-DCMAKE_SYSTEM_NAME=Linux", f"-DCMAKE_C_COMPILER={compiler}")
                for source in PROGRAMS:
                    run(compiler, "-fexceptions", INCLUDE, source, library, "-lm", "-o", folder / source.stem)
                    execute(target, folder / source.stem)
                self.check_exceptions(target, library, folder)

    def test_exceptions(self) -> None:
        with scratch() as folder:
            self.check_exceptions(ALL_TARGETS["avx2"], BUILD / "libriffle.a", folder)

    def test_more_loads_than_a_process_has_mappings(self) -> None:
        with scratch() as folder:
            run("cc", INCLUDE, ROOT / "tests" / "api" / "test_many_loads.c", BUILD / "libriffle.a", "-lm",
                "-o", folder / "many")
            run(folder / "many", "100000")

    def test_confined_process(self) -> None:
        with scratch() as folder:
            run("cc", INCLUDE, HERE / "confined.c", BUILD / "libriffle.a", "-lm",
                "-Wl,--wrap=memfd_create,--wrap=mkostemp,--wrap=madvise", "-o", folder / "confined")
            run(folder / "confined")

    def test_threads(self) -> None:
        library = static_library("threads", "-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_C_FLAGS=-fsanitize=thread")
        with scratch() as folder:
            for source in PROGRAMS:
                run("clang-22", "-fsanitize=thread", INCLUDE, source, library, "-lm", "-o", folder / source.stem)
                result = attempt(folder / source.stem)
                self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_memory(self) -> None:
        names = "malloc calloc aligned_alloc strdup strndup free mmap munmap".split()
        wrapped = "".join(f",--wrap={name}" for name in names)
        with scratch() as folder:
            run("cc", INCLUDE, HERE / "memory.c", BUILD / "libriffle.a", "-lm", f"-Wl{wrapped}",
                "-o", folder / "memory")
            print(run(folder / "memory"))


if __name__ == "__main__":
    unittest.main()
