"""The examples in the README and the manual do what the pages say."""

import os
import re
import shlex
import shutil
import unittest
from pathlib import Path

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
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)
    assert found, f"{page} has no {language} block"
    return found


def shell(folder: Path, script: str) -> str:
    path = shlex.quote(f"{BUILD}:{folder}")
    return run("sh", "-c", f"set -e; cd {shlex.quote(str(folder))}; PATH={path}:$PATH\n{script}")


class Docs(unittest.TestCase):
    def test_readme(self) -> None:
        with scratch() as folder:
            (folder / "examples").symlink_to(ROOT / "examples")
            (folder / "build").symlink_to(BUILD)
            (folder / "clang").symlink_to(str(shutil.which("clang-22")))
            (folder / "x.c").write_text("int main(void) { return 0; }\n")
            for script in blocks("README.md", "sh"):
                if not script.startswith("make"):
                    shell(folder, script)
            shell(folder, "cc x.o -o x; ./x")

    def test_commands(self) -> None:
        with scratch() as folder:
            (folder / "examples").symlink_to(ROOT / "examples")
            for page in ("docs/command.md", "docs/shuffles.md"):
                for script in blocks(page, "sh"):
                    shell(folder, script)
                for transcript in blocks(page, "console"):
                    command, expected = transcript.removeprefix("$ ").split("\n", 1)
                    self.assertEqual(shell(folder, command), expected)

    @unittest.skipIf("ASAN_OPTIONS" in os.environ, "a sanitized library needs its compiler's flags")
    def test_library(self) -> None:
        with scratch() as folder:
            run("cc", "-Wall", "-Werror", f"-I{ROOT / 'include'}", "-xc", "-", "-xnone", BUILD / "libriffle.a", "-lm",
                "-o", folder / "program", stdin=LIBRARY_PROGRAM.format(*blocks("docs/library.md", "c")))
            self.assertRegex(run(folder / "program"), r"^144\n3: expected .*\n25\n$")


if __name__ == "__main__":
    unittest.main()
