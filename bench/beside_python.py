#!/usr/bin/env python3
"""Times CuPy's oaconvolve and PyTorch's stft on the problems of a suite, and prints a row for each."""

import argparse
import importlib
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# The first runs compile kernels, make plans and fill the memory pools.
WARM_UPS = 3
ROUNDS = 11

DTYPES = {"f32": "float32", "f64": "float64", "c64": "complex64", "c128": "complex128"}


@dataclass
class Problem:
    operation: str
    dtype: str
    shape: list[int]
    keys: dict[str, str]

    def allow_only(self, *keys: str) -> None:
        if others := set(self.keys) - set(keys):
            raise ValueError(f"this script does not know the key {min(others)}")


def integers(text: str, separator: str) -> list[int]:
    return [int(part) for part in text.split(separator)]


def parse(line: str) -> Problem:
    operation, dtype, shape, *keys = line.split()
    return Problem(operation, DTYPES[dtype], integers(shape, "x"), dict(key.split("=") for key in keys))


def read_suite(path: Path, name: str) -> list[str]:
    problems = []
    wanted = False
    for line in path.read_text().splitlines():
        words = line.partition("#")[0].split()
        if words and words[0].startswith("["):
            wanted = words[0].strip("[]") == name
        elif words and wanted:
            problems.append(" ".join(words))
    return problems


def median_ms(
    run: Callable[[], Any], new_event: Callable[[], Any], between: Callable[[Any, Any], float]
) -> float:
    """The events are all queued before any is waited for, so the GPU idles only where the call makes it."""
    for _ in range(WARM_UPS):
        run()
    events = [new_event() for _ in range(ROUNDS + 1)]
    events[0].record()
    for event in events[1:]:
        run()
        event.record()
    events[-1].synchronize()
    return statistics.median(map(between, events, events[1:]))


def time_oaconvolve(cupy: Any, problem: Problem) -> float:
    def noise(shape: list[int]) -> Any:
        values = cupy.random.uniform(-1, 1, tuple(shape))
        if problem.dtype.startswith("complex"):
            values = values + 1j * cupy.random.uniform(-1, 1, tuple(shape))
        return values.astype(problem.dtype)

    problem.allow_only("axes", "filter", "mode")
    oaconvolve = importlib.import_module("cupyx.scipy.signal").oaconvolve
    rank = len(problem.shape)
    axes = sorted(integers(problem.keys.get("axes", str(rank - 1)), ","))
    lengths = dict(zip(axes, integers(problem.keys["filter"], "x"), strict=True))
    mode = problem.keys.get("mode", "full")
    try:
        signal, taps = noise(problem.shape), noise([lengths.get(axis, 1) for axis in range(rank)])
        return median_ms(
            lambda: oaconvolve(signal, taps, mode=mode, axes=tuple(axes)),
            cupy.cuda.Event,
            cupy.cuda.get_elapsed_time,
        )
    finally:
        cupy.fft.config.get_plan_cache().clear()
        cupy.get_default_memory_pool().free_all_blocks()


def time_stft(torch: Any, problem: Problem) -> float:
    problem.allow_only("frame", "hop")
    frame, hop = int(problem.keys["frame"]), int(problem.keys["hop"])
    signal = torch.randn(problem.shape, dtype=getattr(torch, problem.dtype), device="cuda")
    window = torch.hann_window(frame, dtype=signal.real.dtype, device="cuda")
    try:
        return median_ms(
            lambda: (
                torch.stft(signal, frame, hop, window=window, center=False, return_complex=True).abs() ** 2
            ),
            lambda: torch.cuda.Event(enable_timing=True),
            torch.cuda.Event.elapsed_time,
        )
    finally:
        torch.cuda.empty_cache()


BASELINES = {"convolve": ("cupy", "oaconvolve", time_oaconvolve), "spectrogram": ("torch", "stft", time_stft)}


def measure(line: str) -> tuple[str, float]:
    problem = parse(line)
    if problem.operation not in BASELINES:
        raise ValueError(f"this script times only {' and '.join(BASELINES)}")
    package, function, timer = BASELINES[problem.operation]
    library = importlib.import_module(package)
    return f"{package} {library.__version__} {function}", timer(library, problem)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", type=Path, default=Path(__file__).with_name("scoreboard.txt"))
    parser.add_argument("--only", default="filter", help="the suite's heading (default: filter)")
    arguments = parser.parse_args()
    try:
        lines = read_suite(arguments.suite, arguments.only)
    except (OSError, UnicodeError) as error:
        parser.error(f"cannot read {arguments.suite}: {error}")
    if not lines:
        parser.error(f"{arguments.suite} has no problems under [{arguments.only}]")
    status = 0
    print("problem\trival\tms")
    for line in lines:
        try:
            baseline, milliseconds = measure(line)
            print(f"{line}\t{baseline}\t{milliseconds:.4f}", flush=True)
        except Exception as error:  # A missing library or a full GPU spoils only its own rows.
            print(f"'{line}': {type(error).__name__}: {error}", file=sys.stderr)
            print(f"{line}\t-\t-", flush=True)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
