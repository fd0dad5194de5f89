"""How far two right answers for a node may lie apart.

Beside its value each node has two twins, computed as it is, but with noise in the place of rounding.
"""

import itertools

import numpy as np
from meaning import evaluate, wide

SAFETY = 6  # A tolerance, over the farthest that a twin strays.
MOST_UNITS = (
    2**14
)  # A node whose tolerance is more than so many roundings of a typical value proves too little.

NEVER_ROUND = {
    *(
        "input",
        "host scalar",
        "constant",
        "index",
        "slice",
        "broadcast",
        "transpose",
        "reshape",
        "shift",
        "gather",
    ),
    *("negative", "conjugate", "real", "imaginary", "complex", "select", "minimum", "maximum"),
    *("floor", "ceil", "round", "sign", "floor_divide"),
}
JUMP = {"floor", "ceil", "round", "sign", "floor_divide", "remainder", "less", "less_equal", "cast"}
HAVE_CUTS = {"angle", "atan2", "sqrt", "log", "power"}
TRANSFORMS = {"fft", "ifft", "rfft", "irfft", "r2r", "ir2r"}


class IllConditionedError(Exception):
    pass


def require(condition):
    if not condition:
        raise IllConditionedError


def largest(array):
    return float(np.max(abs(wide(array)), initial=0))


def typical(array):
    return float(np.sqrt(np.mean(abs(wide(array)) ** 2)))


def distance(first, second):
    """Infinite for NaN. Equal infinities, which are the extremes of no values, are not apart."""
    if first.dtype.kind in "bi":
        return 0 if np.array_equal(first, second) else np.inf
    with np.errstate(invalid="ignore"):
        return largest(
            np.nan_to_num(np.where(first == second, 0, wide(first) - second), nan=np.inf, posinf=np.inf)
        )


def rounded_size(node):
    """The size of what is rounded on the way to each element. None if nothing is."""
    name, parameters, size = node.operation, node.parameters, abs(wide(node.value))
    combine = parameters.get("combine")
    if node.value.dtype.kind in "bi" or name in NEVER_ROUND or combine in ("minimum", "maximum", "last"):
        return None
    if name == "cast":
        return size if node.operands[0].value.dtype.kind in "fc" and node.value.real.dtype == "f4" else None
    if name in TRANSFORMS:
        return size + 3 * typical(size)
    sizes = [abs(wide(x.value)) if x.value.dtype.kind in "fc" else x.value for x in node.operands]
    if name in ("add", "subtract"):
        return sizes[0] + sizes[1]
    if name in ("convolve", "correlate"):
        return np.full(size.shape, 2 * largest(evaluate(name, sizes, parameters)))
    if name == "scatter":  # Its terms are added one after another.
        counts = evaluate(name, [np.ones(sizes[0].shape), sizes[1], np.ones(())], parameters)
        return evaluate(name, sizes, parameters) * counts
    if name == "matmul" or combine == "sum":
        return 2 * evaluate(name, sizes, parameters)
    if combine == "product":
        terms = evaluate(name, [np.ones(sizes[0].shape), *sizes[1:]], parameters | {"combine": "sum"})
        require(largest(terms) * np.log(max(largest(sizes[0]), 1)) < 40)  # No order of the factors overflows.
        return size * (1 + terms)
    return size + (name == "log" and node.value.dtype.kind == "c")


class Conditioning:
    def __init__(self, random):
        self.random = random
        self.twins = {}
        self.tolerances = {}
        self.roundings = {}  # The coarsest that a node has been through.

    def noise(self, like):
        parts = self.random.uniform(1, 2, (2, *like.shape)) * self.random.choice([-1, 1], (2, *like.shape))
        return parts[0] + 1j * parts[1] if like.dtype.kind == "c" else parts[0]

    def admit(self, node):
        """Gives the node, or raises IllConditionedError."""
        is_inexact = node.value.dtype.kind in "fc"
        require(not is_inexact or largest(node.value) < 1e9)
        size = rounded_size(node)
        inherited = max((self.roundings[operand] for operand in node.operands), default=0)
        own = 0 if size is None else float(np.finfo(node.value.dtype).eps)
        twins = [wide(node.value)] * 2
        if inherited and is_inexact:
            columns = zip(*(self.twins[operand] for operand in node.operands), strict=True)
            twins = [wide(evaluate(node.operation, arrays, node.parameters)) for arrays in columns]
        if own:
            twins = [np.asarray(twin + own * size * self.noise(twin)) for twin in twins]
        tolerance = SAFETY * max(distance(node.value, twin) for twin in twins) if own or inherited else 0
        rounding = max(own, inherited) if tolerance else 0
        if rounding:
            tolerance += 2 * rounding * largest(node.value)
            require(tolerance < MOST_UNITS * rounding * typical(node.value) and typical(node.value) > 1e-9)
        self.require_margins(node, tolerance)
        self.twins[node], self.tolerances[node], self.roundings[node] = twins, tolerance, rounding
        return node

    def require_margins(self, node, tolerance):
        """No error that is allowed in the operands carries them over a jump."""
        name, combine = node.operation, node.parameters.get("combine")
        margins = [self.tolerances[operand] for operand in node.operands]
        if name in HAVE_CUTS:  # Even exact zeros may differ in their signs.
            margins = [max(margin, 1e-30) for margin in margins]
        if not any(margins):
            return
        arrays = [wide(operand.value) for operand in node.operands]
        require(name not in ("equal", "not_equal") and (name, node.value.dtype.kind) != ("cast", "b"))
        if combine in ("argmin", "argmax"):
            x = arrays[0] if combine == "argmax" else -arrays[0]
            rivals = x >= x.max(tuple(node.parameters["axes"]), keepdims=True) - 2 * margins[0]
            require(rivals.sum() == node.value.size)
        if name in JUMP | HAVE_CUTS:
            steps = [
                margin * (1j if x.dtype.kind == "c" else 1) for x, margin in zip(arrays, margins, strict=True)
            ]
            for signs in itertools.product((-1, 1), repeat=len(arrays)):
                moved = [
                    np.asarray(x + sign * step) for x, sign, step in zip(arrays, signs, steps, strict=True)
                ]
                require(distance(node.value, evaluate(name, moved, node.parameters)) <= 16 * tolerance)
