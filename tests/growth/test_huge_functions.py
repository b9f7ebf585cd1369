"""Functions so large that a step which is quadratic in their size would pass for a hang."""

import random
import unittest

from support import RIFFLE, run


def call(body: str, argument: int, *flags: str) -> int:
    text = f"@cell = global i32 0\ndeclare i32 @llvm.fshl.i32(i32, i32, i32)\ndefine i32 @f(i32 %n) {{\n{body}\n}}"
    return int(run(RIFFLE, "run", *flags, "-", "--call", "f", str(argument), stdin=text))


def state_machine(states: int, constants: int, rounds: int, argument: int) -> tuple[str, int]:
    """A body whose states go anywhere, by branch or by table, and read values from before them all; and its result."""
    rng = random.Random(states)
    plans = [(rng.randrange(constants), rng.sample(range(states), rng.choice((2, 2, 8)))) for _ in range(states)]
    lines = ["%x = alloca i32\n%left = alloca i32", f"store i32 %n, ptr %x\nstore i32 {rounds}, ptr %left"]
    lines += [f"%k{i} = mul i32 %n, {2 * i + 3}" for i in range(constants)] + ["br label %s0"]
    for i, (constant, targets) in enumerate(plans):
        cases = " ".join(f"i32 {k}, label %s{target}" for k, target in enumerate(targets) if k)
        lines.append(f"""s{i}: %a{i} = load i32, ptr %x
            %b{i} = call i32 @llvm.fshl.i32(i32 %a{i}, i32 %a{i}, i32 7)
            %c{i} = add i32 %b{i}, %k{constant}
            store i32 %c{i}, ptr %x
            %d{i} = load i32, ptr %left
            %e{i} = sub i32 %d{i}, 1
            store i32 %e{i}, ptr %left
            %f{i} = icmp eq i32 %e{i}, 0
            br i1 %f{i}, label %done, label %t{i}
            t{i}: %g{i} = and i32 %c{i}, {len(targets) - 1}
            switch i32 %g{i}, label %s{targets[0]} [{cases}]""")
    lines.append("done: %y = load i32, ptr %x\n%z = lshr i32 %y, 1\nret i32 %z")
    x, state = argument, 0
    for _ in range(rounds):
        constant, targets = plans[state]
        x = ((x << 7 | x >> 25) + argument * (2 * constant + 3)) % 2**32
        state = targets[x % len(targets)]
    return "\n".join(lines), x >> 1


class HugeFunctions(unittest.TestCase):
    def test_a_ladder_of_gotos_that_is_entered_at_both_ends(self) -> None:
        rungs = 150000
        steps = "".join(f"b{i}: br i1 %is_zero, label %b{i - 1}, label %b{i + 1}\n" for i in range(1, rungs))
        body = (f"%is_zero = icmp eq i32 %n, 0\n%is_one = icmp eq i32 %n, 1\n"
                f"br i1 %is_one, label %b1, label %b{rungs - 1}\nb0: ret i32 10\n{steps}b{rungs}: ret i32 20")
        self.assertEqual(call(body, 0), 10)

    def test_a_state_machine_with_more_live_values_than_a_live_set_has_bits(self) -> None:
        for states, flags in ((200, ("-O0", "-verify")), (200, ("-verify",)), (3000, ())):
            body, result = state_machine(states, 90, 50000, 12345)
            self.assertEqual(call(body, 12345, *flags), result)

    def test_verifying_many_live_values(self) -> None:
        count = 250000
        loads = "".join(f"%x{i} = load volatile i32, ptr @cell\n" for i in range(count))
        stores = "".join(f"store volatile i32 %x{i}, ptr @cell\n" for i in range(count))
        self.assertEqual(call(f"store i32 %n, ptr @cell\n{loads}{stores}ret i32 %x0", 7, "-verify"), 7)


if __name__ == "__main__":
    unittest.main()
