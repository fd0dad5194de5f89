#!/usr/bin/env python3
"""Times Tilefly beside cuFFT and cuBLAS on problems drawn at random. It needs a GPU and PyTorch.

It shares no code with `tilefly bench`: it calls the C interface, and cuBLAS through PyTorch. Times are
replays of a CUDA graph, so they leave out the cost of the call itself. Rows go to standard output, and a
summary of each family to standard error.
"""

import argparse
import ctypes
import math
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

import torch
from survey_problems import FAMILIES, MIB, Problem, problems_of

Work = Callable[[], object]

# Each type in tilefly.h, in PyTorch and in CUDA's library_types.h.
TILEFLY_TYPES = {torch.float32: 1, torch.float64: 2, torch.complex64: 3, torch.complex128: 4}
TORCH_TYPES = {"f32": torch.float32, "f64": torch.float64, "c64": torch.complex64, "c128": torch.complex128}
CUDA_TYPES = {torch.float32: 0, torch.float64: 1, torch.complex64: 4, torch.complex128: 5}
MEMORY_DEVICE = 2
NORM_NONE = 3
UNSUPPORTED = 2

# A graph repeats its work for about a millisecond, which hides the cost of launching the graph.
MOST_REPEATS = 40
ROUNDS = 5
# Two cores are left to the driver.
PLANNING_THREADS = max(1, len(os.sched_getaffinity(0)) - 2)
# A candidate is timed only if its estimate is within this factor of the best.
LIKELY_RATIO = 2


class Array(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("dtype", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("memory", ctypes.c_int32),
        ("flags", ctypes.c_uint32),
        ("shape", ctypes.c_int64 * 8),
        ("stride", ctypes.c_int64 * 8),
    ]


class Options(ctypes.Structure):
    _fields_ = [
        ("size", ctypes.c_size_t),
        ("defaults", ctypes.c_int32 * 6),
        ("max_device_bytes", ctypes.c_size_t),
        ("solver", ctypes.c_char_p),
        ("stream", ctypes.c_void_p),
    ]


class Launch(ctypes.Structure):
    _fields_ = [
        ("size", ctypes.c_size_t),
        ("stream", ctypes.c_void_p),
        ("workspace", ctypes.c_void_p),
        ("workspace_bytes", ctypes.c_size_t),
    ]


def tensors_for(problem: Problem, make: Callable[..., torch.Tensor], device: str) -> list[torch.Tensor]:
    """The inputs, then the output. Matrices are column-major unless they are transposed."""
    dtype = TORCH_TYPES[problem.dtype]
    if problem.operation == "gemm":

        def matrix(rows: int, columns: int, trans: str) -> torch.Tensor:
            if trans == "t":
                return make((problem.batch, rows, columns), dtype=dtype, device=device)
            return make((problem.batch, columns, rows), dtype=dtype, device=device).mT

        m, n, k = problem.sizes
        return [matrix(m, k, problem.trans[0]), matrix(k, n, problem.trans[1]), matrix(m, n, "n")]
    shape = problem.shape
    bins = shape if dtype.is_complex else (*shape[:-1], shape[-1] // 2 + 1)
    signal = make(shape, dtype=dtype, device=device)
    spectrum = make(bins, dtype=dtype.to_complex(), device=device)
    return [spectrum, signal] if problem.operation == "irfft" else [signal, spectrum]


@dataclass
class Plan:
    handle: ctypes.c_void_p
    solvers: str
    seconds: float


class Tilefly:
    def __init__(self, path: str) -> None:
        self.folder = Path(path).parent
        self.library = ctypes.CDLL(path)
        self.library.tilefly_last_error.restype = ctypes.c_char_p
        self.library.tilefly_plan_describe.restype = ctypes.c_char_p
        self.library.tilefly_plan_workspace_bytes.restype = ctypes.c_size_t

    def check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self.library.tilefly_last_error().decode())

    def candidates(self, problem: Problem, count: int) -> list[str]:
        """Each solver's `count` best by estimate, as "solver: variant"."""
        architecture = "{}{}".format(*torch.cuda.get_device_capability())
        explanation = subprocess.check_output(
            [
                self.folder / "tilefly",
                "explain",
                f"--arch={architecture}",
                f"--candidates={count}",
                str(problem),
            ],
            env={**os.environ, "LD_LIBRARY_PATH": str(self.folder)},
            text=True,
        )
        offers = re.findall(r"^ +([\d.]+) +\d+  (.*)$", explanation, re.MULTILINE)
        return [name for ms, name in offers if float(ms) <= LIKELY_RATIO * float(offers[0][0])]

    def plan(self, problem: Problem, solver: str | None) -> Plan | None:
        """Nothing if `solver` does not take the problem."""
        eight = ctypes.c_int64 * 8
        views = [
            ctypes.byref(
                Array(
                    None,
                    TILEFLY_TYPES[x.dtype],
                    x.ndim,
                    MEMORY_DEVICE,
                    0,
                    eight(*x.shape),
                    eight(*x.stride()),
                )
            )
            for x in tensors_for(problem, torch.empty, "meta")
        ]
        options = ctypes.byref(Options(size=ctypes.sizeof(Options), solver=solver and solver.encode()))
        handle = ctypes.c_void_p()
        started = time.perf_counter()
        if problem.operation == "gemm":
            a, b, c = views
            status = self.library.tilefly_plan_gemm(ctypes.byref(handle), None, a, b, None, c, options)
        else:
            inverse = problem.operation == "irfft"
            make = self.library.tilefly_plan_ifft if inverse else self.library.tilefly_plan_fft
            axes = sum(1 << axis for axis in problem.axes)
            status = make(ctypes.byref(handle), *views, axes, NORM_NONE, options)
        seconds = time.perf_counter() - started
        if solver and status == UNSUPPORTED:
            return None
        self.check(status)
        steps = self.library.tilefly_plan_describe(handle).decode().splitlines()
        names = dict.fromkeys(step.split()[0].strip(":") for step in steps if step.strip())
        return Plan(handle, solver or "+".join(names), seconds)

    def work(self, plan: Plan, inputs: Sequence[torch.Tensor | None], out: torch.Tensor) -> Work:
        needed = self.library.tilefly_plan_workspace_bytes(plan.handle)
        workspace = torch.empty(needed, dtype=torch.uint8, device="cuda")
        stream = torch.cuda.current_stream().cuda_stream
        sources = (ctypes.c_void_p * len(inputs))(*(None if x is None else x.data_ptr() for x in inputs))
        targets = (ctypes.c_void_p * 1)(out.data_ptr())

        def run() -> None:
            launch = Launch(ctypes.sizeof(Launch), stream, workspace.data_ptr(), needed)
            self.check(self.library.tilefly_run(plan.handle, sources, targets, ctypes.byref(launch)))

        return run


@contextmanager
def cufft_work(problem: Problem, source: torch.Tensor, target: torch.Tensor) -> Iterator[Work]:
    """PyTorch would copy some layouts first, so this calls the cuFFT that it has loaded."""
    cufft = ctypes.CDLL("libcufft.so.12")
    wide = ctypes.c_longlong
    lengths = (wide * len(problem.sizes))(*problem.sizes)
    layout = (lengths, wide(problem.batch), wide(1)) if problem.batch_is_last else (None, wide(1), wide(1))
    handle = ctypes.c_int()

    def check(result: int) -> None:
        if result != 0:
            raise RuntimeError(f"cuFFT gives the error {result}")

    check(cufft.cufftCreate(ctypes.byref(handle)))
    try:
        check(
            cufft.cufftXtMakePlanMany(
                handle,
                len(lengths),
                lengths,
                *layout,
                CUDA_TYPES[source.dtype],
                *layout,
                CUDA_TYPES[target.dtype],
                wide(problem.batch),
                ctypes.byref(ctypes.c_size_t()),
                CUDA_TYPES[source.dtype.to_complex()],
            )
        )
        check(cufft.cufftSetStream(handle, ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)))
        pointers = [ctypes.c_void_p(x.data_ptr()) for x in (source, target)]
        yield lambda: check(cufft.cufftXtExec(handle, *pointers, 1 if problem.operation == "irfft" else -1))
    finally:
        cufft.cufftDestroy(handle)


@contextmanager
def vendor_work(problem: Problem, inputs: Sequence[torch.Tensor], out: torch.Tensor) -> Iterator[Work]:
    if problem.operation == "gemm":
        a, b, c = (x.mT if problem.batch > 1 else x[0].mT for x in (*inputs, out))
        yield lambda: torch.matmul(b, a, out=c)
    else:
        # cuFFT may destroy a half spectrum.
        source = inputs[0].clone()
        with cufft_work(problem, source, out) as work:
            yield work


def milliseconds_of(work: Work) -> float:
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    work()
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop))


def median_milliseconds(works: Sequence[Work]) -> list[float]:
    """They take turns, so that the card's clock treats them alike."""
    graphs = []
    for work in works:
        work()
        repeats = max(1, min(MOST_REPEATS, int(1 / milliseconds_of(work))))
        graph = torch.cuda.CUDAGraph()
        graph.capture_begin(capture_error_mode="relaxed")
        for _ in range(repeats):
            work()
        graph.capture_end()
        graphs.append((graph, repeats))
    rounds = [
        [milliseconds_of(graph.replay) / repeats for graph, repeats in graphs] for _ in range(ROUNDS + 1)
    ]
    return [median(times) for times in zip(*rounds[1:], strict=True)]


@dataclass
class Row:
    problem: Problem
    plan: Plan
    ms: float
    vendor_ms: float
    floor_ms: float
    difference: float  # From the vendor's result, relative to it.

    HEADING = "family\tproblem\tsolver\tms\tvendor_ms\tfloor_ms\tplan_ms\tdifference"

    def __str__(self) -> str:
        times = "\t".join(f"{ms:.5f}" for ms in (self.ms, self.vendor_ms, self.floor_ms))
        return (
            f"{self.problem.family}\t{self.problem}\t{self.plan.solvers}\t{times}"
            f"\t{self.plan.seconds * 1e3:.0f}\t{self.difference:.1e}"
        )

    @property
    def agrees(self) -> bool:
        return self.difference < (1e-5 if self.problem.dtype in ("f32", "c64") else 1e-13)


def measure(tilefly: Tilefly, problem: Problem, plans: Sequence[Plan], bytes_per_ms: float) -> list[Row]:
    *inputs, out = tensors_for(problem, torch.randn, "cuda")
    if problem.operation == "irfft":
        inputs[0].copy_(torch.fft.rfftn(out, dim=problem.axes))
    arguments = [None, *inputs, None] if problem.operation == "gemm" else inputs
    works = [tilefly.work(plan, arguments, out) for plan in plans]
    theirs = torch.empty_like(out)
    differences = []
    with vendor_work(problem, inputs, theirs) as vendor:
        vendor()
        for work in works:
            out.fill_(math.nan)
            work()
            differences.append(
                float(torch.linalg.vector_norm(out - theirs) / torch.linalg.vector_norm(theirs))
            )
        *times, vendor_ms = median_milliseconds([*works, vendor])
    floor_ms = sum(x.nbytes for x in (*inputs, out)) / bytes_per_ms
    return [
        Row(problem, plan, ms, vendor_ms, floor_ms, difference)
        for plan, ms, difference in zip(plans, times, differences, strict=True)
    ]


def copy_rate() -> float:
    """Bytes read and written in a millisecond."""
    source = torch.randn(128 * MIB, device="cuda")
    target = torch.empty_like(source)
    return float(2 * source.nbytes / median_milliseconds([lambda: torch.neg(source, out=target)])[0])


def summarise(families: dict[str, list[list[Row]]]) -> None:
    """Each problem's first row is the planner's choice. Its regret is its time beyond the best row's."""
    print(
        "family          x vendor (least, most)  under 0.95  of floor  regret (mean, most)", file=sys.stderr
    )
    for family, problems in families.items():
        speeds = [rows[0].vendor_ms / rows[0].ms for rows in problems]
        share = geometric_mean(rows[0].floor_ms / rows[0].ms for rows in problems)
        line = (
            f"{family:14} {geometric_mean(speeds):6.2f} ({min(speeds):5.2f}, {max(speeds):6.2f})"
            f"  {sum(speed < 0.95 for speed in speeds):10}  {share:8.2f}"
        )
        if any(len(rows) > 1 for rows in problems):
            ratios = [rows[0].ms / min(row.ms for row in rows) for rows in problems]
            line += f"  {geometric_mean(ratios) - 1:8.1%}, {max(ratios) - 1:.0%}"
        print(line, file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libtilefly.so, with the program beside it")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=24, help="problems of each family")
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument(
        "--candidates",
        type=int,
        default=0,
        help="also time this many of each solver's, for the planner's regret",
    )
    arguments = parser.parse_args()

    torch.cuda.set_stream(torch.cuda.Stream())
    bytes_per_ms = copy_rate()
    tilefly = Tilefly(arguments.library)
    problems = problems_of(arguments.seed, arguments.count, arguments.families)
    with ThreadPoolExecutor(PLANNING_THREADS) as pool:
        planned = [[pool.submit(tilefly.plan, problem, None)] for problem in problems]
        if arguments.candidates:
            offers = pool.map(lambda problem: tilefly.candidates(problem, arguments.candidates), problems)
            for problem, futures, names in zip(problems, planned, offers, strict=True):
                futures += [pool.submit(tilefly.plan, problem, name) for name in names]
    print(f"# {torch.cuda.get_device_name()}, CUDA {torch.version.cuda}, seed {arguments.seed}")
    print(Row.HEADING)
    families = defaultdict(list)
    faults = 0
    for problem, futures in zip(problems, planned, strict=True):
        plans = [plan for future in futures if (plan := future.result())]
        rows = measure(tilefly, problem, plans, bytes_per_ms)
        families[problem.family].append(rows)
        for row in rows:
            print(row, flush=True)
            tilefly.library.tilefly_plan_destroy(row.plan.handle)
            if not row.agrees:
                print(f"{problem}: {row.plan.solvers} differs from the vendor", file=sys.stderr)
                faults += 1
    summarise(families)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
