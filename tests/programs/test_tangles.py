"""Functions whose blocks jump anywhere, so that loops have several ways in, behave as they do through LLVM."""

import random
import unittest

from support import PLATFORMS, execute, link, llc_object, riffle_object, scratch

FUNCTIONS = 150

# The results of `step` choose the branches, and it ends the function's run after a while.
DRIVER = """
#include <setjmp.h>
#include <stdio.h>
extern void (*const tangles[])(int, double);
static jmp_buf done;
static unsigned digest, steps;
int step(int x, double y) {
    digest = (digest ^ (digest >> 13)) * 2654435761U + (unsigned)x + (unsigned)(long long)y;
    if (++steps % 40 == 0) longjmp(done, 1);
    return (int)(digest >> 20);
}
int main(void) {
    for (volatile int i = 0; tangles[i]; i++) {
        for (volatile int seed = 0; seed < 8; seed++)
            if (!setjmp(done)) tangles[i](seed + i, seed * 3);
        printf("%d %x\\n", i, digest);
    }
}
"""


def tangle(number: int) -> str:
    """Values from the entry block live across the calls of the others, some of which hold more values of their own."""
    pick = random.Random(number)
    blocks, values = range(1, pick.randint(4, 9)), pick.randint(2, 14)
    lines = [f"define void @f{number}(i32 %x, double %y) {{"]
    for i in range(values):
        lines += [f"%i{i} = mul i32 %x, {2 * i + 3}", f"%d{i} = fadd double %y, {i}.0"]
    for block in (0, *blocks):
        lines += [f"b{block}:"] if block else []
        calls = pick.choice((1, 1, 2, 6)) if block else 0
        choice = f"%r{block}.{calls - 1}" if calls else "%x"
        for call in range(calls):
            lines.append(f"%r{block}.{call} = call i32 @step(i32 %i{pick.randrange(values)}, "
                         f"double %d{pick.randrange(values)})")
        for call in range(calls - 1):
            lines.append(f"call i32 @step(i32 %r{block}.{call}, double 0.0)")
        if block and pick.random() < 0.3:
            lines.append(f"br label %b{pick.choice(blocks)}")
        else:
            lines += [f"%c{block} = trunc i32 {choice} to i1",
                      f"br i1 %c{block}, label %b{pick.choice(blocks)}, label %b{pick.choice(blocks)}"]
    return "\n".join([*lines, "}\n"])


class Tangles(unittest.TestCase):
    def test_values_survive_every_way_into_a_loop(self) -> None:
        table = "".join(f"ptr @f{number}, " for number in range(FUNCTIONS))
        text = (f"@tangles = constant [{FUNCTIONS + 1} x ptr] [{table}ptr null]\ndeclare i32 @step(i32, double)\n"
                + "".join(tangle(number) for number in range(FUNCTIONS)))
        for target in PLATFORMS:
            with self.subTest(target.name), scratch() as work:
                (work / "test.ll").write_text(text)
                (work / "main.c").write_text(DRIVER)
                codes = (riffle_object(target, work / "test.ll", work / "ours.o"),
                         llc_object(target, work / "test.ll", work / "theirs.o", "-O0"))
                ours, theirs = (execute(target, link(target, [code, work / "main.c"], work / "test")) for code in codes)
                self.assertEqual(ours, theirs)


if __name__ == "__main__":
    unittest.main()
