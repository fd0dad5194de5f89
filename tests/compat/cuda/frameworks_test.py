"""PyTorch, CuPy and JAX under `tilefly exec`, with every call forced. Each test needs a GPU."""

import importlib.util
import os
import re
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from program import PROGRAM

JOBS = Path(__file__).with_name("framework_jobs.py")


def needs(*modules):
    if os.environ.get("TILEFLY_TEST_GPU") != "real":
        return unittest.skip("needs a GPU")
    missing = [module for module in modules if not importlib.util.find_spec(module)]
    return unittest.skipIf(missing, f"needs {', '.join(missing)}")


class FrameworksTest(unittest.TestCase):
    def report_of(self, *job):
        variables = {
            "TILEFLY_BACKEND": "gpu",
            "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
            "OMP_NUM_THREADS": "2",
        }
        command = [
            PROGRAM,
            "exec",
            "--report",
            "--only",
            "cufft,cublas",
            "--",
            sys.executable,
            JOBS,
            *map(str, job),
        ]
        result = subprocess.run(
            command, env=os.environ | variables, capture_output=True, text=True, check=False
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout + result.stderr

    def assert_taken(self, report, *routines):
        for routine in routines:
            self.assertRegex(report, rf"\n{routine}.* Tilefly +the back end is gpu")

    @needs("torch", "expecttest")
    def test_pytorchs_samples_and_their_gradients(self):
        parts = min(os.cpu_count(), 14)
        with ThreadPoolExecutor(parts) as pool:
            report = "".join(pool.map(lambda part: self.report_of("op_info", part, parts), range(parts)))
        self.assertGreater(sum(map(int, re.findall(r"(\d+) samples", report))), 1000)
        self.assert_taken(
            report, "cufftXtExec", "cublasSgemm_v2", "cublasZgemmStridedBatched", "cublasLtMatmul"
        )
        self.assertEqual(re.findall(r"\ncu.* passed on +(?!.*to judge).*", report), [])

    @needs("torch")
    def test_a_graph_of_pytorchs(self):
        report = self.report_of("torch_graph")
        self.assert_taken(report, "cufftXtExec", "cublasSgemm_v2", "cublasLtMatmul .* bias")
        self.assertNotRegex(report, r"\ncu.* passed on")

    @needs("torch")
    def test_activations(self):
        self.assert_taken(
            self.report_of("torch_activations"), "cublasLtMatmul .* relu", "cublasLtMatmul .* gelu"
        )

    @needs("torch")
    def test_a_program_may_fill_the_gpu_straight_after_a_product(self):
        report = self.report_of("torch_full_gpu")
        self.assert_taken(report, "cublasSgemm_v2 +gemm f32 8192x8192x8192")
        self.assertRegex(report, "8192x8192x8192 .* passed on +the GPU lacks the memory")

    @needs("torch")
    def test_cusolver_keeps_its_products(self):
        self.assertIn("a step of one of NVIDIA's routines", self.report_of("torch_solver"))

    @needs("cupy")
    def test_cupy(self):
        self.assert_taken(self.report_of("cupy_calls"), "cufftExecR2C", "cufftExecZ2D", "cublasGemm")

    @needs("cupy")
    def test_cupys_callback_is_kept(self):
        report = self.report_of("cupy_callback")
        self.assertRegex(report, r"\ncufft.* 1 +[0-9.]+ +passed on +its plan has a callback")
        self.assert_taken(report, "cufftExecC2C")

    @needs("jax")
    def test_jax(self):
        self.assert_taken(self.report_of("jax_calls"), "cufftExecR2C", "cublas.* 2048x2048x2048")
