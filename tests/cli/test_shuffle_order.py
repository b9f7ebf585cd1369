"""A function's shuffles compile to the same code whatever was compiled before it."""

import random
import re
import unittest
from collections.abc import Sequence

from support import RIFFLE, TARGETS, Target, in_parallel, run

FUNCTIONS = 300
COMPILED_ALONE = 20
CONSTANT = re.compile(r"^(\.L\w+):\n((?:\t\.(?:byte|short|long|quad|ascii|zero)\b.*\n)+)", re.MULTILINE)


def random_mask(rng: random.Random, lanes: int) -> list[int]:
    """Mostly a source in order, so that the masks have many parts in common."""
    mask = list(range(lanes))
    for _ in range(rng.choice((1, 2, 4, lanes))):
        mask[rng.randrange(lanes)] = rng.randrange(2 * lanes)
    return mask


def function(rng: random.Random, name: str) -> str:
    bits = rng.choice((8, 16, 16, 32))
    lanes = rng.choice((128, 256)) // bits
    vector = f"<{lanes} x i{bits}>"

    def shuffle(x: str, y: str) -> str:
        indices = ", ".join(f"i32 {index}" for index in random_mask(rng, lanes))
        return f"shufflevector {vector} {x}, {vector} {y}, <{lanes} x i32> <{indices}>"

    # A chain is planned both merged and apart, under limits. In a loop, constants have another cost.
    second = rng.choice(("%a", "%b", "zeroinitializer"))
    chain = shuffle("%first", second) if rng.randrange(2) else f"freeze {vector} %first"
    ending = rng.choice(("br i1 %again, label %body, label %done", "br label %done"))
    return f"""define void @{name}(ptr %p, ptr %q) {{
  br label %body
body:
  %a = load {vector}, ptr %p
  %b = load {vector}, ptr %q
  %first = {shuffle("%a", "%b")}
  %result = {chain}
  store {vector} %result, ptr %p
  %again = load volatile i1, ptr %q
  {ending}
done:
  ret void
}}
"""


def code_by_function(target: Target, functions: Sequence[str]) -> dict[str, str]:
    """Each function's instructions, with the constants that they name written out, and other labels unnumbered."""
    text = run(RIFFLE, *target.flags, "-o", "-", "-", stdin="".join(functions))
    constants = dict(CONSTANT.findall(text))
    code = {}
    for name, body in re.findall(r"^(f\d+):\n(.*?)^\t\.size\t\1,", text, re.MULTILINE | re.DOTALL):
        instructions = "\n".join(line for line in body.splitlines() if re.match(r"\t[a-z]", line))
        code[name] = re.sub(r"\.L[\w.]+", lambda label: constants.get(label[0], ".L"), instructions)
    return code


class Order(unittest.TestCase):
    def check(self, target: Target) -> None:
        rng = random.Random(1)
        functions = [function(rng, f"f{i}") for i in range(FUNCTIONS)]
        forward = code_by_function(target, functions)
        self.assertEqual(len(forward), FUNCTIONS)
        self.assertGreater(len(set(forward.values())), FUNCTIONS // 2)
        others = [code_by_function(target, functions[::-1])]
        others += [code_by_function(target, [alone]) for alone in functions[-COMPILED_ALONE:]]
        self.assertEqual(sum(map(len, others)), FUNCTIONS + COMPILED_ALONE)
        self.assertEqual([name for other in others for name in other if other[name] != forward[name]], [], target.name)

    def test_code_is_the_same_in_any_order_and_alone(self) -> None:
        in_parallel(self.check, TARGETS)


if __name__ == "__main__":
    unittest.main()
