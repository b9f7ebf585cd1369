"""The examples in the pages on the command and the library do what the pages say."""

import os
import re
import shlex
import unittest

from support import BUILD, ROOT, run, scratch

LIBRARY_PROGRAM = """
#include <riffle/riffle.h>
#include <stdio.h>
#include <string.h>
static void from_text(const char *text) {{ {} }}
static void build(riffle_context *context, riffle_module *module) {{ {} }}
int main(void) {{
    from_text("define i32 @square(i32 %x) {{ %y = mul i32 %x, %x  ret i32 %y }}");
    from_text("\\n\\nnonsense");
    riffle_context *context = riffle_context_create();
    riffle_module *module = riffle_module_create(context);
    build(context, module);
    riffle_code *code = riffle_module_load(module);
    printf("%d\\n", ((int (*)(int))riffle_code_function(code, "square"))(-5));
    riffle_code_free(code);
    riffle_module_free(module);
    riffle_context_free(context);
}}
"""


def blocks(page: str, language: str) -> list[str]:
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.S | re.M)
    assert found, f"{page} has no {language} block"
    return found


class Docs(unittest.TestCase):
    def test_command(self) -> None:
        with scratch() as folder:
            (folder / "examples").symlink_to(ROOT / "examples")
            setting = f"set -e; cd {shlex.quote(str(folder))}; PATH={shlex.quote(str(BUILD))}:$PATH\n"
            for script in blocks("command.md", "sh"):
                run("sh", "-c", setting + script)
            for session in blocks("command.md", "console"):
                command, expected = session.removeprefix("$ ").split("\n", 1)
                self.assertEqual(run("sh", "-c", setting + command), expected)

    @unittest.skipIf("ASAN_OPTIONS" in os.environ, "a sanitized library needs its compiler's flags")
    def test_library(self) -> None:
        with scratch() as folder:
            run("cc", "-Wall", "-Werror", f"-I{ROOT / 'include'}", "-xc", "-", "-xnone", BUILD / "libriffle.a", "-lm",
                "-o", folder / "program", stdin=LIBRARY_PROGRAM.format(*blocks("library.md", "c")))
            self.assertRegex(run(folder / "program"), r"^144\n3: expected .*\n25\n$")


if __name__ == "__main__":
    unittest.main()
