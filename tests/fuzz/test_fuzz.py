"""Fuzzes the whole compiler with libFuzzer, from the project's own .ll files, generated programs and every intrinsic.
Some of those are given as bitcode too.

As a test it makes a few seeded runs. With RIFFLE_FUZZ_SECONDS, as in `make fuzz`, it runs that long, and keeps its
corpus and any input that fails in the build's `fuzz` folder. RIFFLE_FUZZ_CORPUS names another place for the corpus.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from differential.programs import program
from support import ALL_TARGETS, BUILD, RIFFLE, ROOT, attempt, run, scratch

RUNS = 2000
LONGEST_INPUT = 6000
TARGET_COUNT = 8  # of target.c


def written_seeds() -> list[str]:
    """Each file's paragraphs and functions alone, after the file's declarations, and the whole of a short file."""
    texts = []
    for path in sorted([*(ROOT / "tests").rglob("*.ll"), *(ROOT / "examples").rglob("*.ll")]):
        text = re.sub(r"^(\s*;|target ).*\n", "", path.read_text(), flags=re.MULTILINE)
        pieces = [piece for piece in re.split(r"\n\n|\n(?=define)", text) if piece.strip()]
        shared = [] if path.parent.name == "errors" else re.findall(r"^(?:declare |@|%|attributes ).*", text, re.M)
        texts.append(text)
        for piece in pieces:
            needed = [line for line in shared if line not in piece and re.findall(r'[@%#][\w."]+', line)[0] in piece]
            texts.append("\n".join([*needed, piece]))
    return texts


def intrinsic_seeds(step: int) -> list[str]:
    """A call for each name. Its i32 operands are constants, as many must be."""
    forms = dict(re.findall(r"^(\S+) +\w+ +\d+  (.*)", run(RIFFLE, "intrinsics", "-mtriple=aarch64-linux-gnu"), re.M))
    texts = []
    for name, form in list(forms.items())[::step]:
        result, _, operands = form[:-1].partition(" (")
        parameters = [f"{type_} %a{index}" for index, type_ in enumerate(operands.split(", ")) if type_]
        arguments = [re.sub(r"^(i32|i1) .*", r"\1 1", parameter) for parameter in parameters]
        call = f"call {result} @{name}({', '.join(arguments)})"
        body = f"{call}\n ret void" if result == "void" else f"%r = {call}\n ret {result} %r"
        texts.append(f"define {result} @f({', '.join(parameters)}) {{\n {body}\n}}")
    return texts


def assembly_seeds() -> list[str]:
    """Each statement of the assembler's test programs alone, padded to a size that chooses its target."""
    texts = []
    for index, name in ((2, "avx2"), (3, "aarch64"), (4, "armv7"), (6, "pwr9")):
        target = ALL_TARGETS[name]
        sources = [ROOT / "tests" / "assembler" / "sources" / f"{stem}.c" for stem in ("shared", target.arch)]
        ir = "".join(run("clang-22", *target.clang_flags, "-O1", "-S", "-emit-llvm", path, "-o-") for path in sources)
        modules = re.findall(r"(?:^module asm .*\n)+", ir, re.M)
        for call in re.findall(r"call .* asm .*\)(?= #)", ir):
            operands = re.findall(r"(\w+|<[^<>]*>)(?: nonnull| elementtype\(.*?\))* (%\d+)", call.rpartition('"')[2])
            parameters = ", ".join(f"{type_} {value}" for value, type_ in sorted({(v, t) for t, v in operands}))
            declarations = "".join(f"{name} = external global i8\n" for name in sorted({*re.findall(r" (@\w+)", call)}))
            text = f"{declarations}define void @f({parameters}) {{\n {call}\n ret void\n}}"
            modules.append(re.sub(r"%(\d+)\b", r"%v\1", text))
        texts += [text + " " * ((index - len(text)) % TARGET_COUNT) for text in modules]
    return texts


def fuzz(work: Path, corpus: Path, generated: list[str], bitcode_step: int, *flags: str) -> int:
    for folder in (work, corpus):
        folder.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(written_seeds() + assembly_seeds() + generated):
        if len(text) < LONGEST_INPUT:
            (corpus / f"seed{number}").write_text(text)
            if number % bitcode_step == 0:
                attempt("llvm-as-22", "-o", corpus / f"seed{number}.bc", stdin=text)
    words = re.findall(r"^WORD\((\w+)", (ROOT / "src" / "text" / "words.def").read_text(), re.M)
    (work / "words").write_text("".join(f'" {word} "\n' for word in words))
    here = Path(__file__).parent
    # The mutator's own paths must not count as coverage.
    run("clang-22", "-O1", "-c", here / "mutator.c", "-o", work / "mutator.o")
    run("clang-22", "-O1", "-g", "-fsanitize=fuzzer,address,undefined", f"-I{ROOT / 'include'}", here / "target.c",
        work / "mutator.o", BUILD / "libriffle.a", "-lm", "-o", work / "fuzzer")
    command = [work / "fuzzer", corpus, f"-max_len={LONGEST_INPUT}", "-timeout=25", f"-dict={work / 'words'}",
               f"-artifact_prefix={work}/", *flags]
    return subprocess.run([str(part) for part in command], check=False).returncode


def main() -> int:
    seconds = os.environ.get("RIFFLE_FUZZ_SECONDS")
    if seconds:
        corpus = Path(os.environ.get("RIFFLE_FUZZ_CORPUS", BUILD / "fuzz" / "corpus"))
        generated = intrinsic_seeds(1) + [program(seed).definition("f") for seed in range(600)]
        return fuzz(BUILD / "fuzz", corpus, generated, 4, f"-max_total_time={seconds}",
                    "-entropic_scale_per_exec_time=1")
    with scratch() as work:
        return fuzz(work, work / "corpus", intrinsic_seeds(10), 20, "-seed=1", f"-runs={RUNS}", "-keep_seed=1",
                    "-use_cmp=0", "-use_memmem=0", "-verbosity=0")


if __name__ == "__main__":
    sys.exit(main())
