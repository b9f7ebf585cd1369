"""Reports what the tests left unreached in a build made with --coverage: lines, rules and rows of instruction tables.

The totals go to standard output, and the lists to unreached.txt in the build folder.
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from support import BUILD, ROOT, run

LEAST_PERCENT = 90
ELF_MACHINES = {"x86": 62, "aarch64": 183, "armv7": 40, "power": 21}
APPLIED = ".applied"  # rulegen puts each rule's last statement in a file whose name ends so

Reached = dict[str, dict[int, bool]]  # by file and line


def gcov_lines() -> Iterator[tuple[str, int, bool]]:
    notes = [note for source in sorted((ROOT / "src").rglob("*.c"))
             for note in BUILD.glob(f"CMakeFiles/riffle*.dir/{source.relative_to(ROOT)}.gcno")]
    for text in run("gcov", "--json-format", "--stdout", *notes).splitlines():
        unit = json.loads(text)
        folder = re.sub(r".*\.dir/", "", str(Path(unit["data_file"]).parent))
        for file in unit["files"]:
            path = Path(file["file"])
            if path.suffix == APPLIED:
                name = f"{folder}/{path.stem}"
            elif path.suffix in (".c", ".h") and path.is_relative_to(ROOT / "src"):
                name = str(path.relative_to(ROOT))
            else:
                continue
            yield from ((name, line["line_number"], line["count"] != 0) for line in file["lines"])


def reached_lines() -> tuple[Reached, Reached]:
    """Those of C, and those of rules."""
    code: Reached = defaultdict(dict)
    rules: Reached = defaultdict(dict)
    for name, number, is_reached in gcov_lines():
        lines = (rules if name.endswith(".rules") else code)[name]
        lines[number] = lines.get(number, False) or is_reached
    return code, rules


def reached_rows() -> dict[str, dict[str, bool]]:
    used, result = set((BUILD / "opcodes.txt").read_text().splitlines()), {}
    for arch, machine in ELF_MACHINES.items():
        header = run("cc", "-E", "-P", f"-I{ROOT}/src", ROOT / "src/target" / arch / "instructions.h")
        names = re.findall(r"(\w+),", re.split("[=}]", header.partition("= MI_FIRST_TARGET_OPCODE - 1,")[2])[0])
        result[arch] = {name: f"{machine} {row}" in used for row, name in enumerate(names) if not name.endswith("_END")}
    return result


def gaps(reached: Reached) -> Iterator[str]:
    """The first line of each run that was not reached."""
    for name, lines in sorted(reached.items()):
        source = (ROOT / name).read_text().splitlines()
        for is_reached, run_of_lines in groupby(sorted(lines), lines.__getitem__):
            numbers = list(run_of_lines)
            for number in () if is_reached else numbers if name.endswith(".rules") else numbers[:1]:
                more = f" (to line {numbers[-1]})" if len(numbers) > 1 and not name.endswith(".rules") else ""
                yield f"{name}:{number}: {source[number - 1].strip()}{more}"


def summarize(subject: str, flags: list[bool]) -> float:
    percent = 100 * sum(flags) / len(flags)
    print(f"{subject:24} {sum(flags):6} of {len(flags):6}  {percent:5.1f}%")
    return percent


def main() -> int:
    (code, rules), rows = reached_lines(), reached_rows()
    unused = [f"{arch}: no test compiles to {name}" for arch in rows for name, used in rows[arch].items() if not used]
    (BUILD / "unreached.txt").write_text("\n".join([*gaps(code), *gaps(rules), *unused, ""]))
    for folder in sorted({str(Path(name).parent) for name in code}):
        summarize(folder, [flag for name in code if str(Path(name).parent) == folder for flag in code[name].values()])
    percent = summarize("lines of src", [flag for lines in code.values() for flag in lines.values()])
    summarize("rules applied", [flag for lines in rules.values() for flag in lines.values()])
    summarize("instruction rows used", [flag for names in rows.values() for flag in names.values()])
    print(f"What was not reached is in {BUILD / 'unreached.txt'}")
    return int(percent <= LEAST_PERCENT)


if __name__ == "__main__":
    sys.exit(main())
