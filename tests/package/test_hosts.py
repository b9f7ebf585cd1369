"""The library cross-compiles and its JIT works on every architecture; on this one, also under ThreadSanitizer."""

import unittest
from pathlib import Path

from support import BUILD, PLATFORMS, ROOT, attempt, execute, run, scratch

PROGRAMS = [*sorted((ROOT / "tests" / "api").glob("test_*.c")), ROOT / "examples" / "jit.c"]
INCLUDE = f"-I{ROOT / 'include'}"


def static_library(name: str, *settings: str) -> Path:
    build = BUILD / "hosts" / name
    run("cmake", "-S", ROOT, "-B", build, "-DCMAKE_BUILD_TYPE=Plain", "-DRIFFLE_WERROR=ON", *settings)
    run("cmake", "--build", build, "-j2", "--target", "riffle_static")
    return build / "libriffle.a"


class Hosts(unittest.TestCase):
    def test_other_architectures(self) -> None:
        for target in PLATFORMS:
            if target.arch == "x86":
                continue
            with self.subTest(target=target.name), scratch() as folder:
                compiler = target.tool("gcc")
                library = static_library(target.name, "-DCMAKE_SYSTEM_NAME=Linux", f"-DCMAKE_C_COMPILER={compiler}")
                for source in PROGRAMS:
                    run(compiler, INCLUDE, source, library, "-lm", "-o", folder / source.stem)
                    execute(target, folder / source.stem)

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
            run("cc", INCLUDE, Path(__file__).with_name("memory.c"), BUILD / "libriffle.a", "-lm", f"-Wl{wrapped}",
                "-o", folder / "memory")
            print(run(folder / "memory"))


if __name__ == "__main__":
    unittest.main()
