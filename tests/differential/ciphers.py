"""The intrinsics of ciphers, hashes, carries and string compares, and further CPUs to run them on."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from differential import intrinsics
from differential.cases import Case, Value
from differential.values import Operand, Type, constant
from support import ALL_TARGETS, AVX512_EMULATOR, HOST_FEATURES, OTHER_CPUS, TARGETS, Target

NAMES = r"aes|sha[125]|gf2p8|pclmul|crypto\.|pmull64|[su]mmla|usdot|sqrdml"
BYTES, I32 = Type(8, 16), Type(32)


def _variant(base: str, name: str, cpu: str, *emulator: str) -> Target:
    return replace(ALL_TARGETS[base], name=name, cpu=cpu, features="", emulator=emulator)


_FOR_ZEN = () if {"avx2", "sha_ni", "vaes", "vpclmulqdq"} <= HOST_FEATURES else AVX512_EMULATOR

# Each has all its architecture's instructions.
HOMES = {"x86": OTHER_CPUS["icelake"], "aarch64": OTHER_CPUS["v1"],
         "arm": _variant("armv7", "a72", "cortex-a72", "qemu-arm", "-cpu", "max")}

# These have some of them, in other forms; or none.
OTHERS = [_variant("avx2", "tremont", "tremont", *AVX512_EMULATOR),
          _variant("avx2", "zen3", "znver3", *_FOR_ZEN),
          replace(ALL_TARGETS["pwr8"], name="no-crypto", features="-crypto")]

FURTHER_TARGETS = [target for target in [*HOMES.values(), *OTHERS] if target.arch in {each.arch for each in TARGETS}]


@cache
def cipher_cases() -> list[Case]:
    plain = [case for case in intrinsics.all_cases() if re.search(NAMES, case.name)]
    return [*plain, *_with_constants(), *merged_cases()]


def _with_constants() -> Iterator[Case]:
    """Constant matrices and factors take ways of their own."""
    for lanes in (16, 32):
        type_ = Type(8, lanes)
        for name, *extra in (["mulb"], ["affineqb", "i8 90"], ["affineinvqb", "i8 -61"]):
            for index, rows in enumerate([[0x57] * 8, [7, 99, 1, 200, 33, 54, 129, 18], [128 >> i for i in range(8)]]):
                case = Case(f"x86.vgf2p8{name}.{8 * lanes}:constant{index}")
                case.store(case.call(type_, f"llvm.x86.vgf2p8{name}.{8 * lanes}", case.load(Operand(type_)),
                                     Value(type_, constant(type_, rows * (lanes // 8))), *extra))
                yield case


def merged_cases() -> Iterator[Case]:
    """Steps that the simplifier makes one."""
    words = Type(32, 4)
    for step, mix in (("aese", "aesmc"), ("aesd", "aesimc")):
        for mixes in range(2):
            case = Case(f"aarch64.crypto.{step}:merged{mixes}")
            state, first, second = (case.load(Operand(BYTES)) for _ in range(3))
            state = case.call(BYTES, f"llvm.aarch64.crypto.{step}", state, first)
            state = case.call(BYTES, f"llvm.aarch64.crypto.{mix}", state) if mixes else state
            case.store(case.binary("xor", state, second.text))
            yield case
    case = Case("x86.sha256rnds2:merged")
    older, newer = case.load(Operand(words)), case.load(Operand(words))
    for _ in range(3):
        older, newer = newer, case.call(words, "llvm.x86.sha256rnds2", older, newer, case.load(Operand(words)))
    case.store(newer)
    yield case


def string_cases() -> Iterator[Case]:
    """Every mode, on strings of few letters, which often match and often end."""
    results = ["m", "i", "ia", "ic", "io", "is", "iz"]
    for control in range(128):
        lanes = Type(16, 8) if control & 1 else BYTES
        for kind in "ie":
            case = Case(f"x86.sse42.pcmp{kind}str:{control}")
            arguments: list[Value] = []
            for index in range(2):
                letters = (-1, 1) if kind == "e" else (-3, 4 + index) if control & 4 else (0, 3 + index)
                string = case.load(Operand(lanes, letters))
                arguments.append(case.cast("bitcast", string, BYTES))
                if kind == "e":
                    arguments.append(Value(I32, str(control % 7)) if control % 3 == 0 and not index
                                     else case.load(Operand(I32, (-3, 18))))
            for result in results[:2] + [results[2 + control % 5]]:
                case.store(case.call(BYTES if result == "m" else I32, f"llvm.x86.sse42.pcmp{kind}str{result}128",
                                     *arguments, f"i8 {control}"))
            yield case


def carry_cases() -> Iterator[Case]:
    """Chains, in which some carries have further uses and some steps have other work between them."""
    for seed in range(48):
        rng, type_ = random.Random(seed), Type(32 << seed % 2)
        case = Case(f"x86.addcarry:chain{seed}")
        carry = case.load(Operand(Type(8))) if seed % 3 else Value(Type(8), str(seed % 2))
        if seed % 3 == 2:
            carry = case.cast("zext", case.compare("ult", carry, "128"), Type(8))
        for _ in range(rng.randint(2, 6)):
            left, right = case.load(Operand(type_)), case.load(Operand(type_))
            right = rng.choice([right, right, left, Value(type_, "0"), Value(type_, "-1")])
            if rng.random() < 0.3:
                right = case.binary("xor", right, "-1")
            pair, name = f"{{i8, {type_}}}", f"llvm.x86.{rng.choice(['addcarry', 'subborrow'])}.{type_.bits}"
            both = case.emit(type_, case.call_text(pair, name, (carry, left, right)))
            carry = case.emit(Type(8), f"extractvalue {pair} {both.text}, 0")
            if rng.random() < 0.8:
                case.store(case.emit(type_, f"extractvalue {pair} {both.text}, 1"))
            if rng.random() < 0.2:
                case.store(carry)
        case.store(carry)
        yield case
