"""Objects link with GNU ld and lld, as static programs, PIEs and shared libraries, and then run right."""

import unittest
from pathlib import Path

from support import PLATFORMS, Argument, Target, clang_ir, execute, link, riffle_object, run, scratch

HERE = Path(__file__).parent
LLD = ["-fuse-ld=lld", "-B/usr/lib/llvm-22/bin"]


def linkers(target: Target) -> list[list[str]]:
    """lld has no ELFv1."""
    return [[]] if target.big_endian else [[], LLD]


def far_branches(stores: int) -> str:
    """A loop whose exit and back edge both cross `stores` instructions; main returns 0 if it ran three times."""
    body = "  store volatile i32 %next, ptr %cell\n" * stores
    return f"""define i32 @main() {{
entry:
  %cell = alloca i32
  store volatile i32 0, ptr %cell
  br label %test
test:
  %count = load volatile i32, ptr %cell
  %bit = and i32 %count, 4
  %goes_on = icmp eq i32 %bit, 0
  br i1 %goes_on, label %body, label %done
body:
  %next = add i32 %count, 1
{body}  %again = icmp ult i32 %next, 3
  br i1 %again, label %test, label %done
done:
  %last = load volatile i32, ptr %cell
  %status = sub i32 %last, 3
  ret i32 %status
}}
"""


class Linking(unittest.TestCase):
    def check_linkage(self, target: Target, folder: Path) -> None:
        main, program = folder / "main.o", folder / "program"
        run(target.tool("gcc"), "-O1", "-fPIE", "-fexceptions", "-c", HERE / "linkage_main.c", "-o", main)
        expected = execute(target, link(target, ["-fexceptions", main, HERE / "linkage.c"], program))
        self.assertIn("unwound with 23", expected)

        def compiled(code_model: str, relocation_model: str) -> Path:
            source = clang_ir(target, HERE / "linkage.c", folder / "linkage.ll", "-fexceptions", code_model)
            return riffle_object(target, source, folder / f"{code_model[1:]}.o",
                                 f"-relocation-model={relocation_model}")

        fixed, pie, pic = compiled("-fno-pic", "static"), compiled("-fPIE", "pic"), compiled("-fPIC", "pic")
        for linker in linkers(target):
            library = link(target, [*linker, "-Wl,-z,text,--fatal-warnings", pic], folder / "library.so", "-shared")
            ways: list[tuple[str, Argument]] = [("-no-pie", fixed), ("-pie", pie), ("-pie", library)]
            for mode, code in ways if linker else [("-static", pic), *ways]:
                with self.subTest(target=target.name, linker=linker, mode=mode, code=code):
                    self.assertEqual(execute(target, link(target, [*linker, main, code], program, mode)), expected)

    def test_every_kind_of_symbol(self) -> None:
        for target in PLATFORMS:
            with self.subTest(target=target.name), scratch() as folder:
                self.check_linkage(target, folder)

    def test_comdats_are_kept_once(self) -> None:
        for target in PLATFORMS:
            for linker in linkers(target):
                with self.subTest(target=target.name, linker=linker), scratch() as folder:
                    copy = riffle_object(target, HERE / "comdats.ll", folder / "copy.o")
                    groups = run(target.tool("readelf"), "--section-groups", copy)
                    self.assertIn("[shared]", groups)
                    self.assertIn("[no symbol has this name]", groups)
                    execute(target, link(target, [*linker, copy, copy], folder / "program", "-pie"))

    def test_dso_local_symbols_in_a_shared_library(self) -> None:
        for target in PLATFORMS:
            with self.subTest(target=target.name), scratch() as folder:
                code = riffle_object(target, HERE / "dso_local.ll", folder / "code.o")
                library = link(target, ["-Wl,-z,text,--fatal-warnings", code], folder / "library.so", "-shared")
                execute(target, link(target, [library], folder / "program", "-pie"))

    def test_far_branches(self) -> None:
        for target in PLATFORMS:
            for stores in (40, 9000, *([270000] if target.arch == "aarch64" else [])):
                with self.subTest(target=target.name, stores=stores), scratch() as folder:
                    (folder / "far.ll").write_text(far_branches(stores))
                    code = riffle_object(target, folder / "far.ll", folder / "far.o")
                    execute(target, link(target, [code], folder / "far", "-pie"))

    def test_zeros_take_no_room(self) -> None:
        with scratch() as folder:
            (folder / "zeros.ll").write_text("@a = global [900000000 x i8] zeroinitializer\n"
                                             "@b = constant [90000000 x i8] zeroinitializer\n")
            for target in PLATFORMS:
                status = riffle_object(target, folder / "zeros.ll", folder / "zeros.o").stat()
                self.assertLess(status.st_size, 90002000)
                self.assertLess(status.st_blocks * 512, 1000000)


if __name__ == "__main__":
    unittest.main()
