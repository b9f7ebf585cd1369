"""Every form of every target intrinsic, from the reader's own tables."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Optional

from differential.cases import Case, Value, random_constant
from differential.operations import Operation
from differential.values import Operand, Type, constant, parse_type, splat
from support import Target, run, tool

# For each family, the target whose instructions they are, and the features that llc needs for all of them.
HOMES = {"x86": ("avx2", "+pclmul,+crc32"),
         "aarch64": ("aarch64", "+aes,+crc,+dotprod,+rdm,+sha3,+i8mm,+fp16fml,+bf16"),
         "arm": ("armv7", "+neon,+vfp4"), "ppc": ("pwr9", "+crypto"),
         "x86.avx512": ("icelake", "+avx512vp2intersect")}

# Their manuals only bound their error.
ESTIMATES = r"x86\..*\.(rcp|rsqrt)(14)?\.|ppc.*\.(v(re|rsqrte|expte|loge)fp|xvr(sqrt)?e[sd]p|fr(sqrt)?es?)$"

# Their homes lack these, so test_crypto.py compares them with llc's code on other CPUs.
CIPHERS = r"x86\.(aesni|sha|vgf2p8|pclmulqdq\.)|arm\.neon\.(aes|sha)"

# These ask about the machine, or change its modes.
MACHINE_STATE = r"xgetbv|rdrand|rdseed|rdtsc|mxcsr|[gs]et\.fp|m[ft]vscr|ppc\.(readflm|setflm|setrnd|mffsl|mtfs)"

# The interpreter does not compute with their types.
LONG_FLOATS = r"longdouble|ppcf128"

OVERLOADED = r"^llvm\.(aarch64|arm)\.|avx512\.(mask\.(compress|expand)|.itofp\.round)$"

MEMORY = Type(8, 192)

# AVX-512's controls for rounding and for suppressing exceptions: by their ranges, the values that llc takes.
CONTROLS = {(4, 11): (4, 11, 8, 9, 10), (4, 12): (4, 8)}


@dataclass(frozen=True)
class Parameter:
    operand: Optional[Operand]  # None for a pointer
    is_constant: bool


@dataclass(frozen=True)
class Form:
    name: str
    results: tuple[Type, ...]
    parameters: tuple[Parameter, ...]

    @property
    def family(self) -> str:
        return "x86.avx512" if ".avx512." in self.name else self.name.split(".")[1]

    @property
    def label(self) -> str:
        types = [*self.results[:1], *(each.operand.type for each in self.parameters[:2] if each.operand)]
        return f"{self.name.removeprefix('llvm.')}:{'.'.join(dict.fromkeys(type_.suffix for type_ in types))}"


def _parameter(name: str, text: str, earlier: Sequence[Parameter]) -> Parameter:
    suffix, equals, bounds = text.partition("=")
    if suffix == "p":
        return Parameter(None, False)
    least, _, greatest = bounds.partition("..")
    within = (int(least), int(greatest)) if bounds else None
    if ("gather" in name and earlier and not earlier[-1].operand) or ("scatter" in name and len(earlier) == 2):
        within = (0, 15)
    return Parameter(Operand(parse_type(suffix), within), bool(equals))


@lru_cache(maxsize=None)
def forms(estimates: bool = False) -> list[Form]:
    """Either the estimates, or those whose results are exactly defined."""
    result = []
    for line in dict.fromkeys(run(tool("tool_intrinsics")).splitlines()):
        (name, *results), texts = (part.split() for part in line.split(":"))
        parameters: list[Parameter] = []
        for text in texts:
            parameters.append(_parameter(name, text, parameters))
        is_older_spelling = ".vpdp" in name and len(set(texts)) == 1  # a module can declare only one
        if bool(re.search(ESTIMATES, name)) == estimates and not re.search(f"{MACHINE_STATE}|{LONG_FLOATS}", name) \
                and not is_older_spelling:
            result.append(Form(name, tuple(map(parse_type, results)), tuple(parameters)))
    return result


@lru_cache(maxsize=None)
def _forms_by_name() -> Counter[str]:
    return Counter(form.name for form in forms())


def suits_llc(case: Case, target: Target) -> bool:
    """Whether its intrinsics are all portable, or else at home there. Its library has no i128 for 32 bits."""
    if target.pointer_bits == 32 and re.search(r"i(6[5-9]|[7-9]\d|\d{3})\b", "".join(case.helpers + case.lines)):
        return False
    families = set(re.findall(rf"@llvm\.({'|'.join(reversed(HOMES))})\.", " ".join(case.declarations)))
    return (all(HOMES[family][0] == target.name for family in families)
            and not re.search(CIPHERS, " ".join(case.declarations)))


def immediate(form: Form, rng: random.Random, operand: Operand, variant: int) -> Value:
    """The first two variants take the ends of the range."""
    is_last = operand is form.parameters[-1].operand
    if is_last and re.search("gather|scatter", form.name):
        lane = 1 << variant % 4
    elif form.family == "x86.avx512" and operand.within:
        controls = CONTROLS[operand.within]
        lane = controls[variant] if variant < 2 else rng.choice(controls)
    elif is_last and re.search(r"arm\.neon\.v(ld|st)\d(lane|dup)?$", form.name):
        lane = 1  # the alignment
    else:
        least, greatest = operand.within or (0, 255)
        lane = (least, greatest)[variant] if variant < 2 else rng.randint(least, greatest)
    return Value(operand.type, splat(operand.type, lane))


def call(form: Form, case: Case, arguments: Sequence[object]) -> list[Value]:
    """The name is made unique by the types, which are not always those that LLVM would put in it."""
    texts = [each.operand.type.suffix if each.operand else "p0" for each in form.parameters]
    is_overloaded = _forms_by_name()[form.name] > 1 and bool(re.search(OVERLOADED, form.name))
    name = ".".join([form.name, *([type_.suffix for type_ in form.results[:1]] + texts if is_overloaded else [])])
    if len(form.results) == 1:
        return [case.call(form.results[0], name, *arguments)]
    if not form.results:
        case.call_void(name, *arguments)
        return []
    struct = f"{{{', '.join(map(str, form.results))}}}"
    whole = case.emit(form.results[0], case.call_text(struct, name, arguments))
    return [case.emit(type_, f"extractvalue {struct} {whole.text}, {i}") for i, type_ in enumerate(form.results)]


def _with_signalling_nans(case: Case, value: Value) -> Value:
    """The samples' NaNs are all quiet. This changes those in the odd lanes, and other numbers a little."""
    bits = value.type.with_bits(value.type.bits)
    flipped = (1 << (22 if bits.bits == 32 else 51)) + 1
    flips = constant(bits, [flipped * (lane % 2) for lane in range(bits.lanes)])
    return case.cast("bitcast", case.binary("xor", case.cast("bitcast", value, bits), flips), value.type)


def _form_cases(form: Form, seed: int) -> Iterator[Case]:
    """Immediates take several values. Without any, the last operand is variable, then small, then constant."""
    has_immediate = any(each.is_constant for each in form.parameters)
    for variant in range(4 if has_immediate else 5 if len(form.parameters) > 1 else 1):
        rng = random.Random(f"{form.label} {variant} {seed}")
        touches_memory = not all(each.operand for each in form.parameters)
        case = Case(f"{form.label}:{variant}", is_aligned=variant % 2 == 0 or touches_memory)
        arguments: list[object] = []
        for parameter in form.parameters:
            operand = parameter.operand
            if not operand:
                arguments.append(case.input_address(Operand(MEMORY)) if form.results else case.output_address(MEMORY))
            elif parameter.is_constant:
                arguments.append(immediate(form, rng, operand, variant))
            elif has_immediate or parameter is not form.parameters[-1] or variant == 0:
                value = case.load(operand)
                tells_nans_apart = operand.type.is_float and re.search(r"fpclass|range|fixupimm|scalef", form.name)
                arguments.append(_with_signalling_nans(case, value) if tells_nans_apart and variant == 3 else value)
            else:
                if variant in (1, 2) and not operand.type.is_float:
                    operand = Operand(operand.type, (0, min(operand.type.bits + 1, 40)))
                arguments.append(case.load(operand) if variant == 1 else random_constant(rng, operand, variant != 4))
        for value in call(form, case, arguments):
            case.store(value)
        yield case


def all_cases(seed: int = 0, estimates: bool = False) -> list[Case]:
    return [case for form in forms(estimates) for case in _form_cases(form, seed)]


def _build(form: Form, case: Case, *values: Value) -> Value:
    rng, variables = random.Random(case.names), iter(values)
    arguments = [immediate(form, rng, each.operand, 2) if each.is_constant and each.operand else next(variables)
                 for each in form.parameters]
    return rng.choice(call(form, case, arguments))


@lru_cache(maxsize=None)
def pure_operations() -> list[Operation]:
    """Those that a generated program can use. A third of AVX-512's will do, or they would crowd out the rest."""
    return [Operation(form.label, [each.operand for each in form.parameters if each.operand and not each.is_constant],
                      partial(_build, form))
            for index, form in enumerate(forms()) if form.results and all(each.operand for each in form.parameters)
            and (form.family != "x86.avx512" or index % 3 == 0)
            and not all(each.is_constant for each in form.parameters)]
