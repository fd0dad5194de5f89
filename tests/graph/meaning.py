"""Graphs as plain data, in which each node has the value that NumPy or SciPy gives it."""

import dataclasses
import functools

import numpy as np
from c_interface import CONSTANTS, DTYPES
from program import widened
from signals import convolved, scipy, scipy_transform


def constants(prefix):
    """Their names, in lower case and without the prefix, and their values."""
    return {
        name[len(prefix) :].lower(): value for name, value in CONSTANTS.items() if name.startswith(prefix)
    }


OPERATIONS, COMBINES, EDGES, NORMS, KINDS = map(constants, ("OP_", "COMBINE_", "EDGE_", "NORM_", "KIND_"))
FOLDS = {"sum": np.add, "product": np.multiply, "minimum": np.minimum, "maximum": np.maximum}


def complex_from(real, imaginary):
    result = np.empty(np.broadcast(real, imaginary).shape, np.result_type(real.dtype, "c8"))
    result.real, result.imag = real, imaginary
    return result


# Each elementwise operation's number of operands, the kinds of dtype that they may have, and its function.
ELEMENTWISE = {
    name: (count, kinds, function)
    for count, kinds, names, others in (
        (1, "ifc", "negative conjugate absolute real", {"imaginary": np.imag}),
        (1, "ifc", "", {"norm": lambda x: x.real * x.real + x.imag * x.imag}),
        (1, "fc", "sqrt exp log sin cos angle", {"is_nan": np.isnan, "is_finite": np.isfinite}),
        (1, "f", "tan sinh cosh tanh log2 log10 expm1 log1p floor ceil", {"round": np.rint}),
        (1, "f", "", {"asin": np.arcsin, "acos": np.arccos, "atan": np.arctan}),
        (1, "f", "", {"erf": lambda x: scipy.special.erf(x.astype("f8"))}),
        (1, "if", "sign", {}),
        (1, "bi", "", {"not": np.invert}),
        (2, "ifc", "add subtract multiply", {}),
        (2, "fc", "divide power", {}),
        (2, "if", "floor_divide remainder", {}),
        (2, "bif", "minimum maximum less less_equal", {}),
        (2, "f", "hypot", {"atan2": np.arctan2, "complex": complex_from}),
        (2, "bifc", "equal not_equal", {}),
        (2, "bi", "", {"and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor}),
        (2, "i", "", {"shift_left": np.left_shift, "shift_right": np.right_shift}),
        (3, "bifc", "", {"select": lambda condition, x, y: np.where(condition != 0, x, y)}),
    )
    for name, function in ({name: getattr(np, name) for name in names.split()} | others).items()
}


def cast(x, dtype):
    dtype = np.dtype(dtype)
    if (x.dtype.kind, dtype.kind) != ("f", "i"):
        return x.astype(dtype)
    limits = np.iinfo(dtype)
    inside = np.where(abs(x) < -float(limits.min), x, 0).astype(dtype)
    return np.where(
        x >= -float(limits.min), limits.max, np.where(x <= limits.min, limits.min, inside)
    ).astype(dtype)


def identity(combine, dtype):
    if combine in ("sum", "product"):
        return dtype.type(combine == "product")
    if dtype.kind == "i":
        return dtype.type(np.iinfo(dtype).max if combine == "minimum" else np.iinfo(dtype).min)
    return dtype.type({"b": (False, True), "f": (-np.inf, np.inf)}[dtype.kind][combine == "minimum"])


def as_terms(x, combine):
    return x.astype("i8") if x.dtype.kind in "bi" and combine in ("sum", "product") else x


def shift(x, *fill, edge, offsets, lengths):
    """numpy.pad says where each element comes from. Far offsets are first made equivalent near ones."""
    mode = {"clamp": "edge", "wrap": "wrap", "mirror": "reflect", "constant": "constant"}[edge]
    for axis, (offset, length) in enumerate(zip(offsets, lengths, strict=True)):
        size = x.shape[axis]
        if edge in ("wrap", "mirror"):
            offset %= max(size if edge == "wrap" else 2 * size - 2, 1)
        offset = min(max(offset, -length), 2 * size)
        padding = (max(-offset, 0), max(offset + length - size, 0))
        sources = np.pad(np.arange(size), padding, mode, **({"constant_values": size} if fill else {}))
        if fill:
            x = np.insert(x, size, fill[0], axis)
        x = x.take(sources[max(offset, 0) :][:length], axis)
    return x


def in_range(indices, length):
    """Indices from 0, where `length` stands for all that are out of range."""
    return np.where((indices >= -length) & (indices < length), indices % max(length, 1), length)


def gather(x, indices, axis):
    return np.insert(x, x.shape[axis], 0, axis).take(in_range(indices, x.shape[axis]), axis)


def scatter(x, indices, values, axis, combine):
    axis %= x.ndim
    result = np.insert(as_terms(x, combine) if x.dtype == bool else x, x.shape[axis], 0, axis)
    values = np.broadcast_to(values, x.shape[:axis] + indices.shape + x.shape[axis + 1 :]).astype(
        result.dtype
    )
    places = in_range(indices, x.shape[axis])
    before = (slice(None),) * axis
    if combine == "last":
        targets, from_end = np.unique(places.ravel()[::-1], return_index=True)
        flat = values.reshape(x.shape[:axis] + (places.size,) + x.shape[axis + 1 :])
        result[(*before, targets)] = flat.take(places.size - 1 - from_end, axis)
    else:
        FOLDS[combine].at(result, (*before, places), values)
    return np.delete(result, -1, axis)


def reduce(x, axes, combine):
    last = np.moveaxis(as_terms(x, combine), axes, range(-len(axes), 0))
    kept = last.shape[: x.ndim - len(axes)]
    rows = np.ascontiguousarray(last).reshape((*kept, int(np.prod(last.shape[len(kept) :]))))
    return FOLDS[combine].reduce(rows, -1) if combine in FOLDS else getattr(np, combine)(rows, -1)


def reduce_segments(x, offsets, axis, combine):
    x = as_terms(x, combine)
    ends = offsets.clip(0, x.shape[axis])
    nothing = identity(combine, x.dtype)
    padded = np.insert(x, x.shape[axis], nothing, axis)
    results = np.delete(FOLDS[combine].reduceat(padded, ends, axis, x.dtype), -1, axis)
    np.moveaxis(results, axis, 0)[ends[1:] <= ends[:-1]] = nothing
    return results


def inclusive_scan(x, axis, combine):
    x = as_terms(x, combine)
    # NumPy adds one term after another, which double precision would not bear.
    wide = np.result_type(x.dtype, np.longdouble) if x.dtype.kind in "fc" and combine == "sum" else x.dtype
    return FOLDS[combine].accumulate(x, axis, wide).astype(x.dtype)


def exclusive_scan(x, axis, combine):
    results = inclusive_scan(x, axis, combine)
    return np.delete(np.insert(results, 0, identity(combine, results.dtype), axis), -1, axis)


def scipy_norm(norm, inverse):
    return norm if norm != "none" else "forward" if inverse else "backward"


def fourier(name, x, axes, norm, length=None):
    lengths = None if length is None else [*(x.shape[axis] for axis in axes[:-1]), length]
    if name == "irfft" and length == 1:  # Which NumPy refuses.
        return fourier("ifft", x, axes, norm).real
    return getattr(np.fft, name + "n")(x, lengths, axes, scipy_norm(norm, name[0] == "i"))


def real_to_real(inverse, x, norm, kinds):
    for axis, kind in enumerate(kinds):
        if kind != "none":
            x = scipy_transform(x, kind, axis, scipy_norm(norm, inverse), inverse)
    return x


def convolve(correlates, signal, taps, axes, mode):
    rank = max(signal.ndim, taps.ndim)
    return convolved(np.array(signal, ndmin=rank), np.array(taps, ndmin=rank), mode, axes, correlates)


STRUCTURAL = {
    "cast": cast,
    "index": lambda dtype, length: np.arange(length).astype(dtype),
    "slice": lambda x, axis, start, stop, step: x[
        (slice(None),) * (axis % x.ndim) + (slice(start, stop, step),)
    ],
    "broadcast": lambda x, lengths: np.broadcast_to(x, lengths),
    "transpose": lambda x, order: x.transpose(order),
    "reshape": lambda x, lengths: x.reshape(lengths),
    # Copies, because OpenBLAS 0.3.21 reads past the end of a complex vector with a stride.
    "matmul": lambda a, b: np.matmul(a.copy(), b.copy()),
    "r2r": functools.partial(real_to_real, False),
    "ir2r": functools.partial(real_to_real, True),
    "convolve": functools.partial(convolve, False),
    "correlate": functools.partial(convolve, True),
    **{name: functools.partial(fourier, name) for name in ("fft", "ifft", "rfft", "irfft")},
    **{
        function.__name__: function
        for function in (shift, gather, scatter, reduce, reduce_segments, inclusive_scan, exclusive_scan)
    },
}


def wide(array):
    return widened(array) if array.dtype.kind in "fc" else array


def evaluate(operation, arrays, parameters):
    with np.errstate(all="ignore"):
        if operation in STRUCTURAL:
            return np.asarray(STRUCTURAL[operation](*arrays, **parameters))
        dtype = np.result_type(*(array.dtype for array in arrays))
        return np.asarray(ELEMENTWISE[operation][2](*(array.astype(dtype, copy=False) for array in arrays)))


@dataclasses.dataclass(eq=False)
class Node:
    """`operation` is a TILEFLY_OP_*, or for a leaf "input", "host scalar" or "constant"."""

    operation: str
    value: np.ndarray
    operands: tuple = ()
    parameters: dict = dataclasses.field(default_factory=dict)

    def numbers(self):
        """The parameters as tilefly_graph_apply takes them. They were given in its order."""
        given = dict(self.parameters)
        if self.operation == "shift":
            given["offsets"] = np.ravel([given["offsets"], given.pop("lengths")], "F").tolist()
        names = {
            "combine": COMBINES,
            "edge": EDGES,
            "norm": NORMS,
            "kinds": KINDS,
            "mode": constants("MODE_"),
        }
        for key, value in given.items():
            if key == "axes":
                yield sum(1 << axis for axis in value)
            elif key == "dtype":
                yield DTYPES[np.dtype(value)]
            else:
                for item in value if isinstance(value, list | tuple) else [value]:
                    yield names[key][item] if key in names else item


def leaf(value, operation="input"):
    return Node(operation, np.asarray(value))


def apply(operation, *operands, **parameters):
    """Computed in double precision, and then rounded."""
    arrays = [operand.value for operand in operands]
    value = evaluate(operation, [wide(array) for array in arrays], parameters)
    is_single = any(array.dtype in (np.float32, np.complex64) for array in arrays)
    if operation != "cast" and is_single and value.dtype.kind in "fc":
        with np.errstate(over="ignore"):
            value = value.astype("c8" if value.dtype.kind == "c" else "f4")
    return Node(operation, value, operands, parameters)


def in_order(results):
    """The nodes that the results need, each after its operands."""
    nodes = {}

    def visit(node):
        if node not in nodes:
            for operand in node.operands:
                visit(operand)
            nodes[node] = len(nodes)

    for result in results:
        visit(result)
    return nodes


def text_of(results):
    nodes = in_order(results)
    lines = []
    for node, number in nodes.items():
        words = [f"n{nodes[operand]}" for operand in node.operands]
        words += [f"{key}={value}" for key, value in node.parameters.items()]
        if not words and node.value.ndim == 0:
            words = [str(node.value)]
        lines.append(
            f"n{number} = {node.operation}({', '.join(words)}): {node.value.dtype} {node.value.shape}"
        )
    return "\n".join([*lines, "results: " + ", ".join(f"n{nodes[result]}" for result in results)])
