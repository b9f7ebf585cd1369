"""Short text that would take gigabytes to read is refused, or read without them."""

import resource
import subprocess
import unittest

from support import RIFFLE

MOST_BYTES = 256 << 20
MANY = 30000
TYPES = "%T = type [1024 x i8]\n%E = type { i32, ptr, ptr, [1000 x i8] }\n@x = global i8 0\n"
PAST_THE_LIMIT = "the text expands past the limit"


def function(body: str, parameters: str = "ptr %p, %T %a") -> str:
    return f"define void @f({parameters}) {{\n{body}\nret void }}\n"


def listed(item: str, count: int = MANY) -> str:
    return ", ".join([item] * count)


CASES = {
    "constant arguments": function(f"call void %p({listed('%T undef')})"),
    "arguments": function(f"call void %p({listed('%T %a')})"),
    "calls": function("call void %p(%T %a)\n" * MANY),
    "returns": "define %T @f(%T %a) {" + "ret %T %a\n" * MANY + "}",
    "parameters": function("", listed("%T")),
    "declared parameters": f"declare void @g(i8 signext, {listed('%T')})\n" + function("call void @g()"),
    "phi inputs": function(f"br label %b\nb: phi %T {listed('[%a, %0]')}"),
    "insertions": function("insertvalue %T %a, i8 1, 0\n" * 3 * MANY),
    "masks": function("".join(f"shufflevector <4096 x i8> undef, <4096 x i8> undef, <{4096 - i // 8192} x i32> "
                              f"splat (i32 {i % 8192})\n" for i in range(MANY))),
    "intrinsics": function("call <4096 x i64> @llvm.stepvector()\n" * MANY),
    "wide zeros": function("freeze [1024 x <256 x i1024>] zeroinitializer\n" * 100),
    "constructors": f"@llvm.global_ctors = appending global [{MANY} x %E] [{listed('%E zeroinitializer')}]",
    "addresses": "".join(f"@g{i} = global <4096 x ptr> splat (ptr @x)\n" for i in range(MANY)),
}


def read(text: str) -> subprocess.CompletedProcess[str]:
    """Compiles it, and checks that no child so far has needed much memory."""
    result = subprocess.run([RIFFLE, "-mtriple=x86_64-linux-gnu", "-filetype=null"], input=TYPES + text,
                            capture_output=True, text=True, check=False)
    if resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 > MOST_BYTES:
        raise AssertionError("riffle took more than 256 MB")
    return result


class Expansion(unittest.TestCase):
    def test_every_way_to_multiply_values_is_counted(self) -> None:
        for name, text in CASES.items():
            self.assertIn(PAST_THE_LIMIT, read(text).stderr[:200], name)

    def test_the_largest_aggregate_can_be_built_field_by_field(self) -> None:
        steps = "".join(f"%v{i + 1} = insertvalue %T %v{i}, i8 1, {i}\n" for i in range(1024))
        self.assertEqual(read(function(steps + "store %T %v1024, ptr %p", "ptr %p, %T %v0")).stderr, "")

    def test_zero_vectors_in_data_take_no_memory(self) -> None:
        self.assertEqual(read(f"@g = global [{MANY} x <4096 x i64>] [{listed('<4096 x i64> undef')}]").stderr, "")

    def test_the_fields_of_a_phi_input_share_their_code(self) -> None:
        phi = f"phi [1024 x i32] [[{listed('i32 ptrtoint (ptr @x to i32)', 1024)}], %0]\n"
        self.assertEqual(read(function("br label %b\nb: " + phi * 20)).stderr, "")

    def test_phis_without_inputs(self) -> None:
        text = function("br label %b\n" * MANY + "b: " + "phi i8\n" * MANY)
        self.assertIn("the 'phi' lacks a value", read(text).stderr)

    def test_arguments_that_no_stack_holds(self) -> None:
        copies = listed("ptr byval([1000000000 x i8]) %p", 5)
        self.assertIn("past the limit of 1 GiB", read(function(f"call void %p({copies})")).stderr)


if __name__ == "__main__":
    unittest.main()
