"""A module made for one architecture, compiled for another: what may then differ is reported."""

import unittest

from support import RIFFLE, attempt

HEADER = 'target triple = "aarch64-unknown-linux-gnu"\n'

EDGES = HEADER + """declare void @narrow(i8)
declare i8 @plain(i32, i8 signext, <4 x float>, ...)
define [2 x i64] @exported() {
  call void @narrow(i8 1)
  call void @narrow(i8 2)
  call i8 (i32, i8, <4 x float>, ...) @plain(i32 1, i8 2, <4 x float> zeroinitializer, double 1.0)
  %r = call [2 x i64] @inner(i8 1)
  ret [2 x i64] %r
}
define internal [2 x i64] @inner(i8 %x) {
  ret [2 x i64] zeroinitializer
}
"""

VARIADIC = HEADER + """define void @f(ptr %list, ...) {
  call void @llvm.va_start.p0(ptr %list)
  ret void
}
"""


def messages(text: str, arch: str) -> tuple[int, list[str]]:
    result = attempt(RIFFLE, f"-mtriple={arch}-linux-gnu", "-filetype=null", stdin=text)
    return result.returncode, [line.split(",")[0] for line in result.stderr.splitlines() if line.startswith("<stdin>")]


class Foreign(unittest.TestCase):
    def test_at_home_nothing_is_said(self) -> None:
        self.assertEqual(messages(EDGES, "aarch64"), (0, []))
        self.assertEqual(messages(VARIADIC, "aarch64"), (0, []))

    def test_edges_of_the_module_get_one_warning_each(self) -> None:
        self.assertEqual(messages(EDGES, "x86_64"), (0, [
            "<stdin>:4:18: warning: '@exported' passes a struct by value",
            "<stdin>:2:14: warning: '@narrow' passes a narrow integer without 'signext' or 'zeroext'"]))

    def test_a_va_list_is_refused(self) -> None:
        status, [message] = messages(VARIADIC, "x86_64")
        self.assertEqual(status, 1)
        self.assertRegex(message, "^<stdin>:2:13: error: .*'va_list' is laid out for the module's own architecture")

    def test_so_is_the_va_list_of_another_system(self) -> None:
        for arch, system, status in (("aarch64", "apple-macosx14", 1), ("x86_64", "pc-windows-msvc", 1),
                                     ("x86_64", "apple-macosx14", 0), ("aarch64", "unknown-freebsd", 0)):
            text = VARIADIC.replace("aarch64-unknown-linux-gnu", f"{arch}-{system}")
            self.assertEqual(messages(text, arch)[0], status, system)


if __name__ == "__main__":
    unittest.main()
