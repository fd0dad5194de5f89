"""`tilefly exec` runs another program as it is, with the drop-in libraries preloaded."""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
import termios

from program import PROGRAM, ProgramTest, needs_gpu

# Calls by the symbols that the loader finds first, as a linked program would.
CALLS = """
import ctypes, os, sys
library = ctypes.CDLL(None)
one, zero = ctypes.c_double(1), ctypes.c_double(0)
a, c = (ctypes.c_double * 4)(1, 2, 3, 4), (ctypes.c_double * 4)()
for _ in range(3):
    library.cblas_dgemm(101, 111, 111, 2, 2, 2, one, a, 2, a, 2, zero, c, 2)
assert list(c) == [7, 10, 15, 22]
library.fftw_plan_dft_1d.restype = ctypes.c_void_p
library.fftw_execute(ctypes.c_void_p(library.fftw_plan_dft_1d(2, a, c, -1, 64)))
assert list(c) == [4, 6, -2, -2]
os._exit(int(sys.argv[1]))
"""

EXITS_WITH_7 = b"int main(void) { return 7; }"


class ExecTest(ProgramTest):
    def setUp(self):
        super().setUp()
        if os.environ.get("test_sanitizer_libraries"):  # noqa: SIM112 (run-test names it)
            self.skipTest("a sanitizer must be loaded first, and so must the drop-ins")
        if "shared libraries" in self.start("exec", "true").stderr:
            self.skipTest(f"{PROGRAM} is from a static build")

    def both_ways(self, *command, **options):
        return [self.start("exec", *flags, "--", *command, **options) for flags in ([], ["--report"])]

    def test_arguments_and_streams_are_untouched(self):
        words = ["", "[a,b]", "{}", "--", "--report", "-h", "a b", "$HOME", "*", "é", "++"]
        script = 'printf "%s|" "$@"; cat'
        for result in self.both_ways("sh", "-c", script, "sh", *words, input="typed"):
            self.assertEqual(result.stdout, "|".join([*words, "typed"]))
        self.assertEqual(self.succeed("exec", "echo", "--report", "--", "x"), "--report -- x\n")

    def test_the_exit_status_is_passed_on(self):
        for result in self.both_ways("sh", "-c", "exit 42"):
            self.assertEqual(result.returncode, 42)
        for result in self.both_ways("sh", "-c", "kill -TERM $$"):
            self.assertIn(result.returncode, (-signal.SIGTERM, 128 + signal.SIGTERM))
        for result in self.both_ways("./absent"):
            self.assertEqual(result.returncode, 127)
            self.assertEqual(result.stderr, "tilefly: cannot run ./absent: No such file or directory\n")
        for result in self.both_ways(self.folder):
            self.assertEqual(result.returncode, 126)

    def test_signals_reach_the_program_and_are_not_masked(self):
        script = "trap 'exit 9' TERM; kill -TERM $PPID; for try in 1 2 3 4 5 6 7 8 9; do sleep 0.5; done"
        self.assertEqual(self.start("exec", "--report", "sh", "-c", script).returncode, 9)
        for result in self.both_ways("grep", "-E", "Sig(Blk|Ign)", "/proc/self/status"):
            masks = [int(line.split()[1], 16) for line in result.stdout.splitlines()]
            self.assertEqual([mask & 1 << (signal.SIGXFSZ - 1) for mask in masks], [0, 0])
            self.assertEqual(masks[0], 0)

    def test_a_hang_up_reaches_the_program(self):
        def take_the_terminal():
            # Under nohup the signal is ignored from the start, and a shell cannot trap it then.
            signal.signal(signal.SIGHUP, signal.SIG_DFL)
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        # The program closes the far end of its own terminal, by killing the one process that holds it.
        far, near = os.openpty()
        holder = subprocess.Popen(["sleep", "30"], pass_fds=[far])
        os.close(far)
        script = f"trap 'exit 9' HUP; kill {holder.pid}; for try in 1 2 3 4 5 6 7 8 9; do sleep 0.5; done"
        terminal = {"start_new_session": True, "preexec_fn": take_the_terminal}
        result = self.start("exec", "--report", "sh", "-c", script, stdin=near, **terminal)
        os.close(near)
        holder.wait()
        self.assertEqual(result.returncode, 9)

    def test_it_is_silent_without_a_report(self):
        result = self.start("exec", "--", sys.executable, "-c", CALLS, 0)
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, "", ""))

    def test_the_report_counts_the_calls_of_every_process(self):
        twice = ["sh", "-c", '"$@" 0 && "$@" 5', "sh", sys.executable, "-c", CALLS]
        result = self.start("exec", "--report", "--", *twice, variables={"TILEFLY_BACKEND": "cpu"})
        self.assertEqual(result.returncode, 5, result.stderr)
        self.assertRegex(result.stderr, r"\Aroutine +shape +calls +seconds +share +saving +where +because\n")
        rest = r" +[0-9.]+ +[0-9]+% +0\.000 +CPU +the back end is cpu\n"
        self.assertRegex(result.stderr, r"\ncblas_dgemm +2x2x2 +6" + rest)
        self.assertRegex(result.stderr, r"\nfftw_execute +dft-2 +2" + rest)
        self.assertIn("would not repay setting up an H100", result.stderr)
        self.assertIn("saw no call", self.start("exec", "--report", "true").stderr)

    def compile(self, name, *arguments, **options):
        compiler = os.environ.get("CC", "cc").split()
        if not shutil.which(compiler[0]):
            self.skipTest("needs a C compiler")
        path = os.path.join(self.folder, name)
        if subprocess.run([*compiler, *arguments, "-o", path], check=False, **options).returncode != 0:
            self.skipTest(f"cannot compile with {arguments[0]}")
        return path

    def test_the_report_says_that_it_cannot_see_into_a_static_program(self):
        program = self.compile("static", "-static", "-xc", "-", input=EXITS_WITH_7)
        result = self.start("exec", "--report", program)
        self.assertEqual(result.returncode, 7)
        self.assertRegex(result.stderr, r"\Atilefly: could not see into the program: .*\n\Z")

    def test_the_report_expects_a_saving_without_a_gpu(self):
        source = os.path.join(os.path.dirname(__file__), "../compat/blas/toy_blas.c")
        toy = self.compile("toy.so", "-shared", "-fPIC", "-DTHREADS=1", "-DMILLISECONDS=500", source)
        # The toy touches only the first elements. The last product is too thin for any GPU.
        script = f"""import ctypes
ctypes.CDLL({toy!r})
one, a = ctypes.c_double(1), (ctypes.c_double * 1)()
for m, n, k in 3 * [(3000, 3000, 3000)] + [(10**9, 10, 1)]:
    ctypes.CDLL(None).cblas_dgemm(102, 111, 111, m, n, k, one, a, m, a, k, one, a, m)"""
        threads = {"TILEFLY_THREADS": "1"}
        report = self.start("exec", "--report", sys.executable, "-c", script, variables=threads).stderr
        figures = r" +[0-9.]+ +[0-9]+% +"
        self.assertRegex(report, rf" 3000x3000x3000 +3{figures}[1-9][0-9.]+ +passed on +there is no GPU\n")
        self.assertRegex(report, rf" 1000000000x10x1 +1{figures}0\.000 +passed on +the CPU is faster")
        self.assertRegex(report, r"An H100 would be expected to save [0-9.]+ s")

    def test_only_the_chosen_drop_ins_compute(self):
        for chosen, computed, left_out in [
            ("blas", "cblas_dgemm", "fftw_execute"),
            ("fftw", "fftw_execute", "cblas_dgemm"),
        ]:
            command = ["exec", "--report", "--only", chosen, sys.executable, "-c", CALLS, 0]
            report = self.start(*command, variables={"TILEFLY_BACKEND": "cpu"}).stderr
            self.assertRegex(report, rf"\n{computed} .* the back end is cpu\n")
            self.assertRegex(report, rf"\n{left_out} .* --only leaves it out\n")

    @needs_gpu  # Without a driver there is no audit module, which a call through ctypes needs.
    def test_the_report_folds_shapes_that_are_too_many(self):
        if "tilefly-cublas" not in self.succeed("exec", "env"):
            self.skipTest("needs a build with CUDA")
        library = os.path.join(self.folder, "libcublas.so.13")
        source = os.path.join(os.path.dirname(__file__), "../compat/cuda/toy_vendor.c")
        subprocess.run(
            [
                *os.environ.get("CC", "cc").split(),
                "-shared",
                "-fPIC",
                "-Wl,-soname,libcublas.so.13",
                "-DcublasLtMatmul=getchar",
                "-o",
                library,
                source,
            ],
            check=True,
        )
        script = f"""import ctypes
gemm = ctypes.CDLL({library!r}).cublasSgemm_v2
for m in range(1, 10001): gemm(None, 0, 0, m, 1, 1, None, None, m, None, 1, None, None, m)"""
        rows = self.start("exec", "--report", sys.executable, "-c", script, gpu=True).stderr.splitlines()[1:]
        self.assertIn(len(rows), (40, 41))
        self.assertEqual(sum(int(row.partition("passed on")[0].split()[-2]) for row in rows), 10000)

    def test_mistakes_are_named_before_the_program_runs(self):
        self.refuse("needs a program", "exec", "--report", "--", status=2)
        self.refuse("cublaz", "exec", "--only", "fftw,cublaz", "touch", "file", status=2)
        self.refuse("--reprot", "exec", "--reprot", "touch", "file", status=2)
        self.refuse("TILEFLY_BACKEND", "exec", "touch", "file", variables={"TILEFLY_BACKEND": "cuda"})

    def test_what_the_user_preloads_is_kept(self):
        listed = self.succeed("exec", "env", "-0", variables={"LD_PRELOAD": "libm.so.6"})
        self.assertRegex(listed, r"LD_PRELOAD=[^\0]*libtilefly-preload.so.1:libm.so.6\0")

    def test_a_program_with_address_sanitizer_runs(self):
        program = self.compile("sanitized", "-fsanitize=address", "-xc", "-", input=EXITS_WITH_7)
        result = self.start("exec", program, variables={"LD_PRELOAD": ""})
        self.assertEqual((result.returncode, result.stderr), (7, ""))
