"""The graph behind the C API answers as LLVM's does, prints what LLVM reads, and compiles as the text does."""

import re
import unittest
from pathlib import Path

from clients import HERE, build_client
from support import ALL_TARGETS, RIFFLE, ROOT, Target, attempt, clang_ir, in_parallel, run, scratch, tool

TARGET = ALL_TARGETS["avx2"]


def as_llvm_prints(text: str) -> str:
    return run("opt-22", "-S", "-passes=verify", "--preserve-ll-uselistorder=false", stdin=text)


def code_of(path: Path) -> list[str]:
    return run("llvm-objdump-22", "-dr", path).splitlines()[2:]


def through_graph(target: Target, source: Path, folder: Path) -> tuple[Path, Path]:
    """The text that the graph prints, and its object."""
    printed, compiled = folder / "printed.ll", folder / "graph.o"
    run(tool("tool_graph"), target.triple, target.cpu, target.features, source, printed, compiled)
    return printed, compiled


class Graph(unittest.TestCase):
    maxDiff = None

    def test_a_tour_of_the_api(self) -> None:
        with scratch() as folder:
            theirs, ours = (run(build_client(HERE / "tour.c", folder / name, name == "ours")).split("=====\n")
                            for name in ("theirs", "ours"))
        self.assertEqual(len(ours), 7)
        self.assertEqual(ours[::2], theirs[::2])
        for our_module, their_module in zip(ours[1::2], theirs[1::2]):
            self.assertEqual(as_llvm_prints(our_module), as_llvm_prints(their_module))

    def test_the_graph_gives_the_code_of_the_text(self) -> None:
        def compare(source: Path) -> bool:
            with scratch() as folder:
                direct = folder / "direct.o"
                if attempt(RIFFLE, *TARGET.flags, "-relocation-model=pic", "-filetype=obj", source, "-o",
                           direct).returncode:
                    return False
                compiled = through_graph(TARGET, source, folder)[1]
                if compiled.read_bytes() != direct.read_bytes():
                    self.assertEqual(code_of(compiled), code_of(direct), source)
                return True

        sources = [*(ROOT / "tests/codegen").glob("[sx]*/*.ll"), *(ROOT / "tests/output").glob("*.ll")]
        self.assertGreater(sum(in_parallel(compare, sources)), 20)

    def test_what_clang_writes_is_kept_whole(self) -> None:
        with scratch() as folder:
            for name, flags in (("avx2", ["-O0"]), ("pwr9be", ["-g", "-gline-tables-only"]), ("armv7", ["-Os"])):
                target = ALL_TARGETS[name]
                source = clang_ir(target, ROOT / "examples/query.c", folder / "x.ll", f"-I{ROOT / 'include'}", *flags)
                printed = through_graph(target, source, folder)[0]
                self.assertEqual(as_llvm_prints(printed.read_text()), as_llvm_prints(source.read_text()))

    def test_text_that_is_cut_short_or_spoiled_gets_a_place(self) -> None:
        text = (ROOT / "tests/output/globals.ll").read_text() + (ROOT / "examples/brighten.ll").read_text()
        words = [match.span() for match in re.finditer(r"\S+", re.sub(r";.*", lambda m: " " * len(m[0]), text))]

        def spoil(span: tuple[int, int]) -> int:
            with scratch() as folder:
                (folder / "x.ll").write_text(text[:span[0]] + (text[span[1]:] if span[0] % 2 else ""))
                result = attempt(tool("tool_graph"), TARGET.triple, TARGET.cpu, "", folder / "x.ll", folder / "y.ll",
                                 folder / "x.o")
            self.assertIn(result.returncode, (0, 1), result.stderr)
            return bool(re.match(r"\S+x\.ll:\d+:\d+: error: ", result.stderr))

        self.assertGreater(sum(in_parallel(spoil, words[::3])), len(words) // 6)


if __name__ == "__main__":
    unittest.main()
