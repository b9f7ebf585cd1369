"""Checks every rewrite rule against the interpreter, on random nodes in the shape of its pattern and on real ones.

RIFFLE_THOROUGH=1 tries far harder to reach each rule, and goes through every value of 8-bit operands and constants.
"""

import os
import re
import unittest
from collections.abc import Iterator
from pathlib import Path

from differential import ciphers, intrinsics
from differential.cases import Case, Value, module_text
from differential.operations import intrinsic, operation_cases, operations, shuffle
from differential.values import Operand, Type, parse_types
from support import ROOT, attempt, in_parallel, scratch, tool

THOROUGH = bool(os.environ.get("RIFFLE_THOROUGH"))
EFFORT = ["300000", "exhaustive"] if THOROUGH else ["10000"]
AGREES, UNREACHED, INCOMPARABLE = "agrees", "not reached", "has nothing to compare"
REPORT = re.compile(rf"^(.+:\d+): ({AGREES}|{UNREACHED}|{INCOMPARABLE}): (.+)\n", re.MULTILINE)

# Every rule must be reached, and all but these must be compared. Each is how the text of one rule begins.
EXCEPTIONS = [
    # All of the original is undefined, so any result is right.
    "(trunc (undef))", "(splat (undef))", "(freeze (undef))", "(extract (undef) _)",
    "(extract v #k) if {uk >= lane_count", "(insert v _ #k) if {uk >= lanes}",
    # Estimates have no exact value. Tests that run them check their bounds.
    "(rsqrt x)", "(vexptefp x)", "(vlogefp x)",
    # Fences and hints change neither a value nor memory.
    "(lfence)", "(sfence)", "(clflush)", "(pause)", "(vzeroupper)", "(vzeroall)",
    # The interpreter does not compute with x86_fp80, whose code is run against llc's instead.
    "(x87)",
    # The checker does not know the bits of x86's control registers.
    "(read_control.{CONTROL_MXCSR})", "(read_control.{CONTROL_X87})",
    "(write_control.{CONTROL_MXCSR} x)", "(write_control.{CONTROL_X87} x)",
]

# These too are all undefined, but now and then a narrow lane passes for defined.
SELDOM_COMPARED = ("(bitcast (undef))", "(view (undef))")


def shapes(type_: Type) -> Iterator[Case]:
    """Those that the rules' guards want and their patterns do not show."""
    lanes, nothing = type_.lanes, Value(type_, "poison")
    for name in "add mul and or xor smin smax umin umax".split():
        case = Case("pyramid")
        value = case.load(Operand(type_))
        for half in (lanes >> level for level in range(1, lanes.bit_length())):
            upper = shuffle([*range(half, 2 * half)] + ["poison"] * (lanes - half), case, value, nothing)
            value = (intrinsic(name, Operand(type_)).build(case, value, upper) if name[0] in "su"
                     else case.binary(name, value, upper.text))
        case.store(case.emit(type_.lane, f"extractelement {value}, i32 0"))
        yield case
    case = Case("lane of an index")
    small = case.binary("lshr", case.load(Operand(Type(32, 4))), "splat (i32 1)")
    index = case.emit(Type(32, 4).lane, f"extractelement {small}, i32 1")
    case.store(case.cast("sext", index, Type(64, 4).lane))
    is_low = case.emit(Type(1, 4).lane, f"icmp ult {index}, {1 << 30}")
    uniform = case.emit(type_, f"select {is_low}, {type_} splat (i{type_.bits} 5), {type_} zeroinitializer")
    case.store(case.emit(type_.lane, f"extractelement {uniform}, i32 {lanes - 1}"))
    yield case
    for extension in ("sext", "zext"):
        case = Case("sum of pairs")
        wide = case.cast(extension, case.load(Operand(type_)), type_.with_bits(2 * type_.bits))
        even, odd = (shuffle(range(first, lanes, 2), case, wide, Value(wide.type, "poison")) for first in (0, 1))
        case.store(case.binary("add", even, odd.text))
        yield case
        case, wider = Case("narrowed sum"), Type(32, 4)
        left, right = (case.cast(extension, case.load(Operand(Type(8, 4))), wider) for _ in range(2))
        name = f"llvm.aarch64.neon.{extension[0].replace('z', 'u')}qxtn.v4i16"
        case.store(case.call(Type(16, 4), name, case.binary("add", left, right.text)))
        yield case
        for name in ("add", "sub", "mul"):
            case = Case("twice extended")
            halves = [case.cast(extension, case.load(Operand(Type(8, 4))), Type(16, 4)) for _ in range(2)]
            left, right = (case.cast(extension, half, wider) for half in halves)
            case.store(case.binary(name, left, right.text))
            yield case
    for name, predicate in (("and", "eq"), ("or", "ne")):
        case = Case("test for zero")
        holds = case.compare(predicate, case.load(Operand(Type(64, 2))), "zeroinitializer")
        case.store(case.cast("zext", case.call(Type(1, 0), f"llvm.vector.reduce.{name}.v2i1", holds), Type(8, 0)))
        yield case


def sample_text() -> str:
    cases = [case for type_ in parse_types("v8i8 v8i16 v4i32") for case in shapes(type_)]
    for type_ in parse_types("f16 v8f16"):
        cases += [next(operation_cases(operation, "half", 0)) for operation in operations(type_)]
    # AVX-512's forms repeat the same operations at three widths.
    cases += [case for case in intrinsics.all_cases()
              if not re.search(r"avx512.*(\.256:|\.512:.*[134]$|gather|scatter|pmov)", case.name)]
    for type_ in parse_types("i8 i32 i64 v2i64 v4i32"):
        cases += operation_cases(intrinsic("clmul", Operand(type_), Operand(type_)), "clmul", 0)
    return module_text([*ciphers.merged_cases(), *cases, *intrinsics.all_cases(estimates=True)])


def check(path: Path, samples: Path) -> tuple[int, str]:
    result = attempt(tool("tool_rules"), path, samples, *EFFORT, timeout=7200 if THOROUGH else 0)
    return result.returncode, result.stdout + result.stderr


class Rewrites(unittest.TestCase):
    def test_rules_keep_the_meaning(self) -> None:
        files = [path for path in sorted((ROOT / "src").rglob("*.rules")) if "\nrewrite " in path.read_text()]
        with scratch() as folder:
            (folder / "samples.ll").write_text(sample_text())
            results = in_parallel(lambda path: check(path, folder / "samples.ll"), files)
        for path, (status, output) in zip(files, results):
            self.assertEqual(status, 0, f"{path}\n{REPORT.sub('', output)}")
            self.assertRegex(output, REPORT)
        rules = [report for _, output in results for report in REPORT.findall(output)]
        unexplained = [(place, verdict, text) for place, verdict, text in rules
                       if verdict != AGREES and not (verdict == INCOMPARABLE and text.startswith(SELDOM_COMPARED))]
        print(f"{len(rules) - len(unexplained)} of {len(rules)} rules agree")
        faults = []
        for beginning in EXCEPTIONS:
            meant = [rule for rule in unexplained if rule[1] == INCOMPARABLE and rule[2].startswith(beginning)]
            if meant:
                unexplained.remove(meant[0])
            else:
                faults.append(f"no rule needs this exception: {beginning}")
        faults += map(": ".join, unexplained)
        self.assertFalse(bool(faults), "\n".join(["", *faults]))


if __name__ == "__main__":
    unittest.main()
