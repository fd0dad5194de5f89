"""The GPU back end gives the interpreter's results.

In the large tier, TILEFLY_TEST_SEEDS=START:STOP[:STEP] chooses the random graphs. All cores share them. By
its seed modulo 3, a graph has up to 600, 70 thousand or 2.5 million elements.
"""

import os
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import agreement
from c_interface import needs_library
from edge_values import disagreements
from program import GPU, needs_gpu
from signals import needs_scipy

IS_LARGE = os.environ.get("test_tier") == "large"  # noqa: SIM112 (run-test names it)

# Enough to repay a process's start, and few enough that one that loses its GPU takes little else with it.
SEEDS_PER_PROCESS = 5


def failures_among(place, seeds):
    command = [sys.executable, agreement.__file__, place, *map(str, seeds)]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    return f"{result.stdout}(exit status {result.returncode})\n" if result.returncode != 0 else ""


@needs_gpu
@needs_scipy
@needs_library
class BackEnds(unittest.TestCase):
    maxDiff = None

    def sweep(self, place, every):
        given = os.environ.get("TILEFLY_TEST_SEEDS", "0:300" if GPU == "real" else "0:60:3")
        seeds = range(*map(int, given.split(":")))[::every]
        batches = [
            seeds[start : start + SEEDS_PER_PROCESS] for start in range(0, len(seeds), SEEDS_PER_PROCESS)
        ]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            failures = "".join(pool.map(lambda batch: failures_among(place, batch), batches))
        self.assertFalse(bool(failures), failures)

    if IS_LARGE:

        def test_many_random_graphs(self):
            self.sweep("device", every=1)

        def test_many_random_graphs_on_host_arrays(self):
            self.sweep("staged", every=4)

    else:

        def test_every_elementwise_operation_on_edge_values(self):
            self.assertEqual(disagreements("device"), [])

        def test_a_few_random_graphs(self):
            # The stand-in takes seconds to compile each kernel.
            for seed in range(0, 30 if GPU == "real" else 9, 3):
                agreement.check_seed(seed, "device")
