"""Ciphers, hashes and string compares: the interpreter against llc's code at home, and riffle's code against that."""

import re
import unittest
from collections.abc import Callable, Iterable
from dataclasses import replace

from differential import ciphers, intrinsics
from differential.cases import module_text
from differential.harness import Failure, check, report
from support import ALL_TARGETS, RIFFLE, TARGETS, Item, Target, in_parallel, run

LLC = ["llc-22", "-O1"]
OWN_FEATURES = {"x86": ("sse2", "+vaes,+vpclmulqdq,+sha,+gfni"), "aarch64": ("aarch64", "+aes,+sha3,+rdm,+i8mm"),
                "arm": ("armv7", "+aes,+sha2"), "ppc": ("pwr8", "+crypto")}


class Crypto(unittest.TestCase):
    def assert_agree(self, work: Callable[[Item], list[Failure]], items: Iterable[Item]) -> None:
        failures: list[Failure] = sum(in_parallel(work, items), [])
        self.assertFalse(bool(failures), report(failures))

    def test_interpreter(self) -> None:
        def check_family(family: str) -> list[Failure]:
            cases = [case for case in ciphers.cipher_cases()
                     if case.name.startswith(f"{family}.") and re.match(intrinsics.CIPHERS, case.name)]
            self.assertGreater(len(cases), 40)
            return check(ciphers.HOMES[family], cases, 16, LLC)
        self.assert_agree(check_family, ["x86", "arm"])

    def test_instructions(self) -> None:
        cases = [case for case in ciphers.cipher_cases() if not re.search(r":[134]$", case.name)]
        self.assert_agree(lambda target: check(target, cases, 8), ciphers.FURTHER_TARGETS)

    def test_a_function_chooses_its_instructions(self) -> None:
        """By its own features, each intrinsic is the instruction of its name."""
        every_case = intrinsics.all_cases()
        for family, (target, features) in OWN_FEATURES.items():
            cases = [replace(case, attributes=f' "target-features"="{features}"') for case in every_case
                     if case.name.startswith(f"{family}.") and re.search(f"{ciphers.NAMES}|pcmp.str", case.name)
                     and case.name.endswith(":1" if ".xar" in case.name else ":0")]
            bodies = re.split(r"(?m)^case\d+:$", run(RIFFLE, *ALL_TARGETS[target].flags, stdin=module_text(cases)))[1:]
            self.assertEqual(len(bodies), len(cases))
            for case, body in zip(cases, bodies):
                name = re.sub(r"\.(\d+|be)$", "", case.name.split(":")[0]).split(".")[-1]
                mnemonic = re.sub(r"(?<=eor3|bcax)[su]|(?<=pmull)64|(?<=str[im]).*|^v(?=gf2p8)", "", name)
                self.assertRegex(body, rf"\tv?{mnemonic}\b", case.name)

    def test_expansions_without_the_simplifier(self) -> None:
        cases = [case for case in ciphers.cipher_cases() if not re.search(r":[1-4]$", case.name)]
        self.assert_agree(lambda target: check(target, cases, 8, [RIFFLE, "-verify", "-O0"]), TARGETS)

    def test_strings_and_carries(self) -> None:
        cases = [*ciphers.string_cases(), *ciphers.carry_cases()]

        def check_share(target: Target) -> list[Failure]:
            return check(target, cases if target.name == "avx2" else cases[TARGETS.index(target) % 5::5], 16)
        self.assertFalse(check(ALL_TARGETS["avx2"], cases, 32, LLC))
        self.assert_agree(check_share, TARGETS)


if __name__ == "__main__":
    unittest.main()
