"""The known answers of FIPS 197, 180 and 202, from each architecture's intrinsics on every target.
Also that no address and no branch in the code of AES and GFNI depends on the data."""

import random
import re
import unittest
from dataclasses import replace
from pathlib import Path

from differential import ciphers
from differential.cases import Case, module_text
from differential.values import Operand, Type, constant
from programs import standards
from support import (OTHER_CPUS, ROOT, TARGETS, Argument, Target, emulator, execute, in_parallel, link, riffle_object,
                     run, scratch)

SOURCES = ROOT / "tests/programs/sources"

# One for each operation, and for each further way of expanding it.
SECRET_CASES = (r"(aesni\.aes\w+|aesenc\.256|aarch64.*aesmc|vncipher|vsbox|gf2p8(mulb|affineinvqb)\.128):v\w+:0$"
                r"|gf2p8.*128:constant0")


def build(target: Target, cases: list[Case], driver: str, folder: Path, *flags: str) -> Path:
    (folder / "cases.ll").write_text(module_text(cases))
    code = riffle_object(target, folder / "cases.ll", folder / "cases.o", *flags)
    inputs: list[Argument] = [code, SOURCES / driver, f"-DCOUNT={len(cases)}", f"-Wl,-Map={folder / 'map'}"]
    return link(target, inputs, folder / "cases")


def checked_examples() -> list[Case]:
    cases: list[Case] = []
    for name, write in standards.examples():
        code, verdicts = standards.Code(name), []
        for value, lanes in write(code):
            equal = code.compare("eq", value, constant(value.type, list(lanes)))
            verdicts.append(code.call(Type(1), f"llvm.vector.reduce.and.{equal.type.suffix}", equal)
                            if equal.type.lanes else equal)
        code.store(code.cast("zext", code.fold("and", *verdicts), Type(8)))
        cases.append(code)
    return cases


def leaking_case() -> Case:
    case = Case("a table in memory")
    index = case.cast("zext", case.load(Operand(Type(8))), Type(32))
    case.store(case.emit(Type(8), f"load i8, {case.offset('ptr %in', 'i8', index)}"))
    return case


def traces(cases: list[Case], target: Target, level: str) -> list[list[str]]:
    """For two inputs, the general registers and flags before each instruction; then the same for a case that leaks.
    Equal traces have equal branches and addresses, since the code has no gather."""
    command = emulator(target if target.emulator else replace(target, emulator=("qemu-x86_64", "-cpu", "max")))
    with scratch() as folder:
        program = build(target, [*cases, leaking_case()], "secrets.c", folder, level)
        assert "gather" not in run(target.tool("objdump"), "-d", folder / "cases.o")
        place = re.search(r"^ \.text +(0x\w+) +(0x\w+) .*/cases\.o$", (folder / "map").read_text(), re.MULTILINE)
        assert place
        results = []
        for which in ("all", "last"):
            for secret in ("\0" * 256, "".join(map(chr, random.Random(1).choices(range(32, 127), k=256)))):
                run(*command, "-seed", "1", "-singlestep", "-d", "cpu,nochain", "-dfilter", f"{place[1]}+{place[2]}",
                    "-D", folder / "trace", program, which, stdin=secret)
                results.append([line for line in (folder / "trace").read_text().splitlines() if line[:3] != "TB "])
        return results


class Ciphers(unittest.TestCase):
    def test_known_answers(self) -> None:
        cases, targets = checked_examples(), [*TARGETS, *ciphers.FURTHER_TARGETS]

        def wrong_on(target: Target) -> list[str]:
            with scratch() as folder:
                verdicts = execute(target, build(target, cases, "known_answers.c", folder)).split()
            self.assertEqual(len(verdicts), len(cases))
            return [f"{target.name}: {case.name}" for case, verdict in zip(cases, verdicts) if verdict != "right"]
        self.assertEqual(sum(in_parallel(wrong_on, targets), []), [])

    def test_no_secret_reaches_an_address_or_a_branch(self) -> None:
        targets = [*TARGETS, OTHER_CPUS["avx"], *(each for each in ciphers.FURTHER_TARGETS if each.arch == "power")]
        cases = [case for case in ciphers.cipher_cases() if re.search(SECRET_CASES, case.name)]
        self.assertGreater(len(cases), 12)
        runs = [(target, level) for target in targets for level in ("-O0", "-O2")]
        for (target, level), results in zip(runs, in_parallel(lambda each: traces(cases, *each), runs)):
            with self.subTest(target=target.name, level=level):
                self.assertGreater(len(results[0]), 1000)
                self.assertEqual(len(results[0]), len(results[1]))
                self.assertEqual([pair for pair in zip(*results[:2]) if pair[0] != pair[1]][:1], [])
                self.assertNotEqual(results[2], results[3])


if __name__ == "__main__":
    unittest.main()
