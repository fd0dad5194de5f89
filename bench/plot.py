#!/usr/bin/env python3
"""Draws the manual's plots from bench/results. It needs Matplotlib."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

TOP = Path(__file__).resolve().parent.parent

Row = dict[str, str]


@dataclass(frozen=True)
class Result:
    """The size is a transform's length, or a square product's side."""

    size: int
    ms: float
    vendor_ms: float
    floor_ms: float


def read_rows(path: Path) -> list[Row]:
    lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    return list(csv.DictReader(lines, delimiter="\t"))


def select(rows: list[Row], pattern: str) -> list[Result]:
    """The problems that match `pattern`, whose first group is their size."""
    return [
        Result(int(match[1]), float(row["ms"]), float(row["vendor_ms"]), float(row["floor_ms"]))
        for row in rows
        if (match := re.fullmatch(pattern, row["problem"]))
    ]


def draw(axes: Axes, results: list[Result], work: Callable[[Result], float], vendor: str, title: str) -> None:
    """Plots each result's work per millisecond. Sizes in between are not measured, so no line joins them."""
    sizes = [result.size for result in results]
    ours = [work(result) / result.ms for result in results]
    theirs = [work(result) / result.vendor_ms for result in results]
    axes.vlines(sizes, theirs, ours, color="lightgray")
    axes.plot(sizes, ours, "o", label="Tilefly")
    axes.plot(sizes, theirs, "x", label=vendor)
    axes.set(xscale="log", title=title)
    axes.grid(alpha=0.3)


def draw_beside_floor(axes: Axes, results: list[Result], vendor: str, title: str) -> None:
    draw(axes, results, lambda result: result.floor_ms, vendor, title)
    axes.axhline(1, color="gray", linestyle=":", label="floor")
    axes.set(ylim=(0, 1.1), ylabel="share of the floor's speed")


def plot_transforms(rows: list[Row]) -> Figure:
    groups = {"Complex, single": "fft c64", "Complex, double": "fft c128", "Real, single": "rfft f32"}
    figure, panels = plt.subplots(1, len(groups), figsize=(11, 3.4), sharey=True, layout="constrained")
    for axes, (title, operation) in zip(panels, groups.items(), strict=True):
        draw_beside_floor(axes, select(rows, operation + r" \d+x(\d+) axes=1"), "cuFFT", title)
        axes.set_xlabel("length")
        axes.label_outer()
    panels[-1].legend(loc="upper right", bbox_to_anchor=(1, 0.88))
    return figure


def plot_products(rows: list[Row]) -> Figure:
    figure, (single, double, large) = plt.subplots(1, 3, figsize=(11, 3.4), layout="constrained")
    for axes, dtype in ((single, "f32"), (double, "f64")):
        batches = select(rows, rf"gemm {dtype} (\d+)x\1x\1 batch=\d+")
        draw_beside_floor(axes, batches, "cuBLAS", f"Batches of n x n products, {dtype}")
    squares = select(rows, r"gemm f32 (\d+)x\1x\1")
    draw(large, squares, lambda result: 2e-9 * result.size**3, "cuBLAS", "One n x n product, f32")
    large.set(ylabel="TFLOP/s", ylim=(0, None))
    large.legend()
    for axes in (single, double, large):
        axes.set_xscale("log", base=2)
        axes.set_xlabel("n")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
    return figure


def plot_survey(rows: list[Row]) -> Figure:
    families: dict[str, list[float]] = {}
    for row in rows:
        families.setdefault(row["family"], []).append(float(row["vendor_ms"]) / float(row["ms"]))
    figure, axes = plt.subplots(figsize=(11, 4.6), layout="constrained")
    for family, speeds in families.items():
        axes.plot(speeds, [family] * len(speeds), "o", color="C0", alpha=0.35)
    means = [geometric_mean(speeds) for speeds in families.values()]
    axes.plot(
        means, list(families), "|", color="C3", markersize=14, markeredgewidth=2.5, label="geometric mean"
    )
    axes.axvline(1, color="gray", linestyle=":")
    axes.set_xscale("log", base=2)
    axes.set_xlabel("times the speed of cuFFT or cuBLAS")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    return figure


def main() -> None:
    # The same results then give the same files.
    plt.rcParams.update({"svg.hashsalt": "tilefly", "svg.fonttype": "none"})
    for name, plot, results in (
        ("fft", plot_transforms, "h100"),
        ("gemm", plot_products, "h100"),
        ("survey", plot_survey, "survey-h100"),
    ):
        figure = plot(read_rows(TOP / f"bench/results/{results}.tsv"))
        figure.savefig(TOP / f"docs/{name}-speed.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
