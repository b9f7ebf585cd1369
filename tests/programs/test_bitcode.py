"""Bitcode gives the same object as its text, and damaged bitcode gets an error."""

import struct
import unittest
from pathlib import Path

from support import ALL_TARGETS, PLATFORMS, RIFFLE, ROOT, Argument, attempt, in_parallel, run, scratch

SOURCES = Path(__file__).parent / "sources"
HOST = ALL_TARGETS["avx2"]


class Bitcode(unittest.TestCase):
    def compare(self, bitcode: Path, version: int, *flags: Argument) -> bool:
        """Returns whether both were compiled, and not both refused."""
        text = bitcode.with_suffix(".ll")
        run(f"llvm-dis-{version}", bitcode, "-o", text)
        results = [attempt(RIFFLE, *flags, "-filetype=obj", path, "-o", f"{path}.o") for path in (text, bitcode)]
        self.assertEqual(results[0].returncode, results[1].returncode, results[0].stderr + results[1].stderr)
        if results[0].returncode:
            return False
        self.assertTrue(Path(f"{text}.o").read_bytes() == Path(f"{bitcode}.o").read_bytes(), bitcode.name)
        return True

    def test_the_projects_own_text(self) -> None:
        def compare(source: Path) -> bool:
            with scratch() as folder:
                bitcode = folder / f"{source.stem}.bc"
                flags = [] if "target triple" in source.read_text() else HOST.flags
                return not attempt("llvm-as-22", source, "-o", bitcode).returncode and self.compare(bitcode, 22, *flags)

        sources = [*(ROOT / "tests/codegen/shared").glob("*.ll"), *(ROOT / "tests/output").glob("*.ll"),
                   *SOURCES.glob("*.ll")]
        self.assertGreater(sum(in_parallel(compare, sources)), 20)

    def test_what_clang_writes(self) -> None:
        def compare(case: tuple[int, str, list[str]]) -> bool:
            version, name, flags = case
            with scratch() as folder:
                bitcode = folder / f"{name}.bc"
                run(f"clang-{version}", *flags, "-w", "-c", "-emit-llvm", SOURCES / name, "-o", bitcode)
                return self.compare(bitcode, version)

        cases = [(22, name, ["-O2", *target.clang_flags]) for name in ("language.c", "long_floats.c")
                 for target in PLATFORMS]
        cases += [(version, name, f"{flags} {standard}".split()) for version in (14, 22) for flags in ("-O0", "-O2 -g")
                  for name, standard in (("exceptions.cpp", "-std=c++14"), ("labels.c", ""), ("linkage.c", ""))]
        cases += [(22, "short_floats.c", ["-O1", "-frounding-math"]), (22, "loops.c", ["-O2", "-flto=thin"])]
        self.assertEqual([case for case, is_done in zip(cases, in_parallel(compare, cases)) if not is_done], [])

    def test_a_wrapper_and_standard_input(self) -> None:
        with scratch() as folder:
            run("llvm-as-22", ROOT / "examples/brighten.ll", "-o", folder / "x.bc")
            bitcode = (folder / "x.bc").read_bytes()
            wrapper = struct.pack("<5I", 0x0B17C0DE, 0, 20, len(bitcode), 0)
            (folder / "wrapped").write_bytes(wrapper + bitcode + bytes(12))
            self.assertEqual(run("sh", "-c", '"$0" -o - < "$1"', RIFFLE, folder / "wrapped"),
                             run(RIFFLE, folder / "x.bc", "-o", "-"))

    def test_an_error_names_the_byte_and_the_function(self) -> None:
        with scratch() as folder:
            run("llvm-as-22", "-o", folder / "x.bc",
                stdin="define i32 @f() {\n  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n  ret i32 %x\n}\n")
            self.assertRegex(attempt(RIFFLE, folder / "x.bc", "-o", "-").stderr,
                             r"x\.bc: at byte \d+: in '@f': intrinsic 'llvm\.nvvm\S+' is unknown")

    def test_damage(self) -> None:
        with scratch() as folder:
            run("clang-22", "-O1", "-c", "-emit-llvm", SOURCES / "labels.c", "-o", folder / "x.bc")
            whole = (folder / "x.bc").read_bytes()
            cut = [whole[:size] for size in range(4, len(whole) - 12, len(whole) // 40)]
            flipped = [whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1:]
                       for at in range(4, len(whole), len(whole) // 200)]

            def status(case: tuple[int, bytes]) -> int:
                path = folder / f"{case[0]}.bc"
                path.write_bytes(case[1])
                result = attempt(RIFFLE, "-verify", "-filetype=obj", path, "-o", f"{path}.o")
                self.assertNotIn("a fault in riffle", result.stderr)
                self.assertEqual(Path(f"{path}.o").exists(), result.returncode == 0)
                return result.returncode

            statuses = in_parallel(status, enumerate(cut + flipped))
        self.assertEqual(set(statuses[:len(cut)]), {1})
        self.assertLessEqual(set(statuses), {0, 1})


if __name__ == "__main__":
    unittest.main()
