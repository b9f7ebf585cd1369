"""IR that front ends write only now and then means what it does to LLVM."""

import unittest

from support import PLATFORMS, RIFFLE, attempt, clang_ir, execute, link, llc_object, riffle_object, run, scratch

EMPTY_ASSEMBLY = """
struct Large { long fields[4]; };
int global = 9;
int main(void) {
    int a = 1, b = 2, c = 3, d = 0, e = 0;
    char narrow = 6;
    double real = 7;
    struct Large large = {{8}};
    __asm__ volatile("" : "+r,m"(a) : : "memory");
    __asm__ volatile("" : "+m"(b), "+r"(c) : : "memory");
    __asm__ volatile("" : "=g"(d), "=r"(e) : "0"(c + 1), "1"(c + 2));
    __asm__ volatile("" : "+m,r"(narrow), "+m,r"(real), "+m,r"(global));
    __asm__ volatile("" : "+r,m"(large) : : "memory");
    __builtin_printf("%d %d %d %d %d %d %g %ld %d", a, b, c, d, e, narrow, real, large.fields[0], global);
}
"""

# The last field of each struct shows the size and alignment of what comes before it.
LAID_OUT = [
    "i1 true", "i17 70000", "i33 -2", "i65 -2", "i128 3", "i129 -2", "i256 5", "half 1.5", "bfloat 1.5", "ptr null",
    "fp128 0xL00000000000000013FFF000000000002", "ppc_fp128 0xM3FF00000000000003000000000000001",
    "<1 x i8> <i8 1>", "<3 x i8> <i8 1, i8 2, i8 3>", "<3 x i32> <i32 1, i32 2, i32 3>", "<2 x i64> <i64 1, i64 2>",
    "<5 x float> splat (float 1.0)", "<16 x double> splat (double -0.0)", "<2 x i128> <i128 1, i128 2>",
    "<127 x i1> zeroinitializer", "<128 x i1> zeroinitializer", "<4 x i1> <i1 1, i1 1, i1 0, i1 1>",
    "<2 x ptr> zeroinitializer", "{} {}", "[0 x i64] []", "<{ i8, i64 }> <{ i8 1, i64 2 }>", "i32 s0x0F", "i32 u0xF0",
    "[2 x i24] [i24 1, i24 2]", "float 0x36A0000000000000", "float 0x7FF4000000000000", "double 4.9e-324"]

COMPUTED_FIELDS = """
@g = global [4 x i8] zeroinitializer
define i32 @main() {
  br label %join
join:
  %p = phi { i32, i32, i32 } [ { i32 add (i32 ptrtoint (ptr @g to i32), i32 5), i32 7, i32 ptrtoint (ptr @g to i32) },
                               %0 ]
  %q = phi i32 [ ptrtoint (ptr getelementptr (i8, ptr @g, i32 2) to i32), %0 ]
  %a = extractvalue { i32, i32, i32 } %p, 0
  %b = extractvalue { i32, i32, i32 } %p, 1
  %c = extractvalue { i32, i32, i32 } %p, 2
  %five = sub i32 %a, %c
  %two = sub i32 %q, %c
  call i32 (ptr, ...) @printf(ptr @format, i32 %five, i32 %b, i32 %two)
  ret i32 0
}
@format = constant [9 x i8] c"%d %d %d\\00"
declare i32 @printf(ptr, ...)
"""

SECOND_RETURN = """
define void @f(ptr %mark, ptr %buffer) {
  %r = tail call i32 %mark(ptr %buffer) #7
  ret void
}
attributes #7 = { nounwind ATTRIBUTE }
"""

PRIVATE_NAMESAKES = """
@from = global [9 x i8] c"%d %d %g\\00"
@to = global [9 x i8] zeroinitializer
@size = global i32 9
@zero = global double 0.0
define private double @cos(double %x) { ret double 5.0 }
define i32 @main() {
  %size = load volatile i32, ptr @size
  call void @llvm.memcpy(ptr @to, ptr @from, i32 %size, i1 false)
  %zero = load volatile double, ptr @zero
  %one = call double @llvm.cos(double %zero)
  %own = call double @cos(double %zero)
  %five = fptosi double %own to i32
  %seven = call i32 @memcpy()
  call i32 (ptr, ...) @printf(ptr @to, i32 %seven, i32 %five, double %one)
  ret i32 0
}
define private i32 @memcpy() { ret i32 7 }
declare i32 @printf(ptr, ...)
"""

KEYED_CONSTRUCTORS = """
$runs = comdat any
@runs = linkonce_odr global i32 0, comdat
@elsewhere = external global i32
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @count, ptr @runs }, { i32, ptr, ptr } { i32 65535, ptr @count, ptr @elsewhere }]
define internal void @count() {
  atomicrmw add ptr @runs, i32 1 monotonic
  ret void
}
"""
PRINTS_RUNS = 'extern int runs; int main(void) { __builtin_printf("%d", runs); }'

WEIGHTED = """
define void @f(i32 %x, ptr %g) {
  %is_three = icmp eq i32 %x, 3
  CHOICE
three:
  call void %g(i32 1)
  ret void
other:
  call void %g(i32 2)
  ret void
}
!0 = !{!"branch_weights", i32 1, i32 2000}
!1 = !{!"branch_weights", i32 2000, i32 1}
"""


class RareIr(unittest.TestCase):
    def test_empty_assembly_with_outputs_in_memory(self) -> None:
        for target in PLATFORMS:
            with self.subTest(target.name), scratch() as work:
                (work / "test.c").write_text(EMPTY_ASSEMBLY)
                code = riffle_object(target, clang_ir(target, work / "test.c", work / "test.ll"), work / "test.o")
                self.assertEqual(execute(target, link(target, [code], work / "test")), "1 2 3 4 5 6 7 8 9")

    def test_a_phi_of_a_struct_of_expressions(self) -> None:
        target = PLATFORMS[0]
        with scratch() as work:
            (work / "test.ll").write_text(COMPUTED_FIELDS)
            code = riffle_object(target, work / "test.ll", work / "test.o")
            self.assertEqual(execute(target, link(target, [code], work / "test")), "5 7 2")

    def test_a_private_function_does_not_stand_in_for_the_library(self) -> None:
        for target in PLATFORMS:
            with self.subTest(target.name), scratch() as work:
                (work / "test.ll").write_text(PRIVATE_NAMESAKES)
                run(RIFFLE, *target.flags, work / "test.ll", "-o", work / "test.s")
                for code in (riffle_object(target, work / "test.ll", work / "test.o"), work / "test.s"):
                    self.assertEqual(execute(target, link(target, [code], work / "test")), "7 5 1")

    def test_a_private_function_after_its_namesake_is_called(self) -> None:
        text = PRIVATE_NAMESAKES.replace("@llvm.cos", "@llvm.sin") + "define private void @sin() { ret void }"
        self.assertIn("the private '@sin' must come before", attempt(RIFFLE, stdin=text).stderr)

    def test_a_constructor_runs_only_with_its_key(self) -> None:
        for target in PLATFORMS:
            with self.subTest(target.name), scratch() as work:
                (work / "test.ll").write_text(KEYED_CONSTRUCTORS)
                (work / "main.c").write_text(PRINTS_RUNS)
                run(RIFFLE, *target.flags, work / "test.ll", "-o", work / "test.s")
                units = [riffle_object(target, work / "test.ll", work / "test.o"), work / "test.s", work / "main.c"]
                for inputs in (units, units[::-1]):
                    self.assertEqual(execute(target, link(target, inputs, work / "test")), "1")

    def test_the_weights_of_a_switch_are_not_those_of_a_branch(self) -> None:
        for choice, layouts in (("br i1 %is_three, label %three, label %other", 2),
                                ("switch i32 %x, label %other [ i32 3, label %three ]", 1)):
            texts = [WEIGHTED.replace("CHOICE", f"{choice}, !prof !{weights}") for weights in (0, 1)]
            self.assertEqual(len({run(RIFFLE, stdin=text) for text in texts}), layouts)

    def test_data_is_laid_out_as_by_llvm(self) -> None:
        types = [value[:value.index("> ") + 1] if value.startswith("<") else
                 value[:value.index("]") + 1] if value.startswith("[") else value.split()[0] for value in LAID_OUT]
        text = "".join(f'@g{i} = global {{ i8, {name}, i8 }} {{ i8 1, {value}, i8 2 }}, section "data", align 1\n'
                       for i, (name, value) in enumerate(zip(types, LAID_OUT)))
        for target in PLATFORMS:
            with self.subTest(target.name), scratch() as work:
                (work / "test.ll").write_text(text)
                ours, theirs = (run("llvm-readelf-22", "-x", "data", build(target, work / "test.ll", work / "test.o"))
                                for build in (riffle_object, llc_object))
                self.assertEqual(ours, theirs)

    def test_initializers_that_another_module_provides(self) -> None:
        text = """@a = available_externally constant double 1.500000e+00, align 8
                  @b = available_externally constant ptr no_cfi @f
                  define ptr @f() { ret ptr @a }"""
        self.assertNotRegex(run(RIFFLE, stdin=text), r"\b[ab]:")

    def test_the_summary_for_link_time_optimization(self) -> None:
        text = run("clang-22", "-O1", "-flto=thin", "-S", "-emit-llvm", "-xc", "-", "-o", "-", stdin="void f(void) {}")
        self.assertIn("^0 = ", text)
        self.assertIn("f:", run(RIFFLE, stdin=text))

    def test_a_call_may_say_that_it_returns_twice(self) -> None:
        for attribute, instruction in (("cold", "jmp"), ("returns_twice", "call")):
            code = run(RIFFLE, "-mtriple=x86_64-linux-gnu", stdin=SECOND_RETURN.replace("ATTRIBUTE", attribute))
            self.assertRegex(code, rf"{instruction}q?\s+\*")

    def test_a_function_may_forbid_tail_calls(self) -> None:
        for marker, value, instruction in (("tail", "false", "jmp"), ("tail", "true", "call"),
                                           ("musttail", "true", "jmp")):
            text = f'define void @f(ptr %g) "disable-tail-calls"="{value}" {{ {marker} call void %g(ptr %g) ret void }}'
            self.assertRegex(run(RIFFLE, "-mtriple=x86_64-linux-gnu", stdin=text), rf"{instruction}q?\s+\*")

    def test_no_product_is_fused_across_a_fence(self) -> None:
        for operand, is_fused in (("%product", True), ("%fenced", False)):
            fence = "" if is_fused else "%fenced = call float @llvm.arithmetic.fence(float %product)"
            text = (f"define float @f(float %a, float %b) {{ %product = fmul contract float %a, %b\n{fence}\n"
                    f"%sum = fadd contract float {operand}, %b\nret float %sum }}")
            self.assertEqual("fmadd" in run(RIFFLE, "-mtriple=aarch64-linux-gnu", stdin=text), is_fused)


if __name__ == "__main__":
    unittest.main()
