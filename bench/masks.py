"""Prints a module of shuffles whose masks are one to three common moves composed, for comparing code lengths."""

import argparse
import random
from collections.abc import Callable

Mask = list[int]

VECTORS = [(size // bits, element) for size in (128, 256)
           for element, bits in (("i8", 8), ("i16", 16), ("i32", 32), ("i64", 64), ("float", 32), ("double", 64))]


def interleave(rng: random.Random, lanes: int) -> Mask:
    half = rng.choice((0, lanes // 2))
    return [half + lane // 2 + lane % 2 * lanes for lane in range(lanes)]


def deinterleave(rng: random.Random, lanes: int) -> Mask:
    return list(range(rng.randrange(2), 2 * lanes, 2))


def transpose(rng: random.Random, lanes: int) -> Mask:
    odd = rng.randrange(2)
    return [(lane & ~1) + odd + lane % 2 * lanes for lane in range(lanes)]


def slide(rng: random.Random, lanes: int) -> Mask:
    start = rng.randrange(1, lanes)
    return list(range(start, start + lanes))


def rotate(rng: random.Random, lanes: int) -> Mask:
    return [lane % lanes for lane in slide(rng, lanes)]


def reverse_groups(rng: random.Random, lanes: int) -> Mask:
    group = 1 << rng.randrange(1, lanes.bit_length())
    return [lane ^ (group - 1) for lane in range(lanes)]


def blend(rng: random.Random, lanes: int) -> Mask:
    run = 1 << rng.randrange(lanes.bit_length() - 1)
    return [lane + lane // run % 2 * lanes for lane in range(lanes)]


def splat(rng: random.Random, lanes: int) -> Mask:
    return [rng.randrange(lanes)] * lanes


MOVES: list[Callable[[random.Random, int], Mask]] = [
    interleave, deinterleave, transpose, slide, rotate, reverse_groups, blend, splat]


def composed(rng: random.Random, lanes: int) -> Mask:
    """Each move takes the result so far, and one of the two inputs."""
    inputs = [list(range(lanes)), list(range(lanes, 2 * lanes))]
    mask = inputs[0]
    for step in range(rng.randint(1, 3)):
        both = mask + (rng.choice(inputs) if step else inputs[1])
        mask = [both[lane] for lane in rng.choice(MOVES)(rng, lanes)]
    return mask


def function(rng: random.Random, number: int) -> str:
    lanes, element = VECTORS[number % len(VECTORS)]
    vector = f"<{lanes} x {element}>"
    mask = ", ".join(f"i32 {lane}" for lane in composed(rng, lanes))
    return (f"define {vector} @mask{number}({vector} %a, {vector} %b) {{\n"
            f"  %r = shufflevector {vector} %a, {vector} %b, <{lanes} x i32> <{mask}>\n"
            f"  ret {vector} %r\n}}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=360)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    print("\n".join(function(rng, number) for number in range(options.count)))


if __name__ == "__main__":
    main()
