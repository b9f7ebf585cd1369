"""libriffle-llvm is built without LLVM's headers, and agrees with them. It exports LLVM's functions and nothing else,
and the manual lists those that are provided."""

import re
import unittest
from pathlib import Path

from clients import STAND_INS
from support import BUILD, ROOT, attempt, in_parallel, run, scratch

SOURCES = ROOT / "src/llvm"
OWN_FLAGS = ["-D_GNU_SOURCE", *(f"-I{folder}" for folder in (ROOT / "src", ROOT / "include", BUILD / "generated"))]
OWN_TYPES = '#include "llvm/engine/engine_types.h"\n'


def exports(library: Path, kinds: str) -> set[str]:
    """`T` is a function, and `W` one that only stops."""
    return set(re.findall(rf"^\w+ [{kinds}] ([^@\s]+)", run("nm", "--dynamic", "--defined-only", library), re.M))


def llvm_headers(version: int) -> tuple[str, list[str]]:
    """Text that includes them all, and the flags for it."""
    folder = Path(f"/usr/lib/llvm-{version}/include")
    headers = sorted(path.relative_to(folder) for path in (folder / "llvm-c").rglob("*.h"))
    return "".join(f"#include <{header}>\n" for header in headers), [f"-I{folder}"]


def definitions(source: Path) -> list[str]:
    """The prototypes of its functions of LLVM's, as gcc writes them."""
    with scratch() as folder:
        run("gcc", "-fsyntax-only", *OWN_FLAGS, "-aux-info", folder / "list", source)
        return re.findall(r"^/\* \S+:NF \*/ (extern [^(]*\bLLVM\w+ \(.*?;)", (folder / "list").read_text(), re.M)


def values(headers: str, flags: list[str], expressions: list[str]) -> list[str]:
    text = headers + "".join(f"const int value{i} = ({expression}) + 1;\n" for i, expression in enumerate(expressions))
    numbers = re.findall(r"\.long\s+(\S+)", run("gcc", "-w", "-S", *flags, "-xc", "-", "-o", "-", stdin=text))
    return [f"{expression} {number}" for expression, number in zip(expressions, numbers, strict=True)]


class Exports(unittest.TestCase):
    maxDiff = None
    provided = exports(BUILD / "libriffle-llvm.so", "T")

    def test_definitions_have_llvms_types(self) -> None:
        sources = [path for path in SOURCES.rglob("*.c")
                   if re.search(r"\bLLVM[\w#]+\(", path.read_text()) and path.parent.name in ("core", "engine")]
        waiting = {re.findall(r"(\w+) \(", prototype)[0]: prototype
                   for prototypes in in_parallel(definitions, sources) for prototype in prototypes}
        self.assertEqual(waiting.keys(), self.provided)
        for version in (22, 15):
            headers, flags = llvm_headers(version)
            declared = set(re.findall(r"\bLLVM\w+", run("gcc", "-E", *flags, "-", stdin=headers)))
            text = headers + "\n".join(waiting.pop(name) for name in declared & waiting.keys())
            self.assertEqual(attempt("gcc", "-w", "-fsyntax-only", *flags, "-xc", "-", stdin=text).stderr, "")
        # Arithmetic on constants left the headers before 15.
        self.assertEqual([name for name in waiting if not name.startswith("LLVMConst")], [])

    def test_enumerations_and_structs_are_llvms(self) -> None:
        own = run("gcc", "-E", "-P", *OWN_FLAGS, "-", stdin=OWN_TYPES)
        expressions = [name for body in re.findall(r"enum[\w ]*\{(.*?)\}", own, re.S)
                       for name in re.findall(r"\bLLVM\w+", body)]
        expressions += [f"sizeof({name})" for name in re.findall(r"typedef struct \{[^}]*\} (LLVM\w+);", own)]
        expressions += ["sizeof(struct LLVMMCJITCompilerOptions)"]
        self.assertGreater(len(expressions), 150)
        self.assertEqual(values(OWN_TYPES, OWN_FLAGS, expressions), values(*llvm_headers(22), expressions))

    def test_every_function_of_llvms_is_there(self) -> None:
        for name, version in (("libLLVM-15.so.1", "LLVM_15"), ("libLLVM.so.22.1", "LLVM_22.1")):
            real = Path(run("cc", f"-print-file-name={name}").strip())
            wanted = {symbol for symbol in exports(real, "T") if symbol.startswith("LLVM")}
            self.assertEqual(wanted - exports(STAND_INS / name, "TW"), set())
            self.assertIn(f" LLVMContextCreate@@{version}\n", run("nm", "--dynamic", STAND_INS / name))

    def test_the_library_stands_alone(self) -> None:
        library = BUILD / "libriffle-llvm.so"
        self.assertEqual([name for name in exports(library, "A-Za-z") if not name.startswith("LLVM")], [])
        dynamic = run("readelf", "--dynamic", library)
        self.assertIn("soname: [libriffle-llvm.so.0]", dynamic)
        self.assertLessEqual(set(re.findall(r"Shared library: \[(\w+)", dynamic)), {"libc", "libm", "ld"})

    def test_the_manual_lists_what_is_provided(self) -> None:
        lists = re.findall(r"^## .*\n\n((?:.+\n)+)", (ROOT / "docs/llvm-functions.md").read_text(), re.M)
        self.assertEqual({f"LLVM{name}" for names in lists for name in re.findall(r"\w+", names)}, self.provided)


if __name__ == "__main__":
    unittest.main()
