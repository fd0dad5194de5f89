"""Every elementwise operation and cast, at every dtype, on the values where implementations go wrong."""

import collections
import itertools

import numpy as np
from c_interface import DTYPES
from meaning import ELEMENTWISE, apply, complex_from, evaluate, leaf
from running import run

LENGTH = 3000  # Room for all pairs of real values, and for several partners of each complex one.
UNITS = 6  # In the last place. CUDA documents up to 4 for its real functions.
IN_OWN_PRECISION = {"floor_divide", "remainder", "add", "subtract"}  # NumPy's results, to the bit.


def values_of(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "i":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        sizes = [1, 2, 3, 7, 31, 32, 33, 63, 64, 65, 2**24 + 1, high // 2 + 1, high - 1, high]
        return np.array([0, low, *sizes, *(-size for size in sizes)], dtype)
    limits = np.finfo(dtype)
    sizes = [0, limits.tiny * limits.eps, limits.tiny, 1e-5, 0.5, 0.8, 1, 2, 3, 20, 1e25, limits.max, np.inf]
    if dtype.kind == "f":
        sizes += [0.1, 1 - limits.eps, 1.5, 2.5, 100, 1000, 2**31 - 128, 2**31, 2**32, 2**63, 2**63 - 2**39]
    parts = np.array([np.nan, *sizes, *(-float(size) for size in sizes)], limits.dtype)
    return parts if dtype.kind == "f" else complex_from(parts[:, None], parts).ravel()


def operands_of(dtype):
    values = values_of(dtype)
    if dtype.kind != "c":
        return [leaf(np.resize(part, LENGTH)) for part in np.meshgrid(values, values)]
    first = np.resize(values, LENGTH)
    second = np.random.default_rng(1).permutation(first)
    second[: len(values)] = values  # Equal operands.
    # Small exponents, whole or not, meet bases of 0 and of moderate size.
    pairs = list(itertools.product([0, 1j, -2, 0.5 - 3j], [0, 1, 2, 5, 12, -1, -3, 0.5, -0.5, 1j, -1 + 1j]))
    first[-len(pairs) :], second[-len(pairs) :] = zip(*pairs, strict=True)
    return leaf(first), leaf(second)


def with_wider_reference(node):
    """Long double has the range to show where a result need not overflow."""
    arrays = [operand.value for operand in node.operands]
    if node.operation not in IN_OWN_PRECISION and arrays[-1].dtype.kind in "fc":
        arrays = [array.astype(np.result_type(array.dtype, np.longdouble)) for array in arrays]
    with np.errstate(over="ignore"):
        wider = evaluate(node.operation, arrays, {}).astype(node.value.dtype)
    # But glibc's powl takes some huge powers of minus infinity wrongly, and its pow does not.
    is_spared = (node.operation == "power") & (arrays[0] == -np.inf)
    node.value = np.where(is_spared, node.value, wider)
    return node


def all_cases():
    operands = {dtype: operands_of(dtype) for dtype in DTYPES}
    for dtype, (x, y) in operands.items():
        for name, (count, kinds, _) in ELEMENTWISE.items():
            if dtype.kind in kinds:
                yield with_wider_reference(
                    apply(name, *[(x,), (x, y), (operands[np.dtype(bool)][0], x, y)][count - 1])
                )
        if dtype.kind == "c":
            for name in ("multiply", "divide"):
                yield with_wider_reference(apply(name, x, operands[np.finfo(dtype).dtype][0]))
        for target in DTYPES:
            if dtype.kind != "c" or target.kind in "bc":
                yield apply("cast", x, dtype=target)


def stacked(nodes, masks):
    """One node whose rows are these, so that they share a kernel. Mask k has bit k of a row's number."""
    if len(nodes) == 1:
        return nodes[0]
    return apply("select", masks[0], stacked(nodes[1::2], masks[1:]), stacked(nodes[::2], masks[1:]))


def same_parts(got, wanted, slack):
    """Zeros have the same sign, unless there is slack."""
    same = (got == wanted) & ((np.signbit(got) == np.signbit(wanted)) | (slack > 0))
    return same | (np.isnan(got) & np.isnan(wanted)) | ((got != wanted) & (abs(got - wanted) <= slack))


def is_moderate(z, limit):
    return (abs(z) < limit) & ((abs(z) > 1 / limit) | (z == 0))


def is_open(node):
    """Where neither NumPy nor graph.h settles the result, or rounding an intermediate value decides it."""
    name, x, y = node.operation, node.operands[0].value, node.operands[-1].value
    if name in ("minimum", "maximum"):
        return (x == 0) & (y == 0) & (np.signbit(x) != np.signbit(y))
    if x.dtype.kind != "c":
        return False
    huge = np.sqrt(np.finfo(x.dtype).max) / 2
    is_finite = np.isfinite(x) & np.isfinite(y)
    return {
        "multiply": ~is_finite | (abs(x) * abs(y) > huge**2),
        "divide": ~is_finite | ((y != 0) & ~np.isfinite(node.value)) | ((y == 0) & (y.dtype.kind == "f")),
        "power": ~(is_moderate(x, 30) & (abs(y) < 13)) | ((x == 0) & (y.real > 0) & (y.imag != 0)),
        "exp": np.isinf(x.real) & ~np.isfinite(x.imag),
        "sin": ~is_finite & np.isnan(node.value),
        "cos": ~is_finite & np.isnan(node.value),
        "sqrt": np.isinf(x.real) & np.isnan(x.imag),
    }.get(name, False)


def agrees(node, got):
    wanted = node.value
    if wanted.dtype.kind in "bi":
        return got == wanted
    limits = np.finfo(wanted.dtype)
    is_exact = node.operation in IN_OWN_PRECISION | {
        "cast",
        "select",
        "floor",
        "ceil",
        "round",
        "minimum",
        "maximum",
    }
    size = np.maximum(*(np.where(np.isfinite(part), abs(part), 0) for part in (wanted.real, wanted.imag)))
    units = 0 if is_exact else UNITS * (10 if (node.operation, wanted.dtype.kind) == ("power", "c") else 1)
    slack = units * limits.eps * np.maximum(size, limits.tiny)
    if wanted.dtype.kind == "f":
        return same_parts(got, wanted, np.where(got == wanted, 0, slack)) | is_open(node)
    # A sum of products has no settled sign of zero, but a function of one value does, for its branch cuts.
    signs_count = len(node.operands) == 1
    parts = [
        same_parts(part(got), part(wanted), np.where(signs_count & (part(got) == part(wanted)), 0, slack))
        for part in (np.real, np.imag)
    ]
    return (parts[0] & parts[1]) | is_open(node)


def disagreements(place):
    """A line for each case in which a back end's results are not NumPy's."""
    by_dtype = collections.defaultdict(list)
    for node in all_cases():
        by_dtype[node.value.dtype].append(node)
    lines = []
    for nodes in by_dtype.values():
        rows = np.arange(len(nodes))[:, None]
        masks = [leaf((rows >> bit) % 2 == 1) for bit in range(len(nodes).bit_length())]
        for node, got in zip(nodes, run([stacked(nodes, masks)], place)[0], strict=True):
            with np.errstate(all="ignore"):
                wrong = np.flatnonzero(~agrees(node, got))
            for index in wrong[:3]:
                operands = ", ".join(
                    f"{operand.value.dtype} {operand.value[index]}" for operand in node.operands
                )
                lines.append(
                    f"{node.operation}({operands}) is {got.dtype} {got[index]}, not {node.value[index]}"
                )
    return lines
