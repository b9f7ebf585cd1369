"""A function compiles by itself, so neither threads nor the functions around it change its code or the messages."""

import re
import unittest

from differential.cases import module_text
from differential.programs import program
from support import PLATFORMS, RIFFLE, attempt, run, scratch

CASES = [program(seed) for seed in range(24)]


def padding(name: str, instructions: int) -> str:
    steps = "".join(f"  %v{i + 1} = mul i32 %v{i}, %v{i}\n" for i in range(instructions))
    return f"define i32 @{name}(i32 %v0) {{\n{steps}  ret i32 %v{instructions}\n}}\n"


def bodies(assembly: str) -> dict[str, str]:
    """By name, each function's lines, with the labels that depend on the file renumbered."""
    functions = {}
    for name, body in re.findall(r"^(case[\w.]*):\n(.*?)^\t\.size\t\1,", assembly, re.MULTILINE | re.DOTALL):
        labels: dict[str, int] = {}
        functions[name] = re.sub(r"\.L[A-Za-z.]+\d+(_\d+)?",
                                 lambda label: f"L{labels.setdefault(str(label[0]), len(labels))}",
                                 re.sub(r"^\t\.(section|text)\b.*\n", "", body, flags=re.MULTILINE))
    return functions


class Threads(unittest.TestCase):
    def test_any_number_gives_the_same_bytes(self) -> None:
        for target in PLATFORMS:
            for kind in ("obj", "asm"):
                with self.subTest(target=target.name, kind=kind), scratch() as work:
                    (work / "test.ll").write_text(module_text(CASES))
                    for count in (1, 2, 7):
                        run(RIFFLE, *target.flags, f"-threads={count}", f"-filetype={kind}", work / "test.ll", "-o",
                            work / str(count))
                    self.assertEqual(len({(work / str(count)).read_bytes() for count in (1, 2, 7)}), 1)

    def test_the_order_of_functions_does_not_change_their_code(self) -> None:
        definitions = [case.definition(f"case{index}") for index, case in enumerate(CASES)]
        declarations = sorted({line for case in CASES for line in case.declarations})
        for target in PLATFORMS:
            with self.subTest(target=target.name):
                forward, backward = (bodies(run(RIFFLE, *target.flags, stdin="\n".join([*order, *declarations])))
                                     for order in (definitions, reversed(definitions)))
                self.assertGreaterEqual(len(forward), len(CASES))
                self.assertEqual(forward, backward)

    def test_warnings_and_the_first_error_come_in_the_order_of_the_text(self) -> None:
        def caller(name: str, callee: str, size: int) -> str:
            return padding(name, size).replace("  ret", f"  call void @{callee}()\n  ret")
        text = ("".join(caller(f"warned{i}", "risky", 1 + 100 * i) for i in range(4)) + caller("first", "banned", 1) +
                caller("late", "risky", 2000) + caller("second", "banned", 3000) +
                'declare void @risky() "dontcall-warn"\ndeclare void @banned() "dontcall-error"\n')
        for count in (1, 2, 7):
            result = attempt(RIFFLE, f"-threads={count}", stdin=text)
            self.assertEqual(result.returncode, 1)
            self.assertEqual(re.findall(r"(warning|error): '@(\w+)' calls", result.stderr),
                             [*(("warning", f"warned{i}") for i in range(4)), ("error", "first")])

    def test_a_count_that_is_no_number_is_refused(self) -> None:
        for count in ("", "two", "-1", "3x", "99999999999"):
            result = attempt(RIFFLE, f"-threads={count}", stdin=padding("f", 1))
            self.assertEqual(result.returncode, 1)
            self.assertIn("-threads takes a number", result.stderr)


if __name__ == "__main__":
    unittest.main()
