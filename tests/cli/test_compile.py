"""The compile command: its flags, its files and its messages."""

import os
import platform
import resource
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import RIFFLE, attempt, run

ADD = "define <8 x i32> @add(<8 x i32> %a, <8 x i32> %b) #0 {\n  %c = add <8 x i32> %a, %b\n  ret <8 x i32> %c\n}\n"
X86 = "-mtriple=x86_64-linux-gnu"


def add(attributes: str = "nounwind", triple: str = "") -> str:
    return (f'target triple = "{triple}"\n' if triple else "") + ADD + f"attributes #0 = {{ {attributes} }}\n"


class CommandTest(unittest.TestCase):
    def assert_refused(self, message: str, *arguments: str, stdin: str = add()) -> None:
        result = attempt(RIFFLE, *arguments, stdin=stdin)
        self.assertEqual((result.returncode, result.stdout), (1, ""), result.stderr)
        self.assertIn(message, result.stderr)


class Flags(CommandTest):
    def test_help_and_version(self) -> None:
        self.assertIn("Examples:", run(RIFFLE, "--help"))
        self.assertRegex(run(RIFFLE, "-version"), r"^riffle \d+\.\d+\.\d+\n$")

    def test_spellings_of_a_flag(self) -> None:
        expected = run(RIFFLE, X86, "-mcpu=haswell", stdin=add())
        self.assertIn("%ymm", expected)
        for flags in (["--mcpu=haswell"], ["-mcpu", "haswell"], ["--mcpu", "haswell", "-O2", "-"], ["-mattr=+avx2"]):
            self.assertEqual(run(RIFFLE, X86, *flags, stdin=add()), expected)

    def test_every_level_compiles(self) -> None:
        for level in ("-O0", "-O1", "-O=2", "--O3"):
            self.assertIn("paddd", run(RIFFLE, X86, level, stdin=add()))

    def test_only_a_near_name_is_suggested(self) -> None:
        for flag, nearest in (("-triple=x", "-mtriple"), ("-MCPU=x", "-mcpu"), ("-mcpu=haswel", "haswell"),
                              ("-mcpu=Skylake", "skylake")):
            self.assert_refused(f"; did you mean '{nearest}'?", X86, flag)
        for flag in ("-x", "-g", "-Os", "-mabi=x", "--stack-size-section", "-" + "verify" * 20, "-mcpu=cortex-a53"):
            result = attempt(RIFFLE, X86, flag, stdin=add())
            self.assertRegex(result.stderr, "unknown (flag|CPU)")
            self.assertNotIn("did you mean", result.stderr)

    def test_mistakes(self) -> None:
        self.assert_refused("unknown flag '-mtripel'; did you mean '-mtriple'?", "-mtripel=x86_64")
        self.assert_refused("unknown flag '--file-type'; did you mean '--filetype'?", "--file-type=obj")
        self.assert_refused("'-o' needs a value", "-o")
        self.assert_refused("'-verify' takes no value", "-verify=2")
        self.assert_refused("-filetype takes asm, obj or null, not 'exe'", "-filetype=exe")
        self.assert_refused("-O takes 0, 1, 2 or 3, not '4'", "-O4")
        self.assert_refused("-relocation-model takes pic or static", "-relocation-model=ropi")
        self.assert_refused("expected one input file", "a.ll", "b.ll")

    def test_stages_go_to_standard_error(self) -> None:
        result = attempt(RIFFLE, X86, "-print-after-all", "-filetype=null", stdin=add())
        self.assertEqual((result.returncode, result.stdout), (0, ""))
        self.assertRegex(result.stderr, r"(?s)after read.*<8 x i32>.*after simplify.*after legalize.*<4 x i32>")


class Targets(CommandTest):
    def test_flags_override_the_triple_of_the_file(self) -> None:
        source = add(triple="aarch64-unknown-linux-gnu")
        self.assertIn("v0.4s", run(RIFFLE, stdin=source))
        self.assertIn("paddd", run(RIFFLE, X86, stdin=source))
        self.assertIn("paddd", run(RIFFLE, "-march=x86-64", stdin=source))
        self.assertIn("paddd", run(RIFFLE, X86, stdin=add(triple="x86_64-apple-macosx13")))

    def test_usual_names(self) -> None:
        for arch, cpu, instruction in [("x86-64", "znver3", "vpaddd"), ("arm64", "neoverse-n1", ".4s"),
                                       ("arm", "cortex-a9", "vadd.i32"), ("ppc64le", "pwr9", "vadduwm")]:
            self.assertIn(instruction, run(RIFFLE, f"-march={arch}", f"-mcpu={cpu}", stdin=add()))
            self.assertIn(cpu, run(RIFFLE, f"-march={arch}", "-mcpu=help").split())
        self.assertIn("vadd.i32", run(RIFFLE, "-mtriple=arm-linux-gnueabihf", stdin=add()))

    @unittest.skipUnless(platform.machine() == "x86_64", "reads x86 flags")
    def test_native(self) -> None:
        has_avx2 = " avx2 " in Path("/proc/cpuinfo").read_text()
        self.assertEqual("vpaddd\t%ymm" in run(RIFFLE, "-mcpu=native", stdin=add()), has_avx2)
        self.assert_refused("'native' is not one for aarch64", "-march=aarch64", "-mcpu=native")

    def test_turning_a_feature_off_takes_what_needs_it(self) -> None:
        self.assertNotIn("vpaddd", run(RIFFLE, X86, "-mcpu=haswell", "-mattr=+fma", "-mattr=-sse4.1", stdin=add()))

    def test_functions_have_features_of_their_own(self) -> None:
        self.assertIn("%ymm", run(RIFFLE, X86, "-mcpu=x86-64", stdin=add('"target-cpu"="haswell"')))
        source = add('"target-features"="+avx2,+future"')
        result = attempt(RIFFLE, X86, stdin=source)
        self.assertRegex(result.stderr, r"^<stdin>:.*warning: ignoring the unknown feature 'future'")
        self.assertIn("%ymm", result.stdout)
        self.assertNotIn("%ymm", run(RIFFLE, X86, "-mattr=-avx", stdin=source))

    def test_unknown_feature_is_a_warning(self) -> None:
        result = attempt(RIFFLE, X86, "-mattr=+future", stdin=add())
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stderr, r"^riffle: warning: .*'future'.*\n$")

    def test_neon_is_required(self) -> None:
        self.assert_refused("'neon' cannot be turned off", "-mtriple=armv7-linux-gnueabihf", "-mattr=-neon")
        source = add('"target-features"="-neon"') + 'define void @f() "target-features"="+vfp3,-neon" { ret void }'
        result = attempt(RIFFLE, "-mtriple=armv7-linux-gnueabihf", stdin=source)
        self.assertIn("vadd.i32", result.stdout)
        self.assertEqual(result.stderr.count("warning: functions turn off the feature 'neon'"), 1)

    def test_refusals(self) -> None:
        self.assert_refused("'arm64-apple-darwin' is a triple for Darwin", "-mtriple=arm64-apple-darwin")
        self.assert_refused("reserves x18", "-mtriple=aarch64-linux-android21")
        self.assert_refused("is a triple for Windows", "-mtriple=x86_64-pc-windows-msvc")
        self.assert_refused("soft-float", "-mtriple=armv7-linux-gnueabi")
        self.assert_refused("big-endian ELFv2", "-mtriple=powerpc64-linux-musl")
        self.assert_refused("unsupported architecture 'riscv64'", "-mtriple=riscv64-linux-gnu")
        self.assert_refused("unknown CPU 'pwr9' for x86_64", X86, "-mcpu=pwr9")
        self.assert_refused("<stdin>:1:", stdin=add(triple="x86_64-apple-macosx13"))


class Messages(CommandTest):
    def test_line_and_caret(self) -> None:
        for start, ending in (("", "\n"), ("\ufeff", "\r\n")):
            source = start + ending.join(["; caf\u00e9", "define i32 @f() {", "\tret i32 %missing", "}"])
            lines = attempt(RIFFLE, stdin=source).stderr.split("\n")
            self.assertRegex(lines[0], r"^<stdin>:3:10: error: .*%missing")
            self.assertEqual(lines[1:], ["\tret i32 %missing", "\t        ^", ""])

    def test_long_line_is_cut_around_the_caret(self) -> None:
        _, excerpt, caret = attempt(RIFFLE, stdin=f"define i32 @f() {{{' ' * 5000}ret i32 %x }}").stderr.splitlines()
        self.assertLess(len(excerpt), 200)
        self.assertEqual(excerpt.index("%x"), caret.index("^"))

    def test_assembly_cannot_spell_a_newline(self) -> None:
        source = '@"a\\0Ab" = global i32 1'
        self.assert_refused("cannot spell", stdin=source)
        self.assertIn("a\nb", run(RIFFLE, "-filetype=obj", stdin=source))


class Files(CommandTest):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.source = self.folder / "add.ll"
        self.source.write_text(add())

    def names(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())

    def test_default_names(self) -> None:
        run(RIFFLE, self.source, "-filetype=null")
        self.assertEqual(self.names(), ["add.ll"])
        run(RIFFLE, self.source)
        run(RIFFLE, self.source, "-filetype=obj")
        self.assertEqual(self.names(), ["add.ll", "add.o", "add.s"])
        self.assertEqual((self.folder / "add.o").read_bytes()[:4], b"\x7fELF")
        self.assertEqual((self.folder / "add.s").read_text(), run(RIFFLE, self.source, "-o", "-"))

    def test_devices_and_links_are_written_through(self) -> None:
        run(RIFFLE, self.source, "-o", os.devnull)
        self.assertTrue(Path(os.devnull).is_char_device())
        real, link = self.folder / "real.s", self.folder / "link.s"
        real.touch(mode=0o640)
        link.symlink_to(real)
        run(RIFFLE, self.source, "-o", link)
        self.assertTrue(link.is_symlink())
        self.assertIn("add:", real.read_text())
        self.assertEqual(real.stat().st_mode & 0o777, 0o640)

    def test_failure_spares_the_old_output(self) -> None:
        output = self.folder / "old.s"
        output.write_text("old")
        self.assert_refused("error:", "-o", str(output), stdin="define")
        full = subprocess.run([RIFFLE, self.source, "-o", output], capture_output=True, text=True, check=False,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16)))
        self.assertEqual(full.returncode, 1)
        self.assertIn("cannot write", full.stderr)
        self.assertEqual((output.read_text(), self.names()), ("old", ["add.ll", "old.s"]))

    def test_an_interrupt_leaves_a_whole_file(self) -> None:
        size = 30000000
        self.source.write_text(f"@g = global {{ i8, [{size} x i8] }} {{ i8 1, [{size} x i8] zeroinitializer }}")
        output = self.folder / "old.o"
        for interrupt in (signal.SIGINT, signal.SIGTERM):
            output.write_text("old")
            with subprocess.Popen([RIFFLE, self.source, "-filetype=obj", "-o", output]) as process:
                while process.poll() is None and len(self.names()) == 2 and output.stat().st_size == len("old"):
                    pass  # until writing begins
                process.send_signal(interrupt)
            self.assertEqual(self.names(), ["add.ll", "old.o"])
            self.assertGreater(output.stat().st_size, size)

    def test_a_closed_pipe_is_a_failure(self) -> None:
        reading, writing = os.pipe()
        os.close(reading)
        for is_ignored, status, message in ((False, -signal.SIGPIPE, ""), (True, 1, "Broken pipe")):
            # Python ignores SIGPIPE, and may pass that on.
            result = subprocess.run([RIFFLE, self.source, "-o", "-"], stdout=writing, stderr=subprocess.PIPE,
                                    text=True, check=False, restore_signals=not is_ignored)
            self.assertEqual(result.returncode, status)
            self.assertIn(message, result.stderr)
        os.close(writing)

    def test_unusable_files(self) -> None:
        self.assert_refused("No such file", str(self.folder / "absent.ll"))
        self.assert_refused("Is a directory", str(self.folder))
        self.assert_refused("cannot write", "-o", str(self.folder / "absent" / "x.s"))
        self.assert_refused("No space left", "-o", "/dev/full")

    def test_empty_input(self) -> None:
        self.source.write_text("")
        self.assertIn(".note.GNU-stack", run(RIFFLE, self.source, "-o", "-"))


if __name__ == "__main__":
    unittest.main()
