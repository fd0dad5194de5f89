"""`tilefly generate`: its files, the programs that are built on them, and what it refuses."""

import html.parser
import os
import resource
import shlex
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

import numpy as np
from program import BUILD, GPU, ProgramTest, needs_gpu, relative_error, signal_at_first_file

SOURCE = Path(os.environ["test_source_dir"])  # noqa: SIM112 (run-test names it)
LIBRARY = BUILD / ".libs" / "libtilefly.so.1"
HAS_CUDA = "#define TILEFLY_HAVE_CUDA" in (BUILD / "src/base/config.h").read_text()
CALLER = "caller.c"
PROBLEM = "rfft f32 3x60"
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic", "-I", SOURCE / "include"]
C = [*shlex.split(os.environ.get("CC", "cc")), "-std=c99"]
CXX = [*shlex.split(os.environ.get("CXX", "c++")), "-std=c++11"]

needs_shared = unittest.skipUnless(LIBRARY.exists(), "no shared library was built")


@unittest.skipUnless(HAS_CUDA and shutil.which(C[0]), "it needs a build with CUDA, and a C compiler")
class GenerateTest(ProgramTest):
    """Without `gpu`, the program has the toolkit's own NVRTC; with it, the stand-in's."""

    def generate(self, *flags, problem=PROBLEM, name="spectrum", arch="80,90", into="out", **options):
        self.succeed("generate", problem, "--name", name, "--arch", arch, "-o", into, *flags, **options)
        return self.files(into)

    def quickly(self, *flags, **options):
        return self.generate(*flags, **{"arch": "90", "gpu": GPU == "standin", **options})

    def files(self, within="."):
        """Folders count too, but the cache does not."""
        top = self.folder / within
        paths = (path for path in top.rglob("*") if self.folder / "cache" not in (path, *path.parents))
        return {str(path.relative_to(top)): path.is_file() and path.read_bytes() for path in paths}

    def refuse_to_generate(self, message, *flags, problem=PROBLEM, name="spectrum", into="out", **options):
        arch = [] if "--arch" in flags else ["--arch", "90"]
        words = ["generate", problem, f"--name={name}", *arch, "-o", into, *flags]
        self.refuse(message, *words, gpu=GPU == "standin", **options)

    def tool(self, *words, variables=None):
        """Runs a program where the tests run, with the stand-in if there is one."""
        if not shutil.which(words[0]):
            self.skipTest(f"it needs {words[0]}")
        environment = {**os.environ, "TILEFLY_CACHE_DIR": str(self.folder / "cache"), **(variables or {})}
        environment["LD_LIBRARY_PATH"] = ":".join(
            filter(None, [environment.get("LD_LIBRARY_PATH"), str(LIBRARY.parent)])
        )
        result = subprocess.run(
            words, cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )
        self.assertEqual(result.returncode, 0, (words, result.stdout, result.stderr))
        return result

    def without_nvrtc(self):
        """An empty library hides it."""
        hiding = self.folder / "hiding"
        hiding.mkdir()
        self.tool(*C, "-shared", "-x", "c", os.devnull, "-o", hiding / "libnvrtc.so.12")
        shutil.copy(hiding / "libnvrtc.so.12", hiding / "libnvrtc.so.13")
        return {"LD_LIBRARY_PATH": f"{hiding}:{os.environ.get('LD_LIBRARY_PATH', '')}"}

    def build_caller(self, compiler, language):
        inputs = ["-x", language, CALLER, "-x", "none", "-Iout", "-Lout", "-lspectrum", LIBRARY]
        self.tool(*compiler, *STRICT, *inputs, "-o", "caller")

    def check_caller(self, memory, variables=None):
        """Returns its log."""
        result = self.tool(
            self.folder / "caller", memory, variables={"TILEFLY_LOG": "1", **(variables or {})}
        )
        got = np.array(result.stdout.split(), dtype=float).view(complex).reshape(3, 31)
        wanted = np.fft.rfft((np.arange(180) ** 2 % 17).reshape(3, 60))
        self.assertLess(relative_error(got, wanted), 1e-6)
        return result.stderr


class Files(GenerateTest):
    def test_real_cubins_come_out_without_a_gpu(self):
        files = self.generate("--emit", "ptx,cubin,source,plan,html")
        kernels = {f"spectrum.sm_{arch}.0.{end}" for arch in (80, 90) for end in ("cubin", "ptx", "cu")}
        others = {"libspectrum.a", "spectrum.h", "spectrum.c", "spectrum.plan.txt", "spectrum.html"}
        self.assertEqual(set(files), kernels | others)
        for arch in (80, 90):
            cubin = files[f"spectrum.sm_{arch}.0.cubin"]
            self.assertEqual(
                (cubin[:4], int.from_bytes(cubin[18:20], "little")), (b"\x7fELF", 190)
            )  # EM_CUDA
            self.assertIn(cubin, files["libspectrum.a"])
            self.assertIn(f".target sm_{arch}".encode(), files[f"spectrum.sm_{arch}.0.ptx"])
            self.assertNotIn(b'#include "kernels/', files[f"spectrum.sm_{arch}.0.cu"])
            self.assertRegex(files["spectrum.plan.txt"].decode(), rf"sm_{arch}, .*\npass \[")

    def test_only_the_built_in_kernel_that_is_needed_is_compiled(self):
        files = self.generate("--emit", "ptx", problem="fft c64 2x64 solver=built-in-pass", arch="75")
        self.assertEqual(files["spectrum.sm_75.0.ptx"].count(b".entry "), 1)

    def test_same_arguments_give_the_same_bytes(self):
        flags = ["--emit", "cubin,ptx,plan,html,source", *(["--runner"] if LIBRARY.exists() else [])]
        first = self.generate(*flags, arch="90,80")
        elsewhere = {
            "TILEFLY_CACHE_DIR": str(self.folder / "other cache"),
            "TILEFLY_THREADS": "1",
            "TILEFLY_ACCURACY": "ieee",
            "CUDA_CACHE_DISABLE": "1",
        }
        again = self.generate(
            *flags, problem=" rfft  f32\t3x60", arch="80,90,80", into="new/deep", variables=elsewhere
        )
        self.assertEqual(first, again)

    def test_page_keeps_its_text_as_text(self):
        files = self.quickly("--emit", "html")
        page = html.parser.HTMLParser()
        texts = []
        page.handle_data = texts.append  # type: ignore[method-assign,assignment]
        page.feed(files["spectrum.html"].decode())
        self.assertIn(files["spectrum.h"].decode(), texts)

    def test_folder_and_scratch_may_have_any_name(self):
        odd = "-a b;$(touch x)'\"*"
        (self.folder / odd).mkdir()
        files = self.quickly(into=f"./{odd}", variables={"TMPDIR": str(self.folder / odd)})
        self.assertEqual(set(files), {"libspectrum.a", "spectrum.h", "spectrum.c"})
        self.assertEqual(len(self.files()), 4)

    def test_generating_again_replaces_only_its_own_files(self):
        self.quickly()
        (self.folder / "out/notes.txt").write_text("mine")
        files = self.quickly(problem="dct2 f64 8")
        self.assertIn(b"dct2 f64 8", files["spectrum.h"])
        self.assertEqual(set(files), {"libspectrum.a", "spectrum.h", "spectrum.c", "notes.txt"})

    def test_functions_have_their_arrays_types(self):
        for problem, parameters in {
            "fft c128 8": "const Z*, Z*",
            "irfft f32 8 input=scratch": "C*, float*",
            "rfft f64 8 place=in": "double*",
            "fft c64 8 in_storage=i8 in_valid=2+2 out_storage=f16": "const int8_t*, uint16_t*",
            "rfft f32 8 in_storage=i16": "const int16_t*, C*",
            "gemm bf16 4x4x4": "const float*, const uint16_t*, const uint16_t*, const float*, uint16_t*",
            "gemm c64 2x2x2 batch=3 tables=b,c": "const C*, const C*, const C* const*, const C*, C* const*",
            "convolve f32 30 filter=3 filter_type=c64": "const float*, const C*, C*",
            "spectrogram c64 64 frame=8 hop=4": "const C*, float*",
        }.items():
            self.quickly(problem=problem, name="signal_in")
            header = (self.folder / "out/signal_in.h").read_text()
            self.assertEqual("may be overwritten" in header, "scratch" in problem)
            use = f'#include "signal_in.h"\ntilefly_status (*pointer)({parameters}, void*) = signal_in;\n'
            (self.folder / "use.c").write_text(use)
            for compiler, language, spelling in ((C, "c", "{} _Complex"), (CXX, "c++", "std::complex<{}>")):
                types = [f"-DC={spelling.format('float')}", f"-DZ={spelling.format('double')}"]
                self.tool(*compiler, *STRICT, *types, "-Iout", "-fsyntax-only", "-x", language, "use.c")
            self.tool(*C, *STRICT, "-fsyntax-only", "out/signal_in.c")


@needs_shared
class Programs(GenerateTest):
    def setUp(self):
        super().setUp()
        shutil.copy(SOURCE / "tests/generate/caller.c.in", self.folder / CALLER)

    def own_architecture(self):
        return self.succeed("info", gpu=True).split(", sm_")[1].split(",")[0]

    def test_c_and_cxx_compute_on_the_cpu(self):
        self.quickly()
        for compiler, language in ((C, "c"), (CXX, "c++")):
            self.build_caller(compiler, language)
            self.assertIn("on the CPU", self.check_caller("host", variables={"TILEFLY_BACKEND": "gpu"}))

    @needs_gpu
    def test_gpu_runs_the_recorded_plan_without_nvrtc(self):
        self.quickly(arch=self.own_architecture())
        self.build_caller(C, "c")
        shutil.rmtree(self.folder / "cache")
        self.assertIn("by pass (as recorded)", self.check_caller("device", variables=self.without_nvrtc()))
        self.assertFalse((self.folder / "cache").exists())

    @needs_gpu
    def test_gpu_that_was_not_listed_gives_the_right_result(self):
        self.quickly(arch="80" if self.own_architecture() == "75" else "75")
        self.build_caller(C, "c")
        self.assertIn("nothing was generated for", self.check_caller("device"))

    def test_two_functions_link_into_one_shared_library(self):
        self.quickly()
        self.quickly(problem="dct2 f32 8", name="cosines")
        whole = ["-Wl,--whole-archive", "out/libspectrum.a", "out/libcosines.a", "-Wl,--no-whole-archive"]
        self.tool(*C, "-shared", *whole, LIBRARY, "-o", "both.so")
        self.tool(*C, *STRICT, CALLER, "-Iout", self.folder / "both.so", LIBRARY, "-o", "caller")
        self.check_caller("host")

    def test_runner_times_the_function(self):
        for problem in (
            "rfft f32 2x30 place=in",
            "dct2 f64 2x6 in_strides=-6,-1",
            "fft c64 3x8 in_storage=i8 in_valid=2+1",
            "gemm f16 4x3x2",
            "gemm f32 2x2x0",
        ):
            self.quickly("--runner", problem=problem, name="arrays")
            self.tool(*C, *STRICT, "-fsyntax-only", "out/arrays-runner.c")
            for flags, place in (([], "CPU" if GPU == "none" else "GPU"), (["--cpu"], "CPU")):
                line = self.tool(self.folder / "out/arrays-runner", *flags).stdout
                self.assertTrue(line.startswith(f"{problem} on the {place}: median "), line)
                self.assertGreater(float(line.split("median ")[1].split()[0]), 0)


class Refusals(GenerateTest):
    def test_names(self):
        for message, names in {
            "is not a C identifier": ["2d", "a-b", "a b", "../up", "f(){}", "é", "a$", "x\n"],
            "is a keyword": ["int", "restrict", "class", "xor", "co_await"],
            "is reserved": ["_x", "_Bool", "a__b", "size_t"],
            "own prefix": ["tilefly", "tilefly_fft", "TILEFLY_OK", "Tilefly2"],
            "is taken": ["main", "read", "gamma", "NULL", "std", "m", "stdint", "limits", "pthread", "gcc_s"],
            "over 200": ["x" * 201],
        }.items():
            for name in names:
                with self.subTest(name):
                    self.refuse_to_generate(message, name=name)
        self.refuse("add --name", "generate", PROBLEM, "--arch", "90")
        for name in ("x" * 200, "stream", "inputs", "out"):
            self.assertIn(f"lib{name}.a", self.quickly(name=name))

    def test_names_whose_header_would_hide_one_that_generated_code_needs(self):
        self.quickly()
        needed = self.tool(*CXX, *STRICT, "-M", "-x", "c++", "out/spectrum.h").stdout.split()
        names = {path.stem for path in map(Path, needed) if path.match("usr/include/*.h")}
        self.assertIn("math", names)
        for name in filter(str.isidentifier, names):
            with self.subTest(name):
                self.refuse_to_generate("--name", name=name)

    def test_names_that_generated_code_sees_as_macros(self):
        self.quickly()
        macros = self.tool(*C, *STRICT, "-dM", "-E", "out/spectrum.c").stdout.splitlines()
        names = {line.split()[1].split("(")[0] for line in macros}
        self.assertIn("SIZE_MAX", names)
        for name in sorted(name for name in names if not name.startswith("_")):
            with self.subTest(name):
                self.refuse_to_generate("--name", name=name)

    def test_architectures(self):
        self.refuse("add a list such as --arch 80,90", "generate", PROBLEM, "--name", "spectrum")
        self.refuse_to_generate("no architecture 91; choose among 70 75 80", "--arch", "80,91")
        for word in ("sm_90", "9.0", "90a", "0", "99999999999999999999"):
            self.refuse_to_generate("--arch", "--arch", word)

    def test_problems(self):
        for problem, message in {
            "fft c64": "is not a problem",
            "fft c64 8 in_valid=3+1": "no public call has",
            "gemm f32 2x2x2 a_storage=f16": "no public call has",
            "fft c64 8 */": "*/",
            "fft c64 8 solver=*/": "there is no solver",
            "fft c64 8 solver=cpu-fft": "cpu-fft",
            "fft c64 8 memory=host": "wherever its arrays are",
            "fft c64 8 backend=gpu": "wherever its arrays are",
            "fft c64 8 effort=measure": "uses no GPU",
            "fft c64 2x8 out_strides=1,1": "overlaps itself",
            "stft f32 64 frame=8 hop=4 window=custom": "cannot take a window",
            "istft f32 64 frame=8 hop=4 window=custom": "cannot take a window",
            "gemm f32 2x2x2 beta=1": "the function takes those",
        }.items():
            self.refuse_to_generate(message, problem=problem)
        self.refuse_to_generate("a function solves one", "fft c64 16")
        self.refuse_to_generate("table of pointers", "--runner", problem="gemm f32 2x2x2 batch=2 tables=a")
        self.refuse_to_generate("--emit", "--emit", "sass", status=2)

    def test_missing_or_failing_tools_leave_the_old_files(self):
        self.quickly(problem="dct2 f32 8")
        for variable, role in (("CC", "C compiler"), ("AR", "archiver")):
            self.refuse_to_generate(f"cannot run the {role}", variables={variable: "no-such-tool"})
            self.refuse_to_generate(f"name another in the variable {variable}", variables={variable: "false"})
        self.refuse_to_generate(
            "NVRTC is not available", problem="dct4 f32 8", variables=self.without_nvrtc()
        )

    def test_files_of_the_user_are_kept(self):
        out = self.folder / "out"
        out.mkdir()
        for name in ("spectrum.h", "spectrum.c", "libspectrum.a", "spectrum.html"):
            (out / name).write_text("mine")
            self.refuse_to_generate(f"{name} exists", "--emit", "html")
            (out / name).unlink()
        (out / "libspectrum.a").mkdir()
        self.refuse_to_generate("libspectrum.a exists")
        (out / "file").write_text("mine")
        self.refuse_to_generate("cannot make the folder", into="out/file/below")

    def test_a_signal_leaves_the_old_files_and_no_others(self):
        self.quickly()
        (self.folder / "scratch").mkdir()
        # This compiler would outlast the test unless the signal were passed on to it.
        (self.folder / "slow-cc").write_text("kill -TERM $PPID && exec sleep 3600")
        before = self.files()
        for number, options in [
            (signal.SIGTERM, {"variables": {"TMPDIR": "scratch", "CC": "sh slow-cc"}}),
            (signal.SIGHUP, signal_at_first_file(signal.SIGHUP, self.folder / "out")),
        ]:
            words = ["generate", PROBLEM, "--name=spectrum", "--arch=90", "-o", "out", "--emit=plan"]
            result = self.start(*words, gpu=GPU == "standin", timeout=600, **options)
            self.assertEqual((result.returncode, self.files()), (-number, before))

    def test_failure_to_write_leaves_nothing(self):
        # The kernel's source is larger than all that the tools write.
        sizes = {name: len(contents) for name, contents in self.quickly("--emit", "source").items()}
        limit = sizes.pop("spectrum.sm_90.0.cu") - 1
        if max(sizes.values()) > limit // 4:
            self.skipTest("a real cubin makes the other files larger")

        def limited():
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        for into in ("out", "new/deep"):
            self.refuse_to_generate("File too large", "--emit", "plan,source", into=into, preexec_fn=limited)


@unittest.skipIf(HAS_CUDA, "this build has CUDA")
class WithoutCuda(ProgramTest):
    def test_it_says_so(self):
        self.refuse("built without CUDA", "generate", PROBLEM, "--name", "spectrum", "--arch", "90")
