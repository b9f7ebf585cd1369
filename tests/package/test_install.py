"""An installed riffle, and its packages, serve programs that are built outside the checkout."""

import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from support import BUILD, ROOT, attempt, run, tool

JIT_OUTPUT = "101 102 103 104 200 250 255 255\n"
SIZE_LIMIT, SIZE_LIMIT_FOR_HOST = 4_000_000, 2_000_000

BACKTRACE_PROGRAM = r"""
#include <riffle/gdb.h>
#include <cstring>
int main() {
    const char *text = "declare void @abort()\n"
                       "define void @inner() { %a = alloca [99 x i32]\n store volatile i32 1, ptr %a\n"
                       "  call void @abort()\n ret void }\n"
                       "define i32 @outer() { call void @inner()\n ret i32 0 }";
    riffle_context *context = riffle_context_create();
    riffle_enable_gdb(context);
    riffle_code_function(riffle_module_load(riffle_module_parse(context, text, std::strlen(text))), "outer")();
}
"""


class Installed(unittest.TestCase):
    folder: Path
    prefix: Path
    examples: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(tempfile.mkdtemp(prefix="riffle-test-"))
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.prefix, cls.examples = cls.folder / "prefix", cls.folder / "examples"
        run("cmake", "--install", BUILD, "--prefix", cls.prefix, "--strip")
        shutil.copytree(ROOT / "examples", cls.examples)
        os.environ["PKG_CONFIG_PATH"] = str(next(cls.prefix.rglob("pkgconfig")))

    def library(self, name: str) -> Path:
        return next(self.prefix.rglob(name))

    def build_with_pkg_config(self, compiler: str, source: Path) -> Path:
        program, flags = source.with_suffix(""), run("pkg-config", "--cflags", "--libs", "riffle").split()
        run(compiler, "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Werror", source, *flags,
            f"-Wl,-rpath,{self.library('libriffle.so').parent}", "-o", program)
        return program

    def check_cmake_project(self, name: str, *settings: str) -> None:
        build = self.folder / name
        run("cmake", "-S", self.examples, "-B", build, *settings)
        run("cmake", "--build", build, "-j2", "--target", "jit", "query")
        self.assertEqual(run(build / "jit"), JIT_OUTPUT)
        self.assertIn("riffle : ", run(build / "query"))

    def test_pkg_config(self) -> None:
        self.assertEqual(run(self.build_with_pkg_config("cc", self.examples / "jit.c")), JIT_OUTPUT)
        self.assertIn("riffle : ", run(self.build_with_pkg_config("cc", self.examples / "query.c")))

    def test_find_package(self) -> None:
        self.check_cmake_project("found", f"-DCMAKE_PREFIX_PATH={self.prefix}")

    def test_fetch_content(self) -> None:
        repository = self.folder / "riffle.git"
        for name in ("cmake", "include", "src", "tools"):
            shutil.copytree(ROOT / name, repository / name)
        shutil.copy(ROOT / "CMakeLists.txt", repository)
        git = ["git", "-C", str(repository), "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
        run(*git, "init", "--initial-branch=main")
        run(*git, "add", ".")
        run(*git, "commit", "-m", "Add riffle")
        self.check_cmake_project("fetched", f"-DRIFFLE_GIT_URL={repository.as_uri()}", "-DRIFFLE_TARGETS=host")
        run("cmake", "--build", self.folder / "fetched", "-j2", "--target", "riffle")
        command = next(path for path in (self.folder / "fetched").rglob("riffle") if path.is_file())
        neon = (ROOT / "examples/brighten.ll").read_text()
        self.assertIn("brighten", run(command, "-mtriple=native", stdin='target triple = "aarch64-linux-gnu"\n' + neon))
        self.assertNotIn("POWER", run(command, "shuffle", "v4i32", "0,4,1,5"))
        refusal = attempt(command, "-mtriple=powerpc64le-linux-gnu", stdin=neon)
        self.assertEqual(refusal.returncode, 1)
        self.assertRegex(refusal.stderr, r"'powerpc64le'; this riffle was built with RIFFLE_TARGETS, for \w+ only")

    def test_an_unknown_target_stops_the_build(self) -> None:
        result = attempt("cmake", "-S", ROOT, "-B", self.folder / "unknown", "-DRIFFLE_TARGETS=x86;mips")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("RIFFLE_TARGETS is 'x86;mips', but must be", result.stderr)

    def test_libraries_export_only_the_header(self) -> None:
        header = re.sub(r"/\*.*?\*/|^typedef [^{;]*;", "", self.library("riffle.h").read_text(), flags=re.S | re.M)
        declared = set(re.findall(r"\b(riffle_\w+)\(", header))
        for name, flag in (("libriffle.so", "--dynamic"), ("libriffle.a", "--extern-only")):
            listing = run("nm", flag, "--defined-only", self.library(name))
            self.assertEqual(set(re.findall(r"^\w+ \w (\S+)$", listing, re.M)), declared)

    @unittest.skipUnless("CMAKE_BUILD_TYPE:STRING=Release" in (BUILD / "CMakeCache.txt").read_text(), "not a release")
    def test_shared_library_is_small(self) -> None:
        self.assertLess(self.library("libriffle.so").stat().st_size, SIZE_LIMIT)
        run("strip", tool("libriffle_for_host.so"), "-o", self.folder / "for_host.so")
        self.assertLess((self.folder / "for_host.so").stat().st_size, SIZE_LIMIT_FOR_HOST)

    def test_shared_library_stands_alone(self) -> None:
        library = self.library("libriffle.so")
        dynamic = run("readelf", "--dynamic", library)
        self.assertIn("soname: [libriffle.so.0]", dynamic)
        self.assertEqual(set(re.findall(r"Shared library: \[(\w+)", dynamic)), {"libc", "libm"})
        self.assertNotRegex(run("nm", "-Du", library), r" (exit|abort|f?printf|f?puts|perror|__assert_fail)@")

    def test_gdb_names_jit_frames_in_a_cpp_program(self) -> None:
        (self.folder / "backtrace.cpp").write_text(BACKTRACE_PROGRAM)
        program = self.build_with_pkg_config("c++", self.folder / "backtrace.cpp")
        session = attempt("gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex", "run", "-ex", "bt",
                          program)
        if "ptrace" in session.stderr:
            self.skipTest("this system forbids debugging")
        self.assertRegex(session.stdout, r"(?s) in inner .* in outer .* in main ")

    def test_completion_and_manual(self) -> None:
        def completions(line: str) -> list[str]:
            script = (f". {self.prefix}/share/bash-completion/completions/riffle; COMP_LINE='{line}'; "
                      f"COMP_POINT={len(line)}; COMP_CWORD={line.count(' ')}; _riffle {self.prefix}/bin/riffle; "
                      'echo "${COMPREPLY[@]}"')
            return run("bash", "-c", script).split()

        self.assertEqual(completions("riffle shu"), ["shuffle"])
        self.assertEqual(completions("riffle --file"), ["--filetype="])
        self.assertEqual(completions("riffle run -int"), ["-interpret"])
        self.assertIn("neoverse-n1", completions("riffle -march=aarch64 -mcpu=neo"))
        manual = self.library("riffle.1").read_text().replace("\\-", "-")
        for flag in completions("riffle -") + completions("riffle run -") + completions("riffle shuffle -"):
            self.assertIn(flag.rstrip("="), manual)

    def test_packages(self) -> None:
        packages, root = self.folder / "packages", self.folder / "root"
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", packages)
        self.assertIn("/bin/riffle\n", run("tar", "-tf", next(packages.glob("*.tar.gz"))))
        package = next(packages.glob("*.deb"))
        self.assertIn("libc6", run("dpkg-deb", "--field", package, "Depends"))
        self.assertEqual(re.findall(r"^\S+", run("dpkg-deb", "--info", package, "shlibs"), re.M),
                         ["libriffle", "libriffle-llvm"])
        run("dpkg-deb", "--extract", package, root)
        self.assertIn("uqrshrn", run(root / "usr/bin/riffle", self.examples / "brighten.ll", "-march=arm64", "-o", "-"))


if __name__ == "__main__":
    unittest.main()
