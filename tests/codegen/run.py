"""Runs the `; RUN:` lines of the given .ll files, or of all those in the given folders.

In a line, `riffle` and `FileCheck` are those tools, `not` expects a clean failure, %s is the file,
and %t is a scratch path.
"""

import re
import shlex
import sys
from pathlib import Path

from support import RIFFLE, attempt, in_parallel, scratch

PRELUDE = f"""set -o pipefail
riffle() {{ {shlex.quote(str(RIFFLE))} -verify "$@"; }}
FileCheck() {{ FileCheck-22 --dump-input-context=12 "$@"; }}
not() {{ "$@"; test $? = 1; }}
"""


def run_lines(path: Path) -> list[str]:
    lines = "\n".join(re.findall(r"^;\s*RUN:(.*)$", path.read_text(), re.MULTILINE))
    return lines.replace("\\\n", " ").splitlines()


def failure(path: Path) -> str:
    commands = run_lines(path)
    if not commands:
        return f"{path}: no RUN line"
    with scratch() as folder:
        for command in commands:
            script = command.replace("%s", shlex.quote(str(path))).replace("%t", shlex.quote(str(folder / "t")))
            result = attempt("bash", "-c", PRELUDE + script)
            if result.returncode != 0:
                return f"{path}: failed:{command}\n{result.stderr[:5000]}"
    return ""


def main() -> int:
    roots = [Path(argument) for argument in sys.argv[1:]]
    paths = [path for root in roots for path in (sorted(root.rglob("*.ll")) if root.is_dir() else [root])]
    failures = [message for message in in_parallel(failure, paths) if message]
    print(*failures, f"{len(paths) - len(failures)} of {len(paths)} files pass", sep="\n")
    return 1 if failures or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
