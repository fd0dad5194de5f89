#!/usr/bin/env python3
"""Times array expressions beside the same steps in CuPy, and prints a row for each job."""

import argparse
import ctypes
import math
import re
import sys
from collections.abc import Callable
from typing import Any

import cupy
from beside_python import median_ms
from expression_jobs import MAIN_JOBS, OTHER_JOBS, Job
from graphs import Graph

COPIED_BYTES = 512 << 20
LEAST_COMPARED_VALUES = 1000


def milliseconds(run: Callable[[], Any]) -> float:
    return median_ms(run, cupy.cuda.Event, cupy.cuda.get_elapsed_time)


def copy_ms_per_byte() -> float:
    """For each byte that is read or written."""
    source, sink = cupy.zeros(COPIED_BYTES, "uint8"), cupy.empty(COPIED_BYTES, "uint8")
    return milliseconds(lambda: sink.data.copy_from_device_async(source.data, COPIED_BYTES)) / (
        2 * COPIED_BYTES
    )


def noise(shape: tuple[int, ...], dtype: str) -> Any:
    values = cupy.random.uniform(-1, 1, shape)
    if dtype.startswith("complex"):
        values = values + 1j * cupy.random.uniform(-1, 1, shape)
    return values.astype(dtype)


def errors_of(job: Job, inputs: list[Any], output: Any, run: Callable[[], None]) -> str:
    """The reference is CuPy in double precision, so in that precision CuPy has no error to show."""
    squares = cupy.zeros(3)
    for _ in range(math.ceil(LEAST_COMPARED_VALUES / output.size)):
        for array in inputs:
            array[...] = noise(array.shape, array.dtype.name)
        run()
        exact = job.steps(*(array.astype(cupy.promote_types(array.dtype, "float64")) for array in inputs))
        for index, values in enumerate((output, job.steps(*inputs), 0)):
            squares[index] += (abs(values - exact) ** 2).sum()
    ours, theirs = cupy.sqrt(squares[:2] / squares[2]).tolist()
    return f"{ours:.2e}\t" + ("-" if output.dtype == exact.dtype else f"{theirs:.2e}")


def measure(job: Job, library: ctypes.CDLL, ms_per_byte: float, verbose: bool) -> str:
    inputs = [noise(shape, dtype) for shape, dtype in job.inputs]
    graph = Graph(library)
    result = job.graph(*map(graph.input, inputs))
    output = cupy.empty(result.shape, result.dtype)
    run, steps = graph.plan(result, output)
    if verbose:
        print(steps, file=sys.stderr)
    ours, theirs = milliseconds(run), milliseconds(lambda: job.steps(*inputs))
    floor = ms_per_byte * sum(array.nbytes for array in [*inputs, output])
    solvers = "+".join(dict.fromkeys(re.findall(r"^ +([\w-]+)", steps, re.MULTILINE)))
    return f"{solvers}\t{ours:.4f}\t{theirs:.4f}\t{floor:.4f}\t{errors_of(job, inputs, output, run)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", default="libtilefly.so.1", help="the path of the library to time")
    parser.add_argument("--others", action="store_true", help="also time other shapes and types")
    parser.add_argument("--only", default="", help="only the jobs whose names start so")
    parser.add_argument("--verbose", action="store_true", help="print each plan on stderr")
    arguments = parser.parse_args()
    library = ctypes.CDLL(arguments.library)
    jobs = dict(MAIN_JOBS)
    if arguments.others:
        jobs |= {f"{job.func.__name__}{job.args}": job for job in OTHER_JOBS}

    cupy.random.seed(1)
    library.tilefly_version.restype = ctypes.c_char_p
    print(f"# Tilefly: {library.tilefly_version().decode()}")
    print(f"# GPU: {cupy.cuda.runtime.getDeviceProperties(0)['name'].decode()}")
    print(f"# CUDA driver: {cupy.cuda.runtime.driverGetVersion()}")
    print(f"# CuPy: {cupy.__version__}")
    print("problem\tsolver\tms\tvendor_ms\tfloor_ms\terror\tvendor_error")
    ms_per_byte = copy_ms_per_byte()
    for name, job in jobs.items():
        if name.startswith(arguments.only):
            print(f"{name}\t{measure(job(), library, ms_per_byte, arguments.verbose)}", flush=True)
            cupy.fft.config.get_plan_cache().clear()


if __name__ == "__main__":
    main()
