#!/usr/bin/env python3
"""Draws the manual's plots from bench/results/curves.tsv. It needs Matplotlib."""

import csv
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

TOP = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Result:
    """A row of `tilefly bench --tsv`. The size is a transform's length, or a square product's side."""

    problem: str
    size: int
    ms: float
    vendor_ms: float
    floor_ms: float


def read_results(path: Path) -> list[Result]:
    lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    return [
        Result(
            problem=row["problem"],
            size=int(row["problem"].split()[2].split("x")[-1]),
            ms=float(row["ms"]),
            vendor_ms=float(row["vendor_ms"]),
            floor_ms=float(row["floor_ms"]),
        )
        for row in csv.DictReader(lines, delimiter="\t")
    ]


def is_prime(number: int) -> bool:
    return all(number % divisor for divisor in range(2, math.isqrt(number) + 1))


def draw(axes: Axes, results: list[Result], work: Callable[[Result], float], vendor: str, title: str) -> None:
    """Plots each result's work per millisecond."""
    sizes = [result.size for result in results]
    axes.plot(sizes, [work(result) / result.ms for result in results], "o-", label="Tilefly")
    axes.plot(sizes, [work(result) / result.vendor_ms for result in results], ".--", label=vendor)
    axes.set(xscale="log", title=title)
    axes.grid(alpha=0.3)


def draw_beside_floor(axes: Axes, results: list[Result], vendor: str, title: str) -> None:
    draw(axes, results, lambda result: result.floor_ms, vendor, title)
    axes.axhline(1, color="gray", linestyle=":", label="floor")
    axes.set_ylim(0, 1.1)


def plot_transforms(results: list[Result]) -> Figure:
    powers = [result for result in results if result.size.bit_count() == 1]
    primes = [result for result in results if is_prime(result.size)]
    groups = {
        "Powers of two": powers,
        "Factors 2, 3 and 5": [result for result in results if result not in powers + primes],
        "Primes": primes,
    }
    figure, panels = plt.subplots(1, len(groups), figsize=(11, 3.4), sharey=True, layout="constrained")
    for axes, (title, group) in zip(panels, groups.items(), strict=True):
        draw_beside_floor(axes, group, "cuFFT", title)
        axes.set_xlabel("length")
    panels[0].set_ylabel("share of the floor's speed")
    panels[0].legend()
    return figure


def plot_products(results: list[Result]) -> Figure:
    batches = [result for result in results if "batch=" in result.problem]
    squares = [result for result in results if result not in batches]
    figure, (left, right) = plt.subplots(1, 2, figsize=(11, 3.4), layout="constrained")
    draw_beside_floor(left, batches, "cuBLAS", "Batches of n x n products")
    left.set(ylabel="share of the floor's speed", xticks=[2, 4, 8, 16, 32, 64, 128])
    draw(right, squares, lambda result: 2e-9 * result.size**3, "cuBLAS", "One n x n product")
    right.set(ylabel="TFLOP/s", ylim=(0, None), xticks=[256, 512, 1024, 2048, 4096, 8192])
    for axes in (left, right):
        axes.set_xlabel("n")
        axes.xaxis.set_major_formatter(ScalarFormatter())
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.legend()
    return figure


def main() -> None:
    # The same results then give the same files.
    plt.rcParams.update({"svg.hashsalt": "tilefly", "svg.fonttype": "none"})
    results = read_results(TOP / "bench/results/curves.tsv")
    for operation, plot in (("fft", plot_transforms), ("gemm", plot_products)):
        figure = plot([result for result in results if result.problem.startswith(operation)])
        figure.savefig(TOP / f"docs/{operation}-speed.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
