"""The jobs that expressions.py times, each as a Tilefly graph and as the same steps in CuPy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import cupy
from graphs import CONSTANTS, Node

Shape = tuple[int, ...]


@dataclass
class Job:
    inputs: list[tuple[Shape, str]]
    graph: Callable[..., Node]
    steps: Callable[..., Any]


def axis_set(*axes: int) -> int:
    return sum(1 << axis for axis in axes)


def chain(shape: Shape, dtype: str) -> Job:
    def graph(x: Node, y: Node) -> Node:
        return (x * y + 0.5).then("ABSOLUTE").then("SQRT") * (y - x).then("EXP") / (x * x + 1.0)

    def steps(x: Any, y: Any) -> Any:
        return cupy.sqrt(abs(x * y + 0.5)) * cupy.exp(y - x) / (x * x + 1.0)

    return Job([(shape, dtype)] * 2, graph, steps)


def reduction(shape: Shape, dtype: str, *axes: int) -> Job:
    return Job(
        [(shape, dtype)],
        lambda x: x.then("REDUCE", axis_set(*axes), CONSTANTS["COMBINE_SUM"]),
        lambda x: x.sum(axes),
    )


def scan(shape: Shape, dtype: str, axis: int) -> Job:
    return Job(
        [(shape, dtype)],
        lambda x: x.then("INCLUSIVE_SCAN", axis, CONSTANTS["COMBINE_SUM"]),
        lambda x: x.cumsum(axis),
    )


def stencil(shape: Shape, dtype: str, edge: str = "CLAMP") -> Job:
    """The Laplacian, which has 7 points in three dimensions."""
    axes = range(len(shape))
    moves = [[step * (axis == moved) for axis in axes] for moved in axes for step in (-1, 1)]

    def graph(x: Node) -> Node:
        total = x * -len(moves)
        for move in moves:
            pairs = [number for pair in zip(move, shape, strict=True) for number in pair]
            total += x.then("SHIFT", CONSTANTS["EDGE_" + edge], *pairs)
        return total

    def steps(x: Any) -> Any:
        padded = cupy.pad(x, 1, {"CLAMP": "edge", "WRAP": "wrap", "MIRROR": "reflect"}[edge])
        total = x * -len(moves)
        for move in moves:
            total += padded[tuple(slice(1 + move[axis], 1 + move[axis] + shape[axis]) for axis in axes)]
        return total

    return Job([(shape, dtype)], graph, steps)


def transposition(shape: Shape, dtype: str) -> Job:
    return Job(
        [(shape, dtype)],
        lambda x: x.then("TRANSPOSE", 1, 0) * 2.0,
        lambda x: cupy.ascontiguousarray(x.T * 2.0),
    )


def matched_filter(signals: Shape, bank: Shape, dtype: str = "complex64") -> Job:
    last = axis_set(len(signals) - 1)

    def graph(signal: Node, window: Node, filters: Node) -> Node:
        spectrum = (signal * window).then("FFT", last, 0) * filters.then("CONJUGATE")
        return spectrum.then("IFFT", last, 0).then("NORM").then("REDUCE", last, CONSTANTS["COMBINE_MAXIMUM"])

    def steps(signal: Any, window: Any, filters: Any) -> Any:
        return (abs(cupy.fft.ifft(cupy.fft.fft(signal * window) * filters.conj())) ** 2).max(-1)

    real = "float32" if dtype == "complex64" else "float64"
    return Job([(signals, dtype), (signals[-1:], real), (bank, dtype)], graph, steps)


def poisson(length: int, dtype: str) -> Job:
    """Tilefly makes the wave numbers from their indices in each run. CuPy has its factors made beforehand."""
    cube = axis_set(0, 1, 2)
    whole, half = cupy.fft.fftfreq(length, 1 / length) ** 2, cupy.fft.rfftfreq(length, 1 / length) ** 2
    exact = -1 / (whole[:, None, None] + whole[:, None] + half)
    exact[0, 0, 0] = 0
    factors = {"float64": exact, dtype: exact.astype(dtype)}

    def graph(source: Node) -> Node:
        spectrum = source.then("RFFT", cube, 0)
        squares = []
        for axis, count in enumerate(spectrum.shape):
            index = source.graph.apply("INDEX", [], CONSTANTS["F32" if dtype == "float32" else "F64"], count)
            wave = index.meet("MINIMUM", (index - length).then("NEGATIVE"))
            squares.append((wave * wave).then("RESHAPE", count, *[1] * (2 - axis)))
        square = squares[0] + squares[1] + squares[2]
        zero = source.graph.constant(square.dtype.type(0))
        solved = source.graph.apply(
            "SELECT", [square.meet("EQUAL", zero), zero, spectrum / square.then("NEGATIVE")]
        )
        return solved.then("IRFFT", cube, 0, length)

    def steps(source: Any) -> Any:
        return cupy.fft.irfftn(cupy.fft.rfftn(source) * factors[source.dtype.name], source.shape)

    return Job([((length,) * 3, dtype)], graph, steps)


# Each large array has 512 MiB, but for the Poisson problem's.
MAIN_JOBS: dict[str, Callable[[], Job]] = {
    "chain": partial(chain, (2**27,), "float32"),
    "reduction": partial(reduction, (2**27,), "float32", 0),
    "scan": partial(scan, (2**27,), "float32", 0),
    "stencil": partial(stencil, (512, 512, 512), "float32"),
    "matched-filter": partial(matched_filter, (16, 1024, 4096), (16, 1, 4096)),
    "poisson": partial(poisson, 256, "float32"),
}

OTHER_JOBS: list[partial[Job]] = [
    partial(chain, (2**26,), "float64"),
    partial(chain, (100_000_007,), "float32"),
    partial(transposition, (8192, 16384), "float32"),
    partial(reduction, (2**26,), "float64", 0),
    partial(reduction, (2**26,), "complex64", 0),
    *(partial(reduction, (2**27 // row, row), "float32", 1) for row in (3, 16, 100, 1000, 4096, 2**20)),
    *(partial(reduction, (2**27 // row, row), "float32", 0) for row in (3, 100, 4096, 2**22)),
    partial(reduction, (512, 512, 512), "float32", 1),
    partial(reduction, (512, 512, 512), "float32", 0, 2),
    partial(scan, (2**26,), "float64", 0),
    partial(scan, (100_000_007,), "float32", 0),
    *(partial(scan, (2**27 // row, row), "float32", 1) for row in (16, 100, 1000, 4096, 2**20)),
    *(partial(scan, (2**27 // row, row), "float32", 0) for row in (3, 100, 4096, 2**22)),
    partial(stencil, (512, 512, 512), "float32", "WRAP"),
    partial(stencil, (500, 500, 500), "float32", "MIRROR"),
    partial(stencil, (256, 512, 512), "float64"),
    partial(stencil, (8192, 16384), "float32"),
    *(partial(stencil, (2048, rows, 2**16 // rows), "float32") for rows in (4, 16, 40)),
    *(partial(matched_filter, (2**26 // row, row), (row,)) for row in (256, 1000, 8192, 65536, 2**20)),
    partial(matched_filter, (8192, 4096), (4096,), "complex128"),
    partial(matched_filter, (1024, 1, 4096), (16, 4096)),
    partial(matched_filter, (65536, 1009), (1009,)),
    *(partial(poisson, length, "float32") for length in (128, 200, 384, 512)),
    partial(poisson, 256, "float64"),
]
