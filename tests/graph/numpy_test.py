"""The interpreter gives NumPy's and SciPy's results."""

import itertools
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from agreement import check_seed
from c_interface import DTYPES, needs_library
from edge_values import disagreements, values_of
from meaning import EDGES, ELEMENTWISE, FOLDS, NORMS, OPERATIONS, STRUCTURAL, apply, in_order, leaf, text_of
from program import random_array, relative_error
from random_graphs import REAL_KINDS, RandomGraph
from running import Plan, run
from signals import MODES, needs_scipy

SMALL_SEEDS = range(0, 450, 3)


def sample(shape, dtype):
    return leaf(random_array(shape, dtype))


def combines_of(dtype, *names):
    return [name for name in names if dtype.kind != "c" or name in ("sum", "product", "last")]


@needs_scipy
@needs_library
class Interpreter(unittest.TestCase):
    def check(self, nodes, units=0):
        """In two sets of layouts. `units` is the relative error, in roundings."""
        nodes = list(nodes)
        for seed in range(2):
            for node, got in zip(nodes, run(nodes, "cpu", seed=seed), strict=True):
                if units and got.dtype.kind in "fc" and np.isfinite(node.value).all():
                    error = relative_error(got, node.value) / np.finfo(got.dtype).eps
                    self.assertLess(error, units, text_of([node]))
                elif not np.array_equal(got, node.value, equal_nan=True):
                    self.fail(f"{text_of([node])}\ngives\n{got}\nnot\n{node.value}")

    def test_every_operation_has_its_counterpart(self):
        self.assertEqual(set(OPERATIONS), {*ELEMENTWISE, *STRUCTURAL})

    def test_every_elementwise_operation_on_edge_values(self):
        self.assertEqual(disagreements("cpu"), [])

    def test_mixed_dtypes_broadcast(self):
        pairs = [("?", dtype) for dtype in DTYPES if dtype.kind != "b"] + [
            ("i4", "i8"),
            ("f4", "c8"),
            ("f8", "c16"),
        ]
        self.check(
            (
                apply(name, sample((3, 1, 5), first), sample(shape, second))
                for pair in pairs
                for first, second in (pair, pair[::-1])
                for name in ("subtract", "multiply", "equal")
                for shape in ((), (4, 1), (2, 3, 4, 5))
            ),
            units=1,
        )

    def test_leaves_as_outputs(self):
        for dtype in DTYPES:
            x = sample((4, 3), dtype)
            scalars = [leaf(x.value[1, 1], kind) for kind in ("input", "host scalar", "constant")]
            counts = [apply("index", dtype=dtype, length=9)] if dtype.kind != "b" else []
            self.check([x, x, *scalars, *counts, *counts])

    def test_slices(self):
        x = sample((2, 5), "i4")
        ends = (-(2**63), -7, -5, -1, 0, 2, 5, 2**63 - 1)
        self.check(
            apply("slice", x, axis=-1, start=start, stop=stop, step=step)
            for start, stop, step in itertools.product(ends, ends, (1, 2, -1, -3, 2**63 - 1, -(2**63)))
        )

    def test_views_of_views(self):
        for dtype in DTYPES:
            x = apply("broadcast", sample((2, 1, 6), dtype), lengths=[2, 4, 6])
            self.check(
                apply("reshape", apply("transpose", source, order=order), lengths=lengths)
                for source in (x, apply("select", sample((4, 1), "?"), x, sample((), dtype)))
                for order in itertools.permutations(range(3))
                for lengths in ([-1], [8, 6], [2, 2, 2, 1, 2, -1])
            )

    def test_edges(self):
        offsets = (0, 1, -2, 5, -23, 2**56, -(2**56))
        for edge, dtype in itertools.product(EDGES, DTYPES):
            fill = [leaf(np.ones((), dtype))] * (edge == "constant")
            self.check(
                apply("shift", x, *fill, edge=edge, offsets=[offset, 1 - offset % 3], lengths=lengths)
                for x in (sample((1, 2), dtype), sample((5, 4), dtype))
                for offset in offsets
                for lengths in ([5, 4], [19, 1], [2, 17])
            )

    def test_an_edge_is_what_numpy_pads_with(self):
        x = sample((4, 3), "f4")
        for edge, mode in (("clamp", "edge"), ("wrap", "wrap"), ("mirror", "reflect")):
            # Older NumPy goes wrong if it must pad both sides and one of them by more than a period.
            node = apply("shift", x, edge=edge, offsets=[-3, -2], lengths=[9, 6])
            np.testing.assert_array_equal(run([node], "cpu")[0], np.pad(x.value, [(3, 2), (2, 1)], mode))

    def test_gathers_and_scatters_with_indices_in_and_out_of_range(self):
        for dtype, index_type, axis in itertools.product(DTYPES, ("i4", "i8"), (0, 1, -1)):
            x = sample((3, 5, 4), dtype)
            many = np.concatenate([values_of(np.dtype(index_type)), np.arange(-6, 6, dtype=index_type)])
            for indices in map(leaf, (many[-2], many[-5], many, many.reshape(-1, 2))):
                gathered = apply("gather", x, indices, axis=axis)
                scattered = (
                    apply("scatter", x, indices, sample(shape, dtype), axis=axis, combine=combine)
                    for combine in combines_of(dtype, "sum", "minimum", "maximum", "last")
                    for shape in ((), gathered.value.shape)
                )
                self.check([gathered, *scattered], units=2)

    def folds(self, x):
        rank, dtype = x.value.ndim, x.value.dtype
        for combine in combines_of(dtype, *FOLDS, "argmin", "argmax"):
            for mask in range(2**rank):
                yield apply(
                    "reduce", x, axes=[axis for axis in range(rank) if mask >> axis & 1], combine=combine
                )
        for combine, axis in itertools.product(combines_of(dtype, *FOLDS), range(rank)):
            yield apply("inclusive_scan", x, axis=axis, combine=combine)
            yield apply("exclusive_scan", x, axis=axis, combine=combine)
            for offsets in (np.array([0, 1, 3, 4], "i4"), np.array([-(2**63), 2, 2, 1, 2**63 - 1, 9, 0, 3])):
                yield apply("reduce_segments", x, leaf(offsets), axis=axis, combine=combine)

    def test_reductions_segments_and_scans(self):
        for dtype in DTYPES:
            values = random_array((3, 4, 3), dtype)
            # Powers of two, so that no order of the terms rounds, and extremes tie.
            exact = (
                (2 ** np.rint(values.real) * np.sign(values.imag + 0.3)).astype(dtype)
                if dtype.kind in "fc"
                else values
            )
            self.check(self.folds(leaf(exact * 1j if dtype.kind == "c" else exact)))

    def test_folds_of_nan_and_infinities(self):
        for dtype in ("f4", "f8"):
            rows = list(itertools.product([1, np.nan, np.inf, -np.inf], repeat=3))
            self.check(self.folds(leaf(np.array(rows, dtype))))

    def test_the_first_extreme_wins_across_the_parts_of_a_long_reduction(self):
        values = np.zeros((2, 300_000), "f4")
        values[:, [70_000, 200_000]], values[1, [150_000, 250_000]] = 1, np.nan
        self.check(
            apply("reduce", leaf(values), axes=axes, combine=combine)
            for axes in ([1], [0, 1])
            for combine in ("argmin", "argmax")
        )

    def test_long_sums_are_accurate(self):
        for dtype, length in (("f4", 2**27), ("f8", 2**24), ("c8", 2**24), ("c16", 2**22)):
            term = leaf(np.array(0.1, dtype) * (1 + 1j if dtype[0] == "c" else 1)).value.astype(dtype)
            # NumPy is spared the work, so the nodes' own values are those of fewer terms.
            terms = apply("broadcast", leaf(term), lengths=[2**20])
            total = apply("reduce", terms, axes=[0], combine="sum")
            terms.parameters["lengths"] = [length]
            self.assertEqual(run([total], "cpu")[0], term * length)
            terms.parameters["lengths"] = [2**20]
            self.assertEqual(
                run([apply("inclusive_scan", terms, axis=0, combine="sum")], "cpu")[0][-1], term * 2**20
            )

    def test_long_scattered_sums_are_accurate(self):
        for dtype in ("f4", "c8"):
            term = leaf(np.array(0.1, dtype))
            indices = apply("broadcast", leaf(np.int32(1)), lengths=[2**10])
            totals = apply("scatter", leaf(np.zeros(2, dtype)), indices, term, axis=0, combine="sum")
            indices.parameters["lengths"] = [2**25]
            self.assertEqual(list(run([totals], "cpu")[0]), [0, term.value * 2**25])

    def test_empty_arrays(self):
        x, none = sample((3, 0), "f4"), sample((0,), "i8")
        full, one = sample((3, 2), "f4"), leaf(np.float32(1))
        self.check(
            [
                apply("add", x, one),
                apply("index", dtype="i4", length=0),
                apply("reshape", x, lengths=[0, 7]),
                apply("shift", x, one, edge="constant", offsets=[0, -1], lengths=[3, 2]),
                apply("gather", full, none, axis=0),
                apply("gather", x, sample((2,), "i4"), axis=1),
                apply("scatter", full, none, one, axis=1, combine="sum"),
                apply("matmul", x, apply("transpose", x, order=[1, 0])),
                *(
                    apply("reduce", x, axes=[axis], combine=name)
                    for axis in (0, 1)
                    for name in ("sum", "product")
                ),
                *(apply("reduce_segments", x, leaf([0, 0, 5]), axis=1, combine=name) for name in FOLDS),
                apply("exclusive_scan", x, axis=0, combine="sum"),
            ]
        )

    def test_fourier_transforms(self):
        for dtype, norm, axes in itertools.product(("f4", "c16"), NORMS, ([0], [2], [0, 1], [0, 1, 2])):
            x = sample((6, 2, 5), dtype)
            given = {"axes": axes, "norm": norm}
            half = x.value.shape[axes[-1]]
            nodes = [
                apply("fft", x, **given),
                apply("ifft", x, **given),
                apply("rfft", apply("real", x), **given),
            ]
            self.check(
                nodes + [apply("irfft", x, **given, length=2 * half - less) for less in (1, 2)], units=8
            )

    def test_cosine_and_sine_transforms(self):
        x = sample((6, 3, 7), "f8")
        self.check(
            (
                apply(name, x, norm=norm, kinds=[kind, "none", REAL_KINDS[index - 3]])
                for name, norm, (index, kind) in itertools.product(
                    ("r2r", "ir2r"), NORMS, enumerate(REAL_KINDS)
                )
            ),
            units=8,
        )

    def test_convolutions(self):
        self.check(
            (
                apply(name, sample((2, 9, 20), first), sample(taps, second), axes=axes, mode=mode)
                for name, mode in itertools.product(("convolve", "correlate"), MODES)
                for first, second in (("f4", "f4"), ("f8", "c16"), ("c8", "f4"))
                for taps, axes in (((4,), [2]), ((2, 3, 1), [1]), ((3, 5), [1, 2]))
            ),
            units=8,
        )

    def test_products(self):
        shapes = (
            ((5,), (5,)),
            ((5,), (2, 5, 3)),
            ((4, 5), (5,)),
            ((2, 1, 4, 5), (3, 5, 6)),
            ((4, 1), (1, 3)),
        )
        self.check(
            (
                apply("matmul", sample(a, dtype), sample(b, dtype))
                for a, b in shapes
                for dtype in ("f4", "f8", "c8", "c16")
            ),
            units=8,
        )

    def large_nodes(self):
        x, indices = sample((150, 7, 130), "f4"), leaf(np.arange(300) % 131)
        yield from (apply("reduce", x, axes=axes, combine="sum") for axes in ([0, 1, 2], [0, 2], [1], [2]))
        yield from (apply("inclusive_scan", x, axis=axis, combine="sum") for axis in (0, 2))
        yield apply("reduce_segments", x, leaf([0, 3, 90, 130]), axis=2, combine="sum")
        yield apply("shift", apply("sin", x), edge="mirror", offsets=[3, -1, -200], lengths=[151, 7, 133])
        yield apply("scatter", x, indices, apply("gather", x, indices, axis=0), axis=0, combine="sum")

    def test_the_number_of_threads_changes_no_bit(self):
        nodes = list(self.large_nodes())
        self.check(nodes, units=2)
        alone = run(nodes, "cpu", threads=1)
        for threads in (3, 4):
            for got, wanted in zip(run(nodes, "cpu", threads=threads), alone, strict=True):
                np.testing.assert_array_equal(got, wanted)

    def test_one_plan_runs_on_many_threads_at_once(self):
        with Plan(list(self.large_nodes()), "cpu", threads=2) as plan, ThreadPoolExecutor(4) as pool:
            wanted = plan.run()
            for outputs in pool.map(lambda _: plan.run(), range(8)):
                self.assertTrue(all(map(np.array_equal, outputs, wanted)))

    def test_random_graphs(self):
        for seed in [*SMALL_SEEDS, *range(1, 18, 3)]:
            check_seed(seed, "cpu")

    def test_random_graphs_have_every_structural_node(self):
        used = {node.operation for seed in SMALL_SEEDS for node in in_order(RandomGraph(seed).results)}
        self.assertEqual(set(STRUCTURAL) - used, set())
