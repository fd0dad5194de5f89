"""Plans for GPUs that are not here: the references of `explain --arch`, and the stand-in's models."""

import math
import re
import unittest

from program import GPU, ProgramTest

# The most blocks in a cluster, by architecture.
CLUSTERS = {70: 0, 75: 0, 80: 0, 86: 0, 87: 0, 89: 0, 90: 16, 100: 16, 103: 16, 110: 8, 120: 8, 121: 8}

# Each divides among 16 blocks, and the others fit 8 with any GPU's shared memory.
LONG_LINES = ["fft c64 64x65536", "fft c64 64x32768", "fft c64 2x32768"]

needs_standin = unittest.skipIf(GPU != "standin", "only the stand-in has these GPUs")


def candidates(explanation):
    """Each one's milliseconds, solver and variant, quickest first."""
    found = re.findall(r"^ +(\S+) +\d+  ([\w-]+): (.*)$", explanation, re.M)
    return [(float(milliseconds), solver, variant) for milliseconds, solver, variant in found]


def plan(explanation):
    return explanation.partition("\nPlan, with")[2].splitlines()[1]


def largest_cluster(explanation):
    """A long line is split as rows*columns, and each block of a cluster takes some rows."""
    splits = re.findall(r"cluster: (\d+)\*\d+: \S+ by (\d+)", explanation)
    return max((math.ceil(int(rows) / int(rows_each)) for rows, rows_each in splits), default=0)


class ReferenceGpus(ProgramTest):
    def explain(self, architecture, *problems):
        output = self.succeed("explain", "--arch", architecture, "--candidates", 999, *problems)
        explanations = output.split("GPU: ")[1:]
        self.assertEqual(len(explanations), len(problems))
        return explanations

    def test_every_reference_is_tested(self):
        self.refuse(f"choose among {' '.join(map(str, CLUSTERS))}\n", "explain", "--arch", 91, "fft c64 8")

    def test_a_last_resort_is_no_candidate_beside_others(self):
        usual, forced = self.explain(90, "fft c64 64x256", "fft c64 64x256 solver=loop")
        self.assertNotIn("loop", [solver for _, solver, _ in candidates(usual)])
        self.assertIn("loop: it is a last resort", usual)
        self.assertIn("loop", [solver for _, solver, _ in candidates(forced)])

    def test_clusters_are_as_large_as_the_gpu_allows(self):
        for architecture, most_blocks in CLUSTERS.items():
            explanations = self.explain(architecture, *LONG_LINES)
            self.assertEqual(max(map(largest_cluster, explanations)), most_blocks, architecture)

    def test_only_the_h100_is_called_measured(self):
        self.assertIn("H100 (sm_90), measured figures", self.explain(90, "fft c64 8")[0])
        self.assertIn("RTX 5090 (sm_120), nominal figures", self.explain(120, "fft c64 8")[0])

    def test_bf16x9_is_for_large_single_products_under_full_accuracy(self):
        large = "gemm f32 4096x4096x4096"
        for architecture in CLUSTERS:
            explanation = self.explain(architecture, large)[0]
            self.assertEqual("bf16x9" in explanation, architecture in (100, 103))
            self.assertEqual("bf16x9" in plan(explanation), architecture in (100, 103))
        others = (
            f"{large} accuracy=ieee",
            f"{large} accuracy=fast",
            "gemm f64 999x999x999",
            "gemm f32 255x255x255",
        )
        for explanation in self.explain(100, *others):
            self.assertNotIn("bf16x9", explanation)

    def test_what_needs_this_machine_is_refused(self):
        for word in ("effort=measure", "memory=host", "backend=cpu"):
            self.refuse(word, "explain", "--arch", 120, f"fft c64 8 {word}")

    def test_the_reasons_are_shown_when_there_is_no_plan(self):
        result = self.start("explain", "--arch", 80, "fft c64 64x65536 solver=cluster")
        self.assertEqual(result.returncode, 1)
        self.assertIn("cluster: A100 has no thread block clusters", result.stdout)

    def test_a_graph(self):
        self.assertRegex(self.succeed("explain", "--arch", 120, "--dot", "fft c64 8"), r"\Adigraph plan")


@needs_standin
class StandIns(ProgramTest):
    def on(self, architecture, *arguments):
        return self.succeed(*arguments, gpu=True, variables={"TILEFLY_STANDIN_DEVICES": str(architecture)})

    def offers_on(self, architecture, problem):
        # The stand-in has no cuFFT, so this ends after the offers, with nothing compiled.
        variables = {"TILEFLY_STANDIN_DEVICES": str(architecture)}
        arguments = ("explain", "--candidates", 999, f"{problem} solver=cufft")
        return self.start(*arguments, gpu=True, variables=variables).stdout

    def test_the_driver_says_how_large_a_cluster_may_be(self):
        for architecture, most_blocks in {90: 16, 110: 8, 121: 12}.items():
            self.assertEqual(largest_cluster(self.offers_on(architecture, LONG_LINES[0])), most_blocks)

    def test_the_h100_has_the_estimates_of_its_reference(self):
        reference = self.succeed("explain", "--arch", 90, "--candidates", 999, LONG_LINES[0])
        self.assertEqual(candidates(self.offers_on(90, LONG_LINES[0])), candidates(reference))

    def test_a_wrong_memory_rate_is_replaced(self):
        for architecture, rate in {80: 2039, 86: 2039, 110: 273, 121: 273}.items():
            self.assertIn(f"at {rate} GB/s", self.on(architecture, "info"))

    def test_kernels_are_compiled_for_gpus_that_nvrtc_does_not_know(self):
        # The first takes PTX, and the second machine code for 12.0.
        for architecture in (110, 121):
            output = self.on(architecture, "verify", "--on", "gpu", "--solver", "pass", "fft c64 3x6")
            self.assertIn("1 passed, 0 failed, 0 skipped", output)
