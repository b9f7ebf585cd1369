"""Fuzzes the whole compiler with libFuzzer, starting from the project's own .ll files.

As a test it makes a few seeded runs. With RIFFLE_FUZZ_SECONDS, as in `make fuzz`, it runs that long, and keeps its
corpus and any input that fails in the build's `fuzz` folder.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from support import BUILD, ROOT, run, scratch

RUNS = 2000
LONGEST_INPUT = 6000


def seeds() -> list[str]:
    """Each file's paragraphs and functions alone, after the file's declarations, and the whole of a short file."""
    texts = []
    for path in sorted([*(ROOT / "tests").rglob("*.ll"), *(ROOT / "examples").rglob("*.ll")]):
        text = re.sub(r"^\s*;.*\n", "", path.read_text(), flags=re.MULTILINE)
        pieces = [piece for piece in re.split(r"\n\n|\n(?=define)", text) if piece.strip()]
        shared = [] if path.parent.name == "errors" else re.findall(r"^(?:declare |@|%|attributes ).*", text, re.M)
        texts.append(text)
        for piece in pieces:
            needed = [line for line in shared if line not in piece and re.findall(r'[@%#][\w."]+', line)[0] in piece]
            texts.append("\n".join([*needed, piece]))
    return [text for text in texts if len(text) < LONGEST_INPUT]


def fuzz(work: Path, *flags: str) -> int:
    corpus = work / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(seeds()):
        (corpus / f"seed{number}").write_text(text)
    run("clang-22", "-O1", "-g", "-fsanitize=fuzzer,address,undefined", f"-I{ROOT / 'include'}",
        Path(__file__).with_name("target.c"), BUILD / "libriffle.a", "-lm", "-o", work / "fuzzer")
    command = [work / "fuzzer", corpus, f"-max_len={LONGEST_INPUT}", "-timeout=25", f"-artifact_prefix={work}/", *flags]
    return subprocess.run([str(part) for part in command], check=False).returncode


def main() -> int:
    seconds = os.environ.get("RIFFLE_FUZZ_SECONDS")
    if seconds:
        return fuzz(BUILD / "fuzz", f"-max_total_time={seconds}")
    with scratch() as work:
        return fuzz(work, "-seed=1", f"-runs={RUNS}", "-keep_seed=1", "-use_cmp=0", "-use_memmem=0", "-verbosity=0")


if __name__ == "__main__":
    sys.exit(main())
