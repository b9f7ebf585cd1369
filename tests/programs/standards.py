"""AES, SHA-1, SHA-2 and SHA-3 in IR, as each architecture's intrinsics compute them, on the standards' examples.

Each is a case that stores its result, along with the lanes that the standard gives. No lanes are bitcast to others,
so that the byte order does not matter.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import count, islice

from differential.cases import Case, Value
from differential.operations import shuffle
from differential.values import Type, constant, splat, unpack

BYTES, WORDS, PAIR, I32 = Type(8, 16), Type(32, 4), Type(64, 2), Type(32)

# FIPS 197, appendix C.1.
KEY, PLAIN = bytes(range(16)), bytes(range(0, 256, 17))
CIPHER = bytes.fromhex("69c4e0d86a7b0430d8cdb78070b4c55a")
MESSAGE = b"abc"


class Code(Case):
    def given(self, type_: Type, lanes: Sequence[int]) -> Value:
        """A constant that the compiler cannot fold."""
        name = f"@case.{self.fresh('c')}"
        self.helpers.append(f"{name} = internal global {type_} {constant(type_, list(lanes))}")
        return self.emit(type_, f"load volatile {type_}, ptr {name}")

    def use(self, name: str, *arguments: object) -> Value:
        assert isinstance(arguments[0], Value)
        return self.call(arguments[0].type, f"llvm.{name}", *arguments)

    def fold(self, operation: str, *values: Value) -> Value:
        return reduce(lambda left, right: self.binary(operation, left, right.text), values)

    def pick(self, left: Value, right: Value, *mask: int) -> Value:
        return shuffle(mask, self, left, right)


Answer = list[tuple[Value, Sequence[int]]]


def _times(left: int, right: int) -> int:
    return 0 if not right else (left * (right & 1)) ^ _times(left << 1 ^ (0x11B if left & 128 else 0), right >> 1)


def _substitute(byte: int) -> int:
    inverse = next((other for other in range(256) if _times(byte, other) == 1), 0)
    total = reduce(int.__xor__, (inverse << turn for turn in range(5)))
    return (total ^ total >> 8 ^ 0x63) & 255


def _round_keys() -> list[bytes]:
    key, addend = list(KEY), 1
    while len(key) < 176:
        word = key[-4:]
        if len(key) % 16 == 0:
            word = [_substitute(byte) for byte in word[1:] + word[:1]]
            word[0], addend = word[0] ^ addend, _times(addend, 2)
        key += [byte ^ earlier for byte, earlier in zip(word, key[-16:])]
    return [bytes(key[start:start + 16]) for start in range(0, 176, 16)]


ROUND_KEYS = _round_keys()


def aes_of_x86(code: Code) -> Answer:
    def lanes(block: bytes) -> list[int]:
        return unpack(PAIR, block, False)
    keys = [code.given(PAIR, lanes(key)) for key in ROUND_KEYS]
    inverse_keys = [keys[10], *(code.use("x86.aesni.aesimc", key) for key in keys[9:0:-1]), keys[0]]
    answer: Answer = []
    for name, schedule, start, end in (("enc", keys, PLAIN, CIPHER), ("dec", inverse_keys, CIPHER, PLAIN)):
        state = code.fold("xor", code.given(PAIR, lanes(start)), schedule[0])
        for key in schedule[1:10]:
            state = code.use(f"x86.aesni.aes{name}", state, key)
        answer.append((code.use(f"x86.aesni.aes{name}last", state, schedule[10]), lanes(end)))
    assisted = code.binary("lshr", code.use("x86.aesni.aeskeygenassist", keys[9], "i8 54"), splat(PAIR, 32))
    added = (lanes(ROUND_KEYS[10])[0] ^ lanes(ROUND_KEYS[9])[0]) & 0xFFFFFFFF
    return [*answer, (code.pick(assisted, assisted, 1, 1), [added, added])]


def aes_of_arm(prefix: str, code: Code) -> Answer:
    keys = [code.given(BYTES, key) for key in ROUND_KEYS]
    inverse_keys = [keys[10], *(code.use(f"{prefix}.aesimc", key) for key in keys[9:0:-1]), keys[0]]
    answer: Answer = []
    for step, mix, schedule, start, end in (("e", "mc", keys, PLAIN, CIPHER),
                                            ("d", "imc", inverse_keys, CIPHER, PLAIN)):
        state = code.given(BYTES, start)
        for key in schedule[:9]:
            state = code.use(f"{prefix}.aes{mix}", code.use(f"{prefix}.aes{step}", state, key))
        answer.append((code.fold("xor", code.use(f"{prefix}.aes{step}", state, schedule[9]), schedule[10]), end))
    return answer


def aes_of_power(code: Code) -> Answer:
    whole = Type(128)

    def given(block: bytes) -> Value:
        return code.cast("bitcast", code.given(whole, [int.from_bytes(block, "big")]), PAIR)
    keys, answer = [given(key) for key in ROUND_KEYS], Answer()
    for name, schedule, start, end in (("vcipher", keys, PLAIN, CIPHER), ("vncipher", keys[::-1], CIPHER, PLAIN)):
        state = code.fold("xor", given(start), schedule[0])
        for key in schedule[1:10]:
            state = code.use(f"ppc.altivec.crypto.{name}", state, key)
        state = code.use(f"ppc.altivec.crypto.{name}last", state, schedule[10])
        answer.append((code.cast("bitcast", state, whole), [int.from_bytes(end, "big")]))
    return answer


def substitution_of_gfni(code: Code) -> Answer:
    """Of every byte."""
    matrix = Value(BYTES, constant(BYTES, [0xF8F8 >> row & 255 for row in range(8)] * 2))
    return [(code.use("x86.vgf2p8affineinvqb.128", code.given(BYTES, row), matrix, "i8 99"),
             list(map(_substitute, row)))
            for row in (range(first, first + 16) for first in range(0, 256, 16))]


def _words(data: bytes, size: int) -> list[int]:
    return [int.from_bytes(data[start:start + size], "big") for start in range(0, len(data), size)]


def _block(size: int) -> list[int]:
    return _words((MESSAGE + b"\x80").ljust(16 * size - 1, b"\0") + bytes([8 * len(MESSAGE)]), size)


def _roots_of_primes(degree: int, bits: int, how_many: int) -> list[int]:
    """The first bits of their fractions."""
    primes = (number for number in count(2) if all(number % factor for factor in range(2, number)))
    roots = []
    for prime in islice(primes, how_many):
        root = 0
        for bit in range(bits + 5, -1, -1):
            root |= ((root | 1 << bit) ** degree <= prime << degree * bits) << bit
        roots.append(root % (1 << bits))
    return roots


SHA1_START = [0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0]


def _before_last_sum(name: str, start: Sequence[int], size: int) -> list[int]:
    digest = _words(hashlib.new(name, MESSAGE).digest(), size)
    return [(word - first) % (1 << 8 * size) for word, first in zip(digest, start)]


def sha1_of_x86(code: Code) -> Answer:
    words = [code.given(WORDS, _block(4)[first:first + 4][::-1]) for first in range(0, 16, 4)]
    while len(words) < 20:
        partly = code.fold("xor", code.use("x86.sha1msg1", words[-4], words[-3]), words[-2])
        words.append(code.use("x86.sha1msg2", partly, words[-1]))
    state = code.given(WORDS, SHA1_START[3::-1])
    addends = code.fold("add", words[0], code.given(WORDS, [0, 0, 0, SHA1_START[4]]))
    for step, following in enumerate([*words[1:], Value(WORDS, "zeroinitializer")]):
        state, addends = (code.use("x86.sha1rnds4", state, addends, f"i8 {step // 5}"),
                          code.use("x86.sha1nexte", state, following))
    end = _before_last_sum("sha1", SHA1_START, 4)
    return [(state, end[3::-1]), (addends, [0, 0, 0, end[4]])]


def sha1_of_arm(prefix: str, code: Code) -> Answer:
    words = [code.given(WORDS, _block(4)[first:first + 4]) for first in range(0, 16, 4)]
    while len(words) < 20:
        words.append(code.use(f"{prefix}.sha1su1", code.use(f"{prefix}.sha1su0", *words[-4:-1]), words[-1]))
    state, fifth = code.given(WORDS, SHA1_START[:4]), code.given(I32, SHA1_START[4:])
    for step, four in enumerate(words):
        addends = code.binary("add", four, splat(WORDS, int((2, 3, 5, 10)[step // 5] ** 0.5 * 2 ** 30)))
        state, fifth = (code.use(f"{prefix}.sha1{'cpmp'[step // 5]}", state, fifth, addends),
                        code.use(f"{prefix}.sha1h", code.emit(I32, f"extractelement {state}, i32 0")))
    end = _before_last_sum("sha1", SHA1_START, 4)
    return [(state, end[:4]), (fifth, end[4:])]


def _sha2_addends(code: Code, type_: Type, extend: Callable[[list[Value]], Value]) -> list[Value]:
    """The message schedule plus the constants. `extend` gives the next vector from those so far."""
    rounds, lanes = 64 if type_.bits == 32 else 80, type_.lanes
    words = [code.given(type_, _block(type_.bits // 8)[first:first + lanes]) for first in range(0, 16, lanes)]
    while len(words) * lanes < rounds:
        words.append(extend(words))
    constants = _roots_of_primes(3, type_.bits, rounds)
    return [code.binary("add", each, constant(type_, constants[index * lanes:][:lanes]))
            for index, each in enumerate(words)]


def _sha2_ends(bits: int) -> tuple[list[int], list[int]]:
    start = _roots_of_primes(2, bits, 8)
    return start, _before_last_sum(f"sha{8 * bits}", start, bits // 8)


def sha256_of_x86(code: Code) -> Answer:
    def extend(words: list[Value]) -> Value:
        partly = code.use("x86.sha256msg1", *words[-4:-2])
        partly = code.fold("add", partly, code.pick(words[-2], words[-1], 1, 2, 3, 4))
        return code.use("x86.sha256msg2", partly, words[-1])
    (start, end), orders = _sha2_ends(32), ((7, 6, 3, 2), (5, 4, 1, 0))
    older, newer = (code.given(WORDS, [start[index] for index in order]) for order in orders)
    for addends in _sha2_addends(code, WORDS, extend):
        for two in (addends, code.pick(addends, addends, 2, 3, 0, 0)):
            older, newer = newer, code.use("x86.sha256rnds2", older, newer, two)
    return [(value, [end[index] for index in order]) for value, order in zip((older, newer), orders)]


def sha256_of_arm(prefix: str, code: Code) -> Answer:
    def extend(words: list[Value]) -> Value:
        return code.use(f"{prefix}.sha256su1", code.use(f"{prefix}.sha256su0", *words[-4:-2]), *words[-2:])
    start, end = _sha2_ends(32)
    abcd, efgh = code.given(WORDS, start[:4]), code.given(WORDS, start[4:])
    for addends in _sha2_addends(code, WORDS, extend):
        abcd, efgh = (code.use(f"{prefix}.sha256h", abcd, efgh, addends),
                      code.use(f"{prefix}.sha256h2", efgh, abcd, addends))
    return [(abcd, end[:4]), (efgh, end[4:])]


def sha512_of_arm(code: Code) -> Answer:
    def extend(words: list[Value]) -> Value:
        return code.use("aarch64.crypto.sha512su1", code.use("aarch64.crypto.sha512su0", *words[-8:-6]), words[-1],
                        code.pick(words[-4], words[-3], 1, 2))
    start, end = _sha2_ends(64)
    ab, cd, ef, gh = (code.given(PAIR, start[first:first + 2]) for first in range(0, 8, 2))
    for addends in _sha2_addends(code, PAIR, extend):
        sums = code.use("aarch64.crypto.sha512h", code.fold("add", gh, code.pick(addends, addends, 1, 0)),
                        code.pick(ef, gh, 1, 2), code.pick(cd, ef, 1, 2))
        ab, cd, ef, gh = code.use("aarch64.crypto.sha512h2", sums, cd, ab), ab, code.fold("add", cd, sums), ef
    return [(value, end[2 * index:][:2]) for index, value in enumerate((ab, cd, ef, gh))]


def sha2_of_power(type_: Type, code: Code) -> Answer:
    """The same message in every lane."""
    def sigma(is_big: int, index: int, value: Value) -> Value:
        name = f"ppc.altivec.crypto.vshasigma{'w' if type_ == WORDS else 'd'}"
        return code.use(name, value, f"i32 {is_big}", f"i32 {15 * index}")
    start, end = _sha2_ends(type_.bits)
    words = [code.given(type_, [word] * type_.lanes) for word in _block(type_.bits // 8)]
    a, b, c, d, e, f, g, h = (code.given(type_, [word] * type_.lanes) for word in start)
    for step, addend in enumerate(_roots_of_primes(3, type_.bits, 64 if type_ == WORDS else 80)):
        words.append(code.fold("add", words[-16], sigma(0, 0, words[-15]), words[-7], sigma(0, 1, words[-2])))
        choice = code.fold("xor", code.fold("and", code.fold("xor", f, g), e), g)
        majority = code.fold("or", code.fold("and", a, b), code.fold("and", code.fold("or", a, b), c))
        first = code.fold("add", h, sigma(1, 1, e), choice, words[step], Value(type_, splat(type_, addend)))
        a, b, c, d, e, f, g, h = (code.fold("add", first, sigma(1, 0, a), majority), a, b, c,
                                  code.fold("add", d, first), e, f, g)
    return [(value, [word] * type_.lanes) for value, word in zip((a, b, c, d, e, f, g, h), end)]


def sha3_of_arm(code: Code) -> Answer:
    def use(name: str, *arguments: object) -> Value:
        return code.use(f"aarch64.crypto.{name}", *arguments)
    padded = (MESSAGE + b"\x06").ljust(135, b"\0") + b"\x80" + bytes(64)
    state = [code.given(PAIR, [word] * 2) for word in unpack(Type(64, 25), padded, False)]
    turns, (x, y), register = {(0, 0): 0}, (1, 0), 1
    for step in range(24):
        turns[x, y], x, y = (step + 1) * (step + 2) // 2, y, (2 * x + 3 * y) % 5
    for _ in range(24):
        sums = [use("eor3u.v2i64", use("eor3u.v2i64", *state[x:15:5]), *state[15 + x::5]) for x in range(5)]
        effects = [use("rax1", sums[x - 1], sums[(x + 1) % 5]) for x in range(5)]
        moved = {(y, (2 * x + 3 * y) % 5): use("xar", state[x + 5 * y], effects[x], f"i64 {-turn % 64}")
                 for (x, y), turn in turns.items()}
        state = [use("bcaxu.v2i64", moved[x, y], moved[(x + 2) % 5, y], moved[(x + 1) % 5, y])
                 for y in range(5) for x in range(5)]
        addend = 0
        for bit in range(7):
            addend |= (register & 1) << (1 << bit) - 1
            register = register << 1 ^ (0x171 if register & 128 else 0)
        state[0] = code.binary("xor", state[0], splat(PAIR, addend))
    digest = unpack(Type(64, 4), hashlib.sha3_256(MESSAGE).digest(), False)
    return [(value, [word] * 2) for value, word in zip(state, digest)]


def examples() -> Iterator[tuple[str, Callable[[Code], Answer]]]:
    for build in (aes_of_x86, aes_of_power, substitution_of_gfni, sha1_of_x86, sha256_of_x86,
                  sha512_of_arm, sha3_of_arm):
        yield build.__name__, build
    for prefix in ("aarch64.crypto", "arm.neon"):
        for either in (aes_of_arm, sha1_of_arm, sha256_of_arm):
            yield f"{either.__name__} {prefix}", partial(either, prefix)
    for type_ in (WORDS, PAIR):
        yield f"sha2_of_power {type_.suffix}", partial(sha2_of_power, type_)
