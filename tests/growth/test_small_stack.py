"""The library needs no more than a thread of 128 KiB, whatever the input, and leaves its caller some of that.

Only an optimised build without sanitizers is held to that size: see tool_small_stack.c.
"""

import unittest

from support import PLATFORMS, Target, attempt, scratch, tool

MOST_BYTES = 112 << 10
LIMIT = 256
ADDRESS = "ptrtoint (ptr @x to i64)"

# What opens a level, the innermost text, and what closes a level.
TYPES = {
    "arrays": ("[1 x ", "i8", "]"),
    "structs": ("{ i8, ", "i8", " }"),
    "packed structs": ("<{ ", "i8", " }>"),
    "parameters": ("i8 (", "i8", ")*"),
}
# Of constants, with the type of each and the levels that one round of it takes.
CONSTANTS = {
    "sums": ("i64", "add (i64 1, i64 ", ADDRESS, ")", 1),
    "numbers": ("i64", "mul (i64 ", "3", ", i64 5)", 1),
    "offsets": ("ptr", "getelementptr (i8, ptr ", "@x", ", i64 1)", 1),
    "indices": ("i64", "ptrtoint (ptr getelementptr (i8, ptr null, i64 ", "1", ") to i64)", 2),
    "compares": ("i1", "icmp eq (i1 true, i1 ", "true", ")", 1),
    "selects": ("i8", "select (i1 true, i8 1, i8 ", "2", ")", 1),
    "vectors": ("i8", "extractelement (<1 x i8> <i8 ", "1", ">, i32 0)", 2),
    "splats": ("i8", "extractelement (<2 x i8> splat (i8 ", "1", "), i32 0)", 2),
    "members": ("i8", "extractvalue ({ i8 } { i8 ", "1", " }, 0)", 2),
}
LONG_TYPES = ("<4096 x i8>", "<1023 x i1>", "<255 x i33>", "<5 x i1000>")
LINKS = ("insertelement <64 x i32> %x, i32 %n, i32 LANE", "xor <64 x i32> %x, splat (i32 LANE)",
         "shufflevector <64 x i32> %x, <64 x i32> %x, <64 x i32> splat (i32 LANE)", "freeze <64 x i32> %x")


def nested(opening: str, innermost: str, closing: str, depth: int) -> str:
    return opening * depth + innermost + closing * depth


def named_types(name: str, depth: int) -> str:
    return f"%{name}0 = type {{ i8 }}\n" + "".join(f"%{name}{i + 1} = type {{ %{name}{i} }}\n" for i in range(depth))


def function(body: str) -> str:
    return f"@x = global i8 0\ndefine void @f(ptr %p, i32 %n) {{\n{body}\nret void }}\n"


def nestings(depth: int) -> dict[str, str]:
    texts = {name: function(f"store {nested(*parts, depth - 1)} zeroinitializer, ptr %p")
             for name, parts in TYPES.items()}
    for name, (type_, opening, innermost, closing, levels) in CONSTANTS.items():
        constant = f"{type_} {nested(opening, innermost, closing, (depth - 3) // levels)}"
        texts[name] = function(f"store {constant}, ptr %p") + f"@g = global {constant}"
    members = "".join(f"%t{i} {{ " for i in reversed(range(depth - 1))) + "i8 1" + " }" * (depth - 1)
    texts["aggregates"] = named_types("t", depth) + function(f"store {members}, ptr %p") + f"@g = global {members}"
    return texts


def everything_at_once() -> str:
    """The deepest data holds the deepest expression, which is the first to need the size of the deepest type."""
    types = "%t0 = type { i64 }\n" + "".join(f"%t{i + 1} = type {{ %t{i} }}\n" for i in range(LIMIT - 1))
    size = f"ptrtoint (ptr getelementptr (%u{LIMIT - 1}, ptr null, i64 1) to i64)"
    value = nested("add (i64 1, i64 ", size, ")", LIMIT - 3)
    members = "".join(f"%t{i} {{ " for i in reversed(range(LIMIT))) + f"i64 {value}" + " }" * LIMIT
    return f"{types}{named_types('u', LIMIT)}@g = global {members}"


def chain(link: str, length: int = 3000) -> str:
    steps = "".join(f"%x{i + 1} = " + link.replace("%x", f"%x{i}").replace("LANE", str(i % 63 + 1)) + "\n"
                    for i in range(length))
    return function(f"%x0 = load <64 x i32>, ptr %p\n{steps}%last = extractelement <64 x i32> %x{length}, i32 0\n"
                    "store i32 %last, ptr %p")


def splitting(type_: str) -> str:
    return function("""%a = load T, ptr %p
        %b = load volatile T, ptr %p
        %c = call T @llvm.sadd.sat(T %a, T %b)
        %d = call T @llvm.fshl(T %a, T %c, T %b)
        %e = call T @llvm.vector.reverse(T %d)
        store T %e, ptr %p""".replace("T", type_))


class SmallStack(unittest.TestCase):
    def check(self, texts: dict[str, str], outcome: str, target: Target = PLATFORMS[0]) -> None:
        with scratch() as work:
            for name, text in texts.items():
                (work / name).write_text(text)
            result = attempt(tool("tool_small_stack"), target.triple, *(work / name for name in texts))
        lines = result.stdout.splitlines()
        self.assertEqual((result.returncode, list(texts)[len(lines):]), (0, []), result.stderr)
        for name, line in zip(texts, lines):
            used, message = line.split(" ", 1)
            self.assertRegex(message, outcome, name)
            self.assertLess(int(used), MOST_BYTES, name)

    def test_nesting_up_to_the_limit(self) -> None:
        self.check(nestings(LIMIT) | {"everything": everything_at_once()}, "^ok$")

    def test_nesting_past_the_limit(self) -> None:
        masks = nested("shufflevector (<1 x i32> undef, <1 x i32> undef, <1 x i32> ", "undef", ")", 5000)
        others = {"masks": f"@g = global <1 x i32> {masks}", "lanes": "@g = global " + "<1 x " * 5000}
        self.check(nestings(5000) | others, "past the limit of 256 levels")

    def test_nesting_without_brackets(self) -> None:
        self.check({"results": f"@g = global i8 {'()' * 50000} 0"}, "a function cannot return a function")
        self.check({"pointers": f"@g = global i8 {'()*' * 50000} null",
                    "metadata": "!0 = " + nested("!{", "", "}", 50000),
                    "references": "".join(f"!{i} = !{{!{(i + 1) % 20000}}}\n" for i in range(20000))}, "^ok$")

    def test_long_chains_and_long_types(self) -> None:
        blocks = "".join(f"br label %a{i}\na{i}: " for i in range(2000))
        blocks += "".join(f"br i1 %c, label %a{i}, label %b{i}\nb{i}: " for i in reversed(range(2000)))
        texts = {f"chain {i}": chain(link) for i, link in enumerate(LINKS)}
        texts |= {type_: splitting(type_) for type_ in LONG_TYPES}
        texts["loops"] = function("%c = icmp eq i32 %n, 0\n" + blocks)
        for target in PLATFORMS:
            with self.subTest(target.name):
                self.check(texts, "^ok$", target)

    def test_endless_recursion_in_the_interpreter(self) -> None:
        self.check({"calls": "define void @run(ptr %p) { call void @run(ptr %p)\n ret void }"}, "calls nest too deeply")


if __name__ == "__main__":
    unittest.main()
