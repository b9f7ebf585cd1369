"""The rule generator rejects faulty rules, by line."""

import unittest

from support import BUILD, attempt, scratch


def generate(rules: str) -> tuple[int, str]:
    with scratch() as folder:
        (folder / "x.rules").write_text(rules)
        result = attempt(BUILD / "rulegen", folder / "x.rules", folder / "x.inc")
        return result.returncode, result.stderr.replace(f"{folder}/", "")


class Generator(unittest.TestCase):
    def assert_rejected(self, rules: str, message: str) -> None:
        self.assertEqual(generate(rules), (1, f"x.rules:{message}\n"))

    def test_a_rule_behind_a_more_general_one(self) -> None:
        self.assert_rejected("rewrite r\n(sub:int x y) => x\n(sub:i32 x 0) => x\n",
                             "3: error: this rule can never fire: line 2 always wins")

    def test_a_rule_behind_its_mirror_image(self) -> None:
        self.assert_rejected("rewrite r\n(add (sub x y) z) => x\n\n(add z (sub x y)) => y\n",
                             "4: error: this rule can never fire: line 2 always wins")

    def test_a_guard_or_another_instruction_leaves_room_for_later_rules(self) -> None:
        self.assertEqual(generate("rewrite r\n(sub x y) if {bits > 8} => x\n(sub x 0) => x\n"), (0, ""))
        self.assertEqual(generate("select r t T_\n(add x y) => (WIDE x y)\n(add x y) => (PLAIN x y)\n"), (0, ""))

    def test_unknown_words(self) -> None:
        self.assert_rejected("rewrite r\n(plus x y) => x\n", "2: error: unknown operation 'plus'")
        self.assert_rejected("rewrite r\n(add:i7 x y) => x\n", "2: error: unknown type filter 'i7'")

    def test_brackets_of_different_lengths(self) -> None:
        status, message = generate("rewrite r\n([add|sub] x 0) => [x|x|x]\n")
        self.assertEqual(status, 1)
        self.assertIn("as many choices as the other brackets have", message)


if __name__ == "__main__":
    unittest.main()
