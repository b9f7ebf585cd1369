"""A library's function has one address, even in a program that is not position-independent."""

import unittest

from support import PLATFORMS, execute, link, riffle_object, scratch

LIBRARY = """
define ptr @own_address() {
  ret ptr @own_address
}
"""

# clang marks every function dso_local under -fno-pic.
PROGRAM = """
declare dso_local ptr @own_address()

define dso_local i32 @main() {
  %theirs = call ptr @own_address()
  %differs = icmp ne ptr %theirs, @own_address
  %status = zext i1 %differs to i32
  ret i32 %status
}
"""


class Addresses(unittest.TestCase):
    def test_a_program_and_its_library_agree(self) -> None:
        for target in PLATFORMS:
            with self.subTest(target.name), scratch() as work:
                (work / "library.ll").write_text(LIBRARY)
                (work / "main.ll").write_text(PROGRAM)
                code = riffle_object(target, work / "library.ll", work / "library.o")
                library = link(target, [code], work / "library.so", "-shared")
                main = riffle_object(target, work / "main.ll", work / "main.o", "-relocation-model=static")
                execute(target, link(target, [main, library], work / "program", "-no-pie"))


if __name__ == "__main__":
    unittest.main()
