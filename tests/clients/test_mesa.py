"""Mesa draws the same pixels on riffle as on LLVM. It is the system's, or the one in the folder RIFFLE_CONDA."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

from clients import (HERE, ON_LLVM, ON_RIFFLE, STAND_INS, SYSTEM_MESA, Mesa, build_program, conda_prefix, reported,
                     scenes_program)
from support import BUILD, Argument, attempt, run, scratch

MESA = Mesa(conda_prefix("mesa")) if "RIFFLE_CONDA" in os.environ else SYSTEM_MESA


class Drawing(NamedTuple):
    pixels: dict[str, bytes]
    libraries: list[Path]
    compiled: int  # modules, by riffle


def draw(prefix: list[Argument], *names: str) -> Drawing:
    with scratch() as folder:
        result = attempt("env", "RIFFLE_LLVM_TIMES=1", *prefix, scenes_program(), folder, "1", *names)
        assert result.returncode == 0, result.stderr[-2000:]
        assert all(line.startswith("riffle: compiled") for line in result.stderr.splitlines()), result.stderr
        return Drawing({path.name: path.read_bytes() for path in folder.iterdir()},
                       [Path(path) for path, in reported(result.stdout, "library")], len(result.stderr.splitlines()))


def colour_count(pixels: bytes) -> int:
    return len(set(memoryview(pixels).cast("I")))


class Scenes(unittest.TestCase):
    cache: Path  # which LLVM has filled
    expected: Drawing

    @classmethod
    def setUpClass(cls) -> None:
        cls.cache = Path(tempfile.mkdtemp(prefix="riffle-test-"))
        cls.addClassCleanup(shutil.rmtree, cls.cache)
        cls.expected = draw([*MESA.command(cache_folder=cls.cache), *ON_LLVM])

    def check(self, drawing: Drawing, folder: Path = STAND_INS) -> None:
        self.assertEqual([path.parent for path in drawing.libraries], [folder])
        self.assertEqual([name for name, pixels in drawing.pixels.items() if pixels != self.expected.pixels[name]], [])

    def test_each_scene_shows_something_on_llvm(self) -> None:
        self.assertGreaterEqual(len(self.expected.pixels), 14)
        self.assertEqual([name for name, pixels in self.expected.pixels.items() if colour_count(pixels) < 40], [])
        self.assertEqual(self.expected.compiled, 0)

    def test_without_the_cache(self) -> None:
        for threads in (0, 3):
            drawing = draw([*MESA.command(threads), *ON_RIFFLE])
            self.assertEqual(drawing.pixels.keys(), self.expected.pixels.keys())
            self.check(drawing)

    def test_with_narrow_vectors(self) -> None:
        prefix, names = [*MESA.command(), "LP_NATIVE_VECTOR_WIDTH=128"], ["texture", "float-targets", "compute"]
        self.assertTrue(draw([*prefix, *ON_RIFFLE], *names).pixels == draw([*prefix, *ON_LLVM], *names).pixels)

    def test_the_cache_keeps_compilers_apart(self) -> None:
        cold, *warm = (draw([*MESA.command(threads, self.cache), *ON_RIFFLE]) for threads in (3, 3, 0))
        for drawing in (cold, *warm):
            self.check(drawing)
        # Mesa never caches the code that sets triangles up.
        self.assertLess(warm[0].compiled, cold.compiled / 2)
        self.assertTrue(draw([*MESA.command(0, self.cache), *ON_LLVM]).pixels == self.expected.pixels)

        with scratch() as other_build:
            shutil.copy(BUILD / "riffle", other_build)
            for library in Path(shutil.copytree(STAND_INS, other_build / "stand-ins")).glob("libLLVM*"):
                build_id = bytes.fromhex(run("readelf", "--notes", library).split("Build ID: ")[1].split()[0])
                library.write_bytes(library.read_bytes().replace(build_id, build_id[::-1], 1))
            other = draw([*MESA.command(3, self.cache), other_build / "riffle", "exec"])
            self.check(other, other_build / "stand-ins")
            self.assertGreater(other.compiled, 2 * warm[0].compiled)

    def test_memory_stays_flat(self) -> None:
        with scratch() as folder:
            output = run(*MESA.command(), *ON_RIFFLE, scenes_program(), folder, "churn", "400")
        heap, pages = zip(*((int(size), int(count)) for size, count in reported(output, "memory")))
        # The code of each shader takes at least two pages. The context keeps its constants, as LLVM's does.
        self.assertLess(pages[399] - pages[99], 300)
        self.assertLess(heap[399] - heap[99], 300 * 2000)

    def test_modules_are_dumped(self) -> None:
        with scratch() as folder:
            drawing = draw([*MESA.command(), f"RIFFLE_LLVM_DUMP={folder / 'dump'}", *ON_RIFFLE], "texture")
            modules = sorted((folder / "dump").glob("*.ll"))
            self.assertEqual(len(modules), drawing.compiled)
            for module in modules:
                run("llvm-as-22", module, "-o", os.devnull)
                run("as", module.with_suffix(".s"), "-o", folder / "module.o")


class Vulkan(unittest.TestCase):
    def test_drawing_and_computing(self) -> None:
        program, pixels = build_program("vulkan", "-lvulkan"), []
        with scratch() as folder:
            for name in ("draw.vert", "draw.frag", "sums.comp"):
                run("glslangValidator", "--target-env", "vulkan1.1", HERE / "vulkan" / name,
                    "-o", folder / f"{name}.spv")
            for engine, threads in ((ON_LLVM, 0), (ON_RIFFLE, 0), (ON_RIFFLE, 3)):
                output = run(*MESA.command(threads), *engine, program, folder)
                pixels.append((folder / "vulkan").read_bytes())
                self.assertEqual([Path(path).parent == STAND_INS for path, in reported(output, "library")],
                                 [engine is ON_RIFFLE])
        self.assertGreater(colour_count(pixels[0]), 1000)
        self.assertTrue(pixels[0] == pixels[1] == pixels[2])


if __name__ == "__main__":
    unittest.main()
