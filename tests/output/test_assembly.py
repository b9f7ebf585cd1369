"""GNU as turns riffle's assembly text into the same instructions, data, symbols and unwinding rules as its objects.

With arguments, checks those .ll files on the targets in RIFFLE_TARGETS.
"""

import difflib
import re
import sys
from pathlib import Path

from support import PLATFORMS, RIFFLE, ROOT, TARGETS, Target, attempt, clang_ir, in_parallel, run, scratch

HERE = Path(__file__).parent
PADDING = re.compile(r"\t((data16 |cs )*nop|xchg +%ax,%ax|ori +r2,r2,0$)")
DATA_SECTIONS = (".rodata", ".data", ".data.rel.ro", ".tdata", ".init_array", ".fini_array", ".opd", "riffle_table")


def unwinding_rules(target: Target, code: Path) -> list[str]:
    if target.arch == "armv7":
        listing = run(target.tool("readelf"), "--unwind", code)
        return [line for line in listing.splitlines() if re.match(r" +0x\w\w ", line) and "finish" not in line]
    listing = run(target.tool("readelf"), "--debug-dump=frames-interp", code)
    rules = [""]
    for line in listing[listing.find(" FDE "):].splitlines():
        if " CIE " in line:
            continue
        if match := re.search(r"pc=\S+|^[0-9a-f]{16} .*", line):
            rules.append(match[0])
    return rules


def description(target: Target, code: Path) -> list[str]:
    """Linking settles what an assembler and riffle may leave to the linker differently."""
    rules = unwinding_rules(target, code)
    program = code.with_suffix(".linked")
    run(target.tool("objcopy"), "-R", ".eh_frame", "-R", ".ARM.ex*", code)
    run(target.tool("ld"), "--unresolved-symbols=ignore-all", "--no-relax", "--sort-section=name", "-e", "0",
        code, "-o", program)
    sections = [f"--section={name}" for name in DATA_SECTIONS]
    listing = run(target.tool("objdump"), "-d", "--no-show-raw-insn", program)
    instructions = [re.sub(r" <.*>", "", line) for line in listing.splitlines()
                    if line.startswith(" ") and not PADDING.search(line)]
    data = [line for line in attempt(target.tool("objdump"), "-s", *sections, program).stdout.splitlines()
            if line.startswith(" ")]
    symbols = [line.split(":", 1)[1] for line in run(target.tool("readelf"), "-sW", program).splitlines()
               if re.search(r" (FUNC|OBJECT|TLS) ", line) and not re.search(r" (\.L|\$d$|UND )", line)]
    return [*instructions, *data, *sorted(symbols), *rules]


def difference(case: tuple[Target, Path]) -> str:
    target, source = case
    with scratch() as folder:
        code = clang_ir(target, source, folder / "source.ll", "-fPIC") if source.suffix == ".c" else source
        run(RIFFLE, *target.flags, "-filetype=obj", code, "-o", folder / "direct.o")
        run(RIFFLE, *target.flags, "-filetype=asm", code, "-o", folder / "text.s")
        run(target.tool("as"), "--fatal-warnings", folder / "text.s", "-o", folder / "assembled.o")
        direct, assembled = description(target, folder / "direct.o"), description(target, folder / "assembled.o")
    lines = list(difflib.unified_diff(direct[:20000], assembled[:20000], "object", "assembly", n=2, lineterm=""))
    return "" if direct == assembled else "\n".join([f"{source} on {target.name}:", *lines[:24]])


def main() -> int:
    cases = [(target, Path(argument)) for target in TARGETS for argument in sys.argv[1:]]
    if not cases:
        cases = [(target, source) for target in PLATFORMS for source in (HERE / "linkage.c", *HERE.glob("*.ll"))]
        cases += [(target, ROOT / "bench" / "programs" / "xxh3.c") for target in TARGETS]
    differences = [text for text in in_parallel(difference, cases) if text]
    print(*differences, f"{len(cases) - len(differences)} of {len(cases)} agree", sep="\n")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
