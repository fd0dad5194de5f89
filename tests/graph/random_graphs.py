"""Seeded random graphs, of every kind of node, whose results are well conditioned."""

import contextlib
import math

import numpy as np
from c_interface import DTYPES
from conditioning import Conditioning, IllConditionedError, require
from meaning import EDGES, ELEMENTWISE, FOLDS, KINDS, NORMS, apply, in_order, leaf
from program import random_array
from signals import MODES

# The most elements of a graph's first input, by its seed modulo 3.
SIZES = (600, 70_000, 2_500_000)

# From one pass, by way of a cluster, to several passes; with small factors, and with large primes.
LENGTHS = (
    *(2**power for power in range(22)),
    *(
        3,
        5,
        6,
        7,
        9,
        12,
        15,
        20,
        31,
        33,
        48,
        60,
        100,
        120,
        243,
        360,
        1000,
        3000,
        10_000,
        30_030,
        100_000,
        10**6,
    ),
    *(37, 67, 74, 127, 257, 263, 1009, 4099, 10_007, 65_537, 100_003, 1_000_003),
)
REAL_KINDS = [kind for kind in KINDS if kind[:3] in ("dct", "dst")]
MOST_RANK = 5


class RandomGraph:
    """Each method named in MOVES makes a node from `x`, or raises IllConditionedError if x does not suit."""

    MOVES = {
        "elementwise": 20, "cast": 3, "slice": 2, "broadcast": 1, "transpose": 2, "reshape": 2, "shift": 2,
        "stencil": 1, "gather": 2, "scatter": 2, "reduce": 3, "centre": 1, "segments": 2, "scan": 3,
        "transform": 5, "round_trip": 4, "convolve": 2, "matmul": 2,
    }  # fmt: skip

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.conditioning = Conditioning(self.random)
        self.size = SIZES[seed % len(SIZES)]
        dtype = self.pick(["f4"] * 6 + ["c8"] * 4 + ["f8", "f8", "c16", "c16", "i4", "i8", "?"])
        self.nodes = [self.input(self.first_shape(), dtype)]
        ends = []
        count = self.between(3, 11)
        while len(self.nodes) < count:
            move = self.pick([name for name, weight in self.MOVES.items() for _ in range(weight)])
            x = self.nodes[-1] if self.chance(0.85) else self.pick(self.nodes)
            with contextlib.suppress(IllConditionedError):
                self.nodes.append(getattr(self, move)(x))
                ends = [end for end in ends if end not in in_order(self.nodes[-1:])] + self.nodes[-1:]
        self.results = ends + [self.pick(self.nodes) for _ in range(self.pick([0, 0, 0, 1, 2]))]
        self.tolerances = [self.conditioning.tolerances[result] for result in self.results]

    # Choices

    def pick(self, choices):
        choices = list(choices)
        require(choices)
        return choices[self.random.integers(len(choices))]

    def chance(self, probability):
        return self.random.random() < probability

    def between(self, low, high):
        return int(self.random.integers(low, high + 1))

    def first_shape(self):
        shape = []
        for left in range(self.pick([1, 2, 2, 2, 3, 3, 4]), 0, -1):
            room = self.size // math.prod(shape)
            shape.append(
                self.pick(length for length in LENGTHS if length <= room and (left > 1 or length * 8 > room))
            )
        return self.random.permutation(shape).tolist()

    def axis(self, x):
        return self.pick(range(-x.value.ndim, x.value.ndim))

    def axes(self, x, most=MOST_RANK):
        require(x.value.ndim > 0)
        count = self.between(1, min(x.value.ndim, most))
        chosen = (
            range(x.value.ndim)[-count:]
            if self.chance(0.4)
            else self.random.permutation(x.value.ndim)[:count]
        )
        return sorted(map(int, chosen))

    def fits(self, shape):
        require(len(shape) <= MOST_RANK and 0 < math.prod(shape) <= 2 * self.size)
        return list(shape)

    # Leaves and operands

    def apply(self, operation, *operands, **parameters):
        return self.conditioning.admit(apply(operation, *operands, **parameters))

    def leaf(self, value, operation="input"):
        if np.ndim(value) == 0:
            operation = self.pick(["input", "host scalar", "constant"])
        return self.conditioning.admit(leaf(value, operation))

    def input(self, shape, dtype):
        stored = [1 if self.chance(0.03) else length for length in shape]  # The others have a stride of 0.
        return self.leaf(
            np.broadcast_to(random_array(stored, dtype, self.random), shape)
            if shape
            else random_array((), dtype, self.random)
        )

    def indices(self, shape, length):
        """A few are out of range, some of them far."""
        dtype = self.pick(["i4", "i8"])
        values = self.random.integers(-length - 1, length + 1, shape, dtype)
        far = self.pick([np.iinfo(dtype).min, np.iinfo(dtype).max, length + 1000])
        node = self.leaf(np.where(self.random.random(shape) < 0.02, far, values).astype(dtype))
        return self.apply("not", node) if self.chance(0.3) else node

    def partner(self, shape, dtype):
        """A node that broadcasts to the shape: an earlier one, a count, or a new leaf."""
        shape = list(shape)
        earlier = [
            node
            for node in self.nodes
            if node.value.dtype == dtype
            and node.value.ndim <= len(shape)
            and all(
                own in (1, length) for own, length in zip(node.value.shape[::-1], shape[::-1], strict=False)
            )
        ]
        if earlier and self.chance(0.4):
            return self.pick(earlier)
        if shape and np.dtype(dtype) != bool and self.chance(0.1):
            count = self.apply("index", dtype=np.dtype(dtype), length=shape[-1])
            return (
                count
                if count.value.dtype.kind == "i"
                else self.apply("multiply", count, self.leaf(np.array(1 / shape[-1], dtype)))
            )
        if self.chance(0.6):
            shape = [1 if self.chance(0.3) else length for length in shape[self.between(0, len(shape)) :]]
        return self.input(shape, dtype)

    def as_kind(self, x, kinds):
        if x.value.dtype.kind in kinds:
            return x
        if x.value.dtype.kind == "c":
            return self.as_kind(self.apply(self.pick(["real", "imaginary", "absolute", "norm"]), x), kinds)
        return self.apply("cast", x, dtype=self.pick(dtype for dtype in DTYPES if dtype.kind in kinds))

    def above_zero(self, x):
        return self.apply("add", self.apply("absolute", x), self.leaf(np.array(0.5, x.value.real.dtype)))

    # Moves

    def elementwise(self, x):
        dtype = x.value.dtype
        usual = ["add", "subtract", "multiply", "multiply", "select"]
        name = self.pick(usual if self.chance(0.4) else ELEMENTWISE)
        count, kinds, _ = ELEMENTWISE[name]
        require(dtype.kind in kinds)
        if dtype.kind == "f" and name in ("sqrt", "log", "log2", "log10", "log1p", "power"):
            x = self.above_zero(x)
        if count == 1:
            return self.apply(name, x)
        mixed = {"c": x.value.real.dtype, "i": self.pick(["i4", "i8", "?"])}.get(dtype.kind, "?")
        y = self.partner(x.value.shape, mixed if name in usual and self.chance(0.3) else dtype)
        if name in ("divide", "floor_divide", "remainder") and dtype.kind != "i":
            return self.apply(name, x, y if dtype.kind == "c" and self.chance(0.5) else self.above_zero(y))
        operands = (x, y) if name == "power" or self.chance(0.5) else (y, x)
        return self.apply(name, *[self.partner(x.value.shape, "?")] * (count - 2), *operands)

    def cast(self, x):
        return self.apply(
            "cast",
            x,
            dtype=self.pick(dtype for dtype in DTYPES if x.value.dtype.kind != "c" or dtype.kind in "bc"),
        )

    def slice(self, x):
        axis = self.axis(x)
        length = x.value.shape[axis]
        step = self.pick([1, 1, -1, 2, -2, 3])
        ends = [self.between(0, length // 3), self.pick([2**63 - 1, -1, length - length // 3])]
        start, stop = ends if step > 0 else (ends[1], self.pick([ends[0], -(2**63)]))
        require(range(length)[start:stop:step])
        return self.apply("slice", x, axis=axis, start=start, stop=stop, step=step)

    def broadcast(self, x):
        lengths = [self.between(1, 5) if length == 1 else length for length in (1, *x.value.shape)]
        return self.apply("broadcast", x, lengths=self.fits(lengths))

    def transpose(self, x):
        require(x.value.ndim > 1)
        return self.apply("transpose", x, order=self.random.permutation(x.value.ndim).tolist())

    def reshape(self, x):
        lengths = []
        for _ in range(self.between(0, 3)):
            left = x.value.size // math.prod(lengths)
            lengths.append(self.pick(length for length in (*LENGTHS, *x.value.shape) if left % length == 0))
        lengths.insert(self.between(0, len(lengths)), -1)
        return self.apply("reshape", x, lengths=lengths)

    def shifted(self, x, edge, offsets, lengths):
        fill = [self.partner((), x.value.dtype)] if edge == "constant" else []
        return self.apply("shift", x, *fill, edge=edge, offsets=offsets, lengths=self.fits(lengths))

    def shift(self, x):
        shape = x.value.shape
        offsets = [
            self.pick([0, 1, -1, -2, self.between(-length, length), self.between(-3 * length, 3 * length)])
            for length in shape
        ]
        lengths = [self.pick([length, length, length + 3, self.between(1, 2 * length)]) for length in shape]
        return self.shifted(x, self.pick(EDGES), offsets, lengths)

    def stencil(self, x):
        require(x.value.dtype != bool)
        edge, total = self.pick(EDGES), x
        for _ in range(self.between(2, 4)):
            offsets = [self.between(-1, 1) for _ in x.value.shape]
            total = self.apply("add", total, self.shifted(x, edge, offsets, x.value.shape))
        return total

    def indexed(self, x):
        """An axis, indices for it, and the shape that they gather."""
        axis = self.axis(x)
        shape = list(x.value.shape)
        length = shape[axis]
        own = self.pick([[], [length], [self.between(1, 2 * length)], [self.between(1, length), 3]])
        gathered = self.fits(shape[: axis % len(shape)] + own + shape[axis % len(shape) + 1 :])
        return axis, self.indices(own, length), gathered

    def gather(self, x):
        axis, indices, _ = self.indexed(x)
        return self.apply("gather", x, indices, axis=axis)

    def combine(self, x, *names):
        return self.pick(
            name for name in names if x.value.dtype.kind != "c" or name in ("sum", "product", "last")
        )

    def scatter(self, x):
        combine = self.combine(x, "sum", "minimum", "maximum", "last")
        if self.chance(0.5):
            axis, indices, gathered = self.indexed(x)
            return self.apply(
                "scatter", x, indices, self.partner(gathered, x.value.dtype), axis=axis, combine=combine
            )
        first = self.pick(range(x.value.ndim))
        last = self.between(first + 1, x.value.ndim)
        shape = x.value.shape
        bins = self.between(1, math.prod(shape[first:last])) if self.chance(0.7) else self.between(1, 20)
        base = self.input(self.fits([*shape[:first], bins, *shape[last:]]), x.value.dtype)
        return self.apply(
            "scatter", base, self.indices(shape[first:last], bins), x, axis=first, combine=combine
        )

    def reduce(self, x):
        return self.apply(
            "reduce", x, axes=self.axes(x), combine=self.combine(x, "sum", *FOLDS, "argmin", "argmax")
        )

    def centre(self, x):
        """A reduction that meets its own operand again."""
        require(x.value.dtype != bool)
        axes = self.axes(x)
        reduced = self.apply("reduce", x, axes=axes, combine=self.combine(x, "sum", "minimum", "maximum"))
        lengths = [1 if axis in axes else length for axis, length in enumerate(x.value.shape)]
        return self.apply(
            self.pick(["subtract", "multiply"]), x, self.apply("reshape", reduced, lengths=lengths)
        )

    def segments(self, x):
        axis = self.axis(x)
        length = x.value.shape[axis]
        combine = self.combine(x, *FOLDS)
        count = self.between(2, self.pick([3, 40, length + 2]))
        self.fits([x.value.size // length, count])
        offsets = np.sort(self.random.integers(-1, length + 3, count))
        if x.value.dtype.kind == "f" and combine in ("minimum", "maximum"):  # An empty one would be infinite.
            offsets = np.unique([0, *offsets.clip(0, length), length])
        elif count < 10 and self.chance(0.3):
            offsets = self.random.permutation(offsets)
        return self.apply(
            "reduce_segments",
            x,
            self.leaf(offsets.astype(self.pick(["i4", "i8"]))),
            axis=axis,
            combine=combine,
        )

    def scan(self, x):
        name = self.pick(["inclusive_scan", "exclusive_scan"])
        return self.apply(name, x, axis=self.axis(x), combine=self.combine(x, "sum", *FOLDS))

    def transform_pair(self, x):
        """Two functions, of which the second undoes the first."""
        axes, norm, shape = self.axes(x, 3), self.pick(NORMS), x.value.shape
        family = self.pick(
            ["fft", "fft", "rfft", "rfft", "r2r"] if x.value.dtype.kind != "c" else ["fft"] * 4 + ["rfft"]
        )
        forward = backward = {"axes": axes, "norm": norm}
        if family == "rfft":
            backward = forward | {"length": shape[axes[-1]]}
        if family == "r2r":
            kinds = [
                self.pick(REAL_KINDS[length < 2 :]) if axis in axes else "none"
                for axis, length in enumerate(shape)
            ]
            forward = backward = {"norm": norm, "kinds": kinds}
        pair = [
            lambda x: self.apply(family, self.as_kind(x, "fc" if family == "fft" else "f"), **forward),
            lambda x: self.apply("i" + family, self.as_kind(x, "f" if family == "r2r" else "fc"), **backward),
        ]
        return pair[::-1] if family != "rfft" and self.chance(0.3) else pair

    def transform(self, x):
        if x.value.dtype.kind == "c" and self.chance(0.3):
            axes = self.axes(x, 3)
            length = max(2 * x.value.shape[axes[-1]] - self.between(1, 2), 1)
            self.fits([x.value.size, 2])
            return self.apply("irfft", x, axes=axes, norm=self.pick(NORMS), length=length)
        return self.transform_pair(x)[0](x)

    def round_trip(self, x):
        there, back = self.transform_pair(x)
        x = there(x)
        if self.chance(0.1):
            self.nodes.append(x)  # Others may want the spectrum too.
        if self.chance(0.7):
            x = self.apply(
                "multiply", x, self.partner(x.value.shape, self.pick([x.value.dtype, x.value.real.dtype]))
            )
        for _ in range(self.between(0, 3)):
            with contextlib.suppress(IllConditionedError):
                x = self.elementwise(x)
        return back(x)

    def convolve(self, x):
        x = self.as_kind(x, "fc")
        axes, mode, shape = self.axes(x, 3), self.pick(MODES), x.value.shape
        most = self.pick([3, 9, 200]) if len(axes) == 1 else 5
        taps = [
            self.between(1, min(length, most)) if axis in axes else self.pick([1, length])
            for axis, length in enumerate(shape)
        ]
        require(
            x.value.size <= 1000 * math.prod(shape[axis] for axis in axes)
        )  # SciPy takes one member at a time.
        dtype = self.pick([x.value.dtype, x.value.real.dtype, np.result_type(x.value.dtype, "c8")])
        return self.apply(
            self.pick(["convolve", "correlate"]), x, self.partner_of_shape(taps, dtype), axes=axes, mode=mode
        )

    def partner_of_shape(self, shape, dtype):
        node = self.input(self.fits(shape), dtype)
        return self.apply(self.pick(["negative", "sin"]), node) if self.chance(0.3) else node

    def matmul(self, x):
        require(x.value.ndim > 0)
        x = self.as_kind(x, "fc")
        shape = x.value.shape
        is_left = self.chance(0.5)
        inner = shape[-1] if is_left or len(shape) == 1 else shape[-2]
        outer = self.pick([1, 3, 8, 33, 128])
        self.fits([x.value.size // inner, outer])
        batch = [self.pick([1, length]) for length in shape[:-2]]
        own = self.pick([[inner], batch + ([inner, outer] if is_left else [outer, inner])])
        y = self.partner_of_shape(own, x.value.dtype)
        return self.apply("matmul", *((x, y) if is_left else (y, x)))
