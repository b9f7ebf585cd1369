"""Rust from `rustc --emit=llvm-bc`: riffle's object takes the place of rustc's own in its link command."""

import shlex
import shutil
import unittest
from pathlib import Path

from programs.harness import SOURCES
from support import RIFFLE, Argument, in_parallel, run, scratch

SETTINGS = ((), ("-Clto",), ("-O", "-g"))


def build(work: Path, *arguments: Argument) -> Path:
    printed = run("rustc", "--crate-name=program", "--emit=llvm-bc,link", "-Csave-temps", "--print=link-args",
                  "--cap-lints=allow", f"--out-dir={work}", *arguments)
    command = shlex.split(printed)
    [theirs] = (word for word in command if "-cgu." in word and word.endswith(".o"))
    (work / "program").unlink()
    run(RIFFLE, "-verify", "-filetype=obj", work / "program.bc", "-o", theirs)
    run("env", *command)
    return work / "program"


@unittest.skipUnless(shutil.which("rustc"), "needs rustc")
class Rust(unittest.TestCase):
    def test_panics_unwind(self) -> None:
        def output(settings: tuple[str, ...]) -> list[str]:
            with scratch() as work:
                return run(build(work, "--edition=2021", SOURCES / "panics.rs", *settings)).splitlines()

        dropped = [f"dropped level {depth} while panicking: true" for depth in (2, 1, 0)]
        expected = [*dropped, "index out of bounds: the len is 2 but the index is 2", dropped[2], "true"]
        self.assertEqual(in_parallel(output, SETTINGS), [expected] * len(SETTINGS))

    def test_a_crates_own_tests_pass(self) -> None:
        """Those of Debian's semver. Without LTO, riffle compiles only its tests and its generic code."""
        crate = max(Path("/usr/share/cargo/registry").glob("semver-1.*"))
        with scratch() as work:
            run("rustc", "--edition=2018", "--crate-type=rlib", "--crate-name=semver", '--cfg=feature="std"',
                "--cap-lints=allow", f"--out-dir={work}", crate / "src/lib.rs")
            for settings in SETTINGS[:2]:
                with self.subTest(settings):
                    program = build(work, "--edition=2018", "--test", f"--extern=semver={work / 'libsemver.rlib'}",
                                    crate / "tests/test_version_req.rs", *settings)
                    self.assertRegex(run(program), r"test result: ok\. [1-9]\d passed; 0 failed")


if __name__ == "__main__":
    unittest.main()
