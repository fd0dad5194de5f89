"""The commands that work on problem text: verify, bench, explain, tune, cache and info."""

import csv
import os
import re
import signal
from pathlib import Path

from program import GPU, ProgramTest, needs_gpu, signal_at_first_file

SCOREBOARD = Path(__file__).resolve().parents[2] / "bench" / "scoreboard.txt"
SIGNALS = ("--ops", "convolve,correlate,stft,istft,spectrogram")


def tally(output):
    counts = re.fullmatch(r"(\d+) passed, (\d+) failed, (\d+) skipped", output.splitlines()[-1])
    return tuple(map(int, counts.groups()))


def rows(output):
    return list(
        csv.DictReader([line for line in output.splitlines() if not line.startswith("#")], delimiter="\t")
    )


class Verify(ProgramTest):
    def assert_all_pass(self, least, *arguments, **options):
        passed, failed, _ = tally(self.succeed("verify", *arguments, **options))
        self.assertGreaterEqual(passed, least)
        self.assertEqual(failed, 0)

    def test_a_sweep_on_the_cpu(self):
        self.assert_all_pass(6 * 150, "--on", "cpu", "--lengths", "1-150")

    def test_random_problems_on_the_cpu(self):
        self.assert_all_pass(400, "--on", "cpu", "--random", 500, "--max-elements", 5000, "--all-candidates")

    def test_rounding_to_a_narrow_output_is_no_error(self):
        problems = [
            f"fft {dtype} 256x1024 out_storage={storage}"
            for dtype in ("c64", "c128")
            for storage in ("f16", "bf16")
        ]
        self.assert_all_pass(4, "--on", "cpu", *problems)

    @needs_gpu
    def test_random_problems_on_the_gpu(self):
        count, elements = (40, 100_000) if GPU == "real" else (5, 300)
        self.assert_all_pass(3, "--on", "gpu,staged", "--random", count, "--max-elements", elements, gpu=True)

    def test_signals_on_the_cpu(self):
        self.assert_all_pass(10 * 40, "--on", "cpu", "--lengths", "1-40", *SIGNALS)
        self.assert_all_pass(
            400, "--on", "cpu", "--random", 400, "--max-elements", 5000, "--all-candidates", *SIGNALS
        )

    @needs_gpu
    def test_signals_on_the_gpu(self):
        count, elements = (40, 100_000) if GPU == "real" else (3, 300)
        flags = ("--random", count, "--max-elements", elements, *SIGNALS)
        self.assert_all_pass(count, "--on", "gpu,staged", *flags, gpu=True)

    def test_a_seed_means_the_same_problems(self):
        def problems(seed):
            return self.succeed(
                "verify", "--random", 9, "--seed", seed, "--max-elements", 99, "--verbose", "--jobs", 1
            )

        self.assertEqual(problems(5), problems(5))
        self.assertNotEqual(problems(5), problems(6))

    def test_what_cannot_run_is_skipped(self):
        for flags in [("--on", "gpu"), ("--solver", "cpu-no-axes")]:
            result = self.start("verify", "fft c64 64", *flags)
            self.assertEqual((result.returncode, tally(result.stdout)), (77, (0, 0, 1)))
            self.assertIn("SKIP", result.stdout)

    def test_a_failure_is_printed_as_a_command_that_repeats_it(self):
        # The result overflows single precision.
        first = self.start("verify", "--on", "cpu", "fft c64 2x64 scale=3e38")
        self.assertEqual(first.returncode, 1)
        problem = re.search(r"to repeat: tilefly verify '(.*)'", first.stdout).group(1)
        again = self.start("verify", problem)
        self.assertEqual((again.returncode, tally(again.stdout)), (1, (0, 1, 0)))
        self.assertIn("NaN or infinite", again.stdout)

    def test_wrong_requests(self):
        self.refuse("no solver is named 'fastest'; there are ", "verify", "--solver", "fastest")
        self.refuse("--lengths has '9-3'", "verify", "--lengths", "9-3")
        self.refuse("at most 1000000 lengths", "verify", "--lengths", "1-99999999999")
        self.refuse("--random has '1e3'", "verify", "--random", "1e3", status=2)
        self.refuse("in 'fft c65 8': the dtype has 'c65'", "verify", "fft", "c65", "8")


class Bench(ProgramTest):
    def test_columns_on_the_cpu(self):
        problems = ["fft c64 4x64 axes=1", "irfft f64 6x10 axes=0,1 place=in", "gemm f32 2x2x9 beta=1"]
        output = self.succeed("bench", "--tsv", *problems)
        self.assertRegex(output, "(?s)^# .*# commit: .*NVIDIA_TF32_OVERRIDE.*CUBLAS_EMULATE")
        found = rows(output)
        self.assertEqual(" ".join(found[0]), "problem solver ms vendor_ms floor_ms error vendor_error")
        self.assertEqual([row["problem"] for row in found], problems)
        for row, roundoff in zip(found, (2**-24, 2**-53, 2**-24), strict=True):
            self.assertGreater(float(row["ms"]), 0)
            self.assertTrue(0.2 < float(row["error"]) / roundoff < 5, row)
            self.assertEqual((row["vendor_ms"], row["vendor_error"]), ("-", "-"))

    @needs_gpu
    def test_on_the_gpu(self):
        problems = ["gemm f32 40x30x20"]
        if GPU == "real":
            problems += [
                "ifft c64 4096x1024",
                "irfft f32 64x90x100 axes=1,2",
                "fft c64 64x256 memory=host backend=gpu",
                "ifft c64 9x64x60 axes=1,2 in_valid=16+16,15+15 out_valid=64,7",
                "rfft f32 999x400 in_storage=i16 memory=host backend=gpu",
                "convolve c64 4096x1024 mode=circular",
                "convolve f32 9x90x100 axes=1,2 mode=circular memory=host backend=gpu",
            ]
        found = rows(self.succeed("bench", "--tsv", *problems, gpu=True))
        self.assertEqual(len(found), len(problems))
        for row in found:
            self.assertGreater(float(row["floor_ms"]), 0)
            for column in ["error", "vendor_error"] if GPU == "real" else ["error"]:
                self.assertTrue(0 < float(row[column]) < 1e-6, row)

    def test_signals_and_their_candidates(self):
        # The first is so small that it is drawn again, while the plan keeps its filter.
        problems = [
            "convolve f32 50 filter=7",
            "correlate c64 9x64 mode=circular",
            "spectrogram f32 9999 frame=400 hop=160",
        ]
        for flags in [(), ("--candidates", 3)]:
            found = rows(self.succeed("bench", "--tsv", *flags, *problems))
            self.assertEqual({row["problem"] for row in found}, set(problems))
            self.assertTrue(all(0 < float(row["error"]) < 1e-6 for row in found), found)
        for command in ("explain", "tune"):
            self.assertIn(problems[0], self.succeed(command, problems[0]))

    def test_padded_and_narrow_transforms(self):
        problems = [
            "fft c64 9x64 in_valid=9+8 in_storage=i8 in_strides=-20,1",
            "irfft f32 9x100 out_valid=30",
        ]
        found = rows(self.succeed("bench", "--tsv", *problems, "rfft f32 9x50 out_storage=bf16"))
        self.assertEqual([0 < float(row["error"]) < 1e-6 for row in found[:2]], [True, True])
        self.assertLess(float(found[2]["error"]), 1e-6)
        self.refuse("no public call has", "bench", "fft c64 8 in_function=ramp")

    def test_a_wrong_result_fails(self):
        result = self.start("bench", "fft c64 64x64 scale=3e38")
        self.assertEqual(result.returncode, 1)
        self.assertIn("the result is wrong", result.stderr)

    def test_candidates_and_planning(self):
        candidates = rows(self.succeed("bench", "--tsv", "--candidates", 2, "gemm f64 32x32x32"))
        self.assertTrue(candidates and all(float(row["estimated_ms"]) > 0 for row in candidates))
        (planning,) = rows(
            self.succeed("bench", "--tsv", "--planning", "fft c64 4096", variables={"TMPDIR": "."})
        )
        self.assertGreater(min(float(planning["cold_ms"]), float(planning["cached_ms"])), 0)
        self.assertEqual(os.listdir(self.folder), [])

    def test_a_signal_removes_the_temporary_cache(self):
        options = signal_at_first_file(signal.SIGINT, self.folder)
        result = self.start("bench", "--planning", "fft c64 4096", variables={"TMPDIR": "."}, **options)
        self.assertEqual((result.returncode, os.listdir(self.folder)), (-signal.SIGINT, []))

    def test_suite_files(self):
        text = "\ufeff# Two suites\r\n[a vendor 1.5]\r\nfft c64 8\r\n\r\n"
        text += " [b]\r\n\tfft  c64\t16  # short\rfft c64 32"
        (self.folder / "suite.txt").write_bytes(text.encode())
        found = rows(self.succeed("bench", "--tsv", "--suite", "suite.txt", "--only", "b"))
        self.assertEqual([row["problem"] for row in found], ["fft c64 16", "fft c64 32"])
        self.refuse("has no suite 'c'; it has: a b", "bench", "--suite", "suite.txt", "--only", "a,c")
        self.refuse("it has: fft-short fft-long", "bench", "--suite", SCOREBOARD, "--only", "fft")
        for contents, message in [
            (b"fft c64 8\nfft c64 8 axis=0\n", "suite.txt:2: in 'fft c64 8 axis=0': fft has no key 'axis'"),
            (b"[open\n", "suite.txt:1: the heading"),
            (b"# nothing\n", "holds no problems"),
            (b"fft c64 8\0 x\n", r"8\x00"),
            (b"x" * 100_000, "suite.txt:1: the line has over 4096 bytes"),
        ]:
            (self.folder / "suite.txt").write_bytes(contents)
            self.refuse(message, "bench", "--suite", "suite.txt")
        self.refuse("cannot read missing.txt: No such file", "bench", "--suite", "missing.txt")
        self.refuse("cannot read .: Is a directory", "bench", "--suite", ".")
        self.refuse("no problem was given", "bench")


class Others(ProgramTest):
    def test_info(self):
        self.assertRegex(self.succeed("info"), r"(?s)Tilefly: +\d.*GPU: +none.*cpu solvers: +\w")

    @needs_gpu
    def test_info_and_explain_with_a_gpu(self):
        self.assertRegex(self.succeed("info", gpu=True), r"GPU 0: .*sm_\d+")
        explained = self.succeed("explain", "gemm f64 8x8x8", gpu=True)
        self.assertRegex(explained, r"(?s)memory=device.*Declined:\n  \S+: \w.*Plan")

    def test_explain(self):
        self.assertRegex(
            self.succeed("explain", "fft", "c64", "8x64"), r"(?s)Candidates:.*cpu-fft.*Plan.*fft c64 8x64"
        )
        self.assertRegex(
            self.succeed("explain", "--dot", "fft c64 64"), r'(?s)^digraph plan \{.*label="cpu-fft.*\}\n$'
        )
        self.refuse("at least 2", "explain", "dct1 f32 1")

    def test_wisdom_is_kept_exported_cleared_and_imported(self):
        self.assertIn("wisdom:  0", self.succeed("cache"))
        self.succeed("tune", "gemm f32 64x64x64")
        self.assertIn("wisdom:  1", self.succeed("cache", "show"))
        self.succeed("cache", "export", "wisdom.txt")
        self.assertIn("gemm f32 64x64x64", (self.folder / "wisdom.txt").read_text())
        self.succeed("cache", "clear")
        self.assertIn("wisdom:  0", self.succeed("cache"))
        self.succeed("cache", "import", "wisdom.txt")
        (self.folder / "other.txt").write_text("not wisdom\n")
        self.refuse("other.txt: ", "cache", "import", "other.txt")
        self.assertIn("wisdom:  1", self.succeed("cache"))
        no_folder = {"TILEFLY_CACHE_DIR": str(self.folder / "other.txt")}
        self.refuse("could not be stored", "cache", "import", "wisdom.txt", variables=no_folder)

    def test_usage(self):
        self.assertIn("matmul", self.succeed("--help"))
        self.assertRegex(self.succeed("--version"), r"^tilefly \d+\.\d+\.\d+\n$")
        self.refuse("Subcommands", status=2)
        self.refuse("OUT is required", "fft", "in.npy", status=2)
        self.refuse("transpose", "transpose", status=2)
