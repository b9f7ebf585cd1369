"""Runs piglit's shader, format and blending tests on LLVM and on riffle, and fails unless the verdicts are the same.
LLVM's are kept in the build folder."""

import argparse
import hashlib
import json
import re
import sys
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from clients import ON_LLVM, ON_RIFFLE, SYSTEM_MESA, work_file
from support import Argument, attempt, in_parallel, run, scratch

PIGLIT = Path("/usr/lib/x86_64-linux-gnu/piglit")
TESTS_PER_PROCESS = 50
TIMEOUT_SECONDS = 1800

EXTENSIONS = ["GL_ARB_texture_float", "GL_ARB_texture_rg", "GL_EXT_texture_snorm", "GL_EXT_packed_float"]
PROGRAMS = [
    *(f"{name} {extension}".strip() for name in ("fbo-blending-formats", "fbo-alphatest-formats", "fbo-clear-formats")
      for extension in ["", *EXTENSIONS]),
    *(f"fbo-generatemipmap-formats {extension}".strip()
      for extension in ["", *EXTENSIONS, "GL_EXT_texture_compression_s3tc", "GL_ARB_texture_compression_rgtc",
                        "GL_EXT_texture_sRGB", "GL_EXT_texture_shared_exponent", "GL_ARB_depth_buffer_float"]),
    "fbo-colormask-formats", "fbo-blending-snorm", "fbo-blending-format-quirks", "fbo-draw-buffers-blend",
    "fbo-drawbuffers-blend-add", "fbo-drawbuffers2-blend", "fbo-readpixels-depth-formats", "blendminmax", "blendsquare",
    "gl-1.0-blend-func --quick", "gl-1.0-logicop", "arb_blend_func_extended-fbo-extended-blend-pattern",
    "ext_texture_integer-fbo-blending", "ext_texture_integer-texformats", "arb_texture_view-rendering-formats",
    "arb_texture_buffer_object-formats core", "ext_framebuffer_multisample-alpha-blending 4",
    "texture-packed-formats", "sized-texture-format-channels", "draw-vertices", "draw-vertices-half-float",
    "draw-vertices-2101010", "texwrap 2D GL_RGBA8", "texwrap 3D GL_RGBA8 bordercolor",
]

Verdicts = dict[str, str]


def shader_tests(count: int) -> list[str]:
    """Of those that draw with desktop OpenGL, the folders give one each in turn, in an order that is fixed. A plain
    sample would be mostly the twenty thousand tests of double attributes."""
    paths = [path for folder in ("tests", "generated_tests") for path in (PIGLIT / folder).rglob("*.shader_test")]
    turns: Counter[Path] = Counter()
    ranked = []
    for path in sorted(paths, key=lambda path: hashlib.sha1(bytes(path)).digest()):
        turns[path.parent] += 1
        ranked.append((turns[path.parent], path))
    drawing = (str(path.relative_to(PIGLIT)) for _, path in sorted(ranked) if draws(path.read_text(errors="replace")))
    return sorted(islice(drawing, count))


def draws(test: str) -> bool:
    return "probe" in test and not re.search(r"^(GL|GLSL) ES\b|^SPIRV ONLY|^rlimit", test, re.M)


def output_of(prefix: list[Argument], program: str, *arguments: Argument) -> str:
    return attempt(*prefix, PIGLIT / "bin" / program, *arguments, "-auto", "-fbo", timeout=TIMEOUT_SECONDS).stdout


def run_shader_tests(prefix: list[Argument], names: Sequence[str]) -> Verdicts:
    """One process runs many, and another takes over after one that ends it."""
    verdicts: Verdicts = {}
    while waiting := names[len(verdicts):]:
        output = output_of(prefix, "shader_runner", *(PIGLIT / name for name in waiting), "-report-subtests")
        for name, report in zip(waiting, re.split(r"^PIGLIT TEST: .*", output, flags=re.M)[1:] or [output]):
            found = re.search(r'^PIGLIT: .*"(\w+)" *}+$', report, re.M)
            verdicts[name] = found[1] if found else "crash"
    return verdicts


def run_program(prefix: list[Argument], command: str) -> Verdicts:
    """Its verdict is followed by those of its parts."""
    reports = re.findall(r"^PIGLIT: (.*)", output_of(prefix, *command.split()), re.M)
    parts = [json.loads(report) for report in reports]
    result = next((part["result"] for part in parts if "result" in part), "crash")
    return {command: " ".join([result, *(verdict for part in parts for verdict in part.get("subtest", {}).values())])}


def run_all(engine: list[Argument], names: list[str]) -> Verdicts:
    with scratch() as cache:
        prefix = [*SYSTEM_MESA.command(cache_folder=cache), "PIGLIT_PLATFORM=surfaceless_egl",
                  f"PIGLIT_SOURCE_DIR={PIGLIT}", *engine]
        shaders = [name for name in names if name not in PROGRAMS]
        batches = [shaders[at:at + TESTS_PER_PROCESS] for at in range(0, len(shaders), TESTS_PER_PROCESS)]
        results = in_parallel(lambda batch: run_shader_tests(prefix, batch), batches)
        results += in_parallel(lambda name: run_program(prefix, name), [name for name in names if name in PROGRAMS])
    return {name: verdict for result in results for name, verdict in result.items()}


def llvm_verdicts(names: list[str]) -> Verdicts:
    versions = run("dpkg-query", "-W", "piglit", "libgl1-mesa-dri", "libllvm15")
    kept = work_file(f"piglit-{hashlib.sha1(versions.encode()).hexdigest()[:12]}.json")
    verdicts: Verdicts = json.loads(kept.read_text()) if kept.exists() else {}
    verdicts |= run_all(ON_LLVM, [name for name in names if name not in verdicts])
    kept.write_text(json.dumps(verdicts, indent=0))
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=3000, help="of shader tests")
    parser.add_argument("--match", default="", metavar="REGEX", help="only the tests whose names have this")
    options = parser.parse_args()
    names = [name for name in shader_tests(options.count) + PROGRAMS if re.search(options.match, name)]
    theirs, ours = llvm_verdicts(names), run_all(ON_RIFFLE, names)
    differing = [name for name in names if ours[name] != theirs[name]]
    for name in differing:
        print(f"{name}\n    LLVM:   {theirs[name]}\n    riffle: {ours[name]}")
    for label, verdicts in (("LLVM", theirs), ("riffle", ours)):
        counts = Counter(verdicts[name].split()[0] for name in names)
        print(f"{label}:", ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    print(f"{len(differing)} of {len(names)} verdicts differ")
    return int(bool(differing) or not any(verdict.startswith("pass") for verdict in ours.values()))


if __name__ == "__main__":
    sys.exit(main())
