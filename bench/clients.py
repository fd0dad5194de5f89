#!/usr/bin/env python3
"""Times unmodified PyTorch, CuPy and JAX with and without `tilefly exec`."""

import argparse
import importlib.metadata
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path

PROBLEMS = [
    *("torch-transformer", "torch-matmul", "torch-zgemm", "torch-small", "torch-fft"),
    *("cupy-matmul", "cupy-fft", "jax-matmul"),
]
JOBS = Path(__file__).with_name("client_jobs.py")

# A transform that has not moved to our kernel after so many seconds of calls is timed on cuFFT.
LONGEST_WAIT = 3.0

Times = dict[tuple[str, str], float]


def start(prefix: list[str], problems: list[str], *arguments: float) -> "subprocess.Popen[str]":
    command = [*prefix, sys.executable, str(JOBS), ",".join(problems), *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def times_of(process: "subprocess.Popen[str]") -> Times:
    output = process.communicate()[0]
    if process.returncode != 0:
        sys.exit(f"clients.py: {JOBS.name} ended with status {process.returncode}")
    return {
        (problem, job): float(ms) for problem, job, ms in (line.split("\t") for line in output.splitlines())
    }


def describe_machine() -> str:
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader", "--id=0"]
    gpu = subprocess.run(query, capture_output=True, text=True, check=True).stdout.strip()
    packages = importlib.metadata.packages_distributions()
    found = [name for name in ("torch", "cupy", "jax") if name in packages]
    return ", ".join([gpu, *(f"{name} {importlib.metadata.version(packages[name][0])}" for name in found)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilefly", help="the program")
    parser.add_argument("--only", nargs="+", choices=PROBLEMS, default=PROBLEMS)
    parser.add_argument("--seed", type=int, default=1, help="of the survey's transforms")
    parser.add_argument("--count", type=int, default=24, help="transforms from each family")
    parser.add_argument(
        "--at-once", action="store_true", help="force the transforms, and not wait for their move"
    )
    parser.add_argument("--report", action="store_true", help="have tilefly exec show the calls")
    arguments = parser.parse_args()
    under_exec = [arguments.tilefly, "exec", *["--report"] * arguments.report, "--"]
    forced = ["env", "TILEFLY_BACKEND=gpu", *under_exec]
    draws = (arguments.seed, arguments.count)

    ours: Times = {}
    vendors: Times = {}
    for _, group in groupby(arguments.only, lambda problem: problem.split("-")[0]):
        problems = list(group)
        vendors |= times_of(start([], problems, *draws, 0))
        transforms = [problem for problem in problems if problem.endswith("-fft")]
        if transforms:
            # Fills the cache of kernels on many cores. That changes no choice, and only saves time.
            parts = min(os.cpu_count() or 1, 8)
            for process in [start(forced, transforms, *draws, 0, part, parts) for part in range(parts)]:
                times_of(process)
        if transforms and arguments.at_once:
            ours |= times_of(start(forced, transforms, *draws, 0))
            problems = [problem for problem in problems if problem not in transforms]
        if problems:
            ours |= times_of(start(under_exec, problems, *draws, LONGEST_WAIT))

    by_problem = defaultdict(list)
    for key in ours:
        by_problem[key[0]].append(key)
    print(f"# {describe_machine()}, seed {arguments.seed}{', transforms forced' * arguments.at_once}")
    print("problem\tms\tvendor_ms")
    for problem, keys in by_problem.items():
        means = (statistics.geometric_mean(side[key] for key in keys) for side in (ours, vendors))
        print(problem, *(f"{ms:.5f}" for ms in means), sep="\t")
    for (problem, job), ms in ours.items():
        if job:
            print(f"{problem}: {job}\t{ms:.5f}\t{vendors[problem, job]:.5f}")


if __name__ == "__main__":
    main()
