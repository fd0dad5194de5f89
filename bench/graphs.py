"""As much of tilefly/graph.h as the benchmark of expressions needs, over ctypes and CuPy's arrays."""

import ctypes
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy

HEADERS = Path(__file__).parents[1] / "include" / "tilefly"
CONSTANTS = {
    name: int(value)
    for header in ("tilefly.h", "graph.h")
    for name, value in re.findall(r"TILEFLY_(\w+) = (\d+)", (HEADERS / header).read_text())
}
DTYPES = {
    numpy.dtype(numpy_name): CONSTANTS[name]
    for numpy_name, name in {
        "float32": "F32",
        "float64": "F64",
        "complex64": "C64",
        "complex128": "C128",
        "int32": "I32",
        "int64": "I64",
        "bool": "BOOL",
    }.items()
}
Lengths = ctypes.c_int64 * 8


class View(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("dtype", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("memory", ctypes.c_int32),
        ("flags", ctypes.c_uint32),
        ("shape", Lengths),
        ("stride", Lengths),
    )


def view_of(array: Any) -> View:
    strides = Lengths(*(stride // array.itemsize for stride in array.strides))
    return View(array.data.ptr, DTYPES[array.dtype], array.ndim, 0, 0, Lengths(*array.shape), strides)


class Graph:
    def __init__(self, library: ctypes.CDLL) -> None:
        self.library = library
        self.handle = ctypes.c_void_p()
        self.inputs: list[Any] = []
        library.tilefly_last_error.restype = library.tilefly_plan_describe.restype = ctypes.c_char_p
        self.check(library.tilefly_graph_create(ctypes.byref(self.handle)))

    def check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self.library.tilefly_last_error().decode())

    def node(self, call: Any, *arguments: Any) -> "Node":
        number = ctypes.c_int32()
        self.check(call(self.handle, ctypes.byref(number), *arguments))
        return Node(self, number.value)

    def input(self, array: Any) -> "Node":
        self.inputs.append(array)
        return self.node(self.library.tilefly_graph_input, ctypes.byref(view_of(array)), None)

    def constant(self, value: Any) -> "Node":
        return self.node(self.library.tilefly_graph_constant, DTYPES[value.dtype], value.tobytes())

    def apply(self, name: str, operands: list["Node"], *parameters: int) -> "Node":
        return self.node(
            self.library.tilefly_graph_apply,
            CONSTANTS["OP_" + name],
            (ctypes.c_int32 * len(operands))(*(operand.number for operand in operands)),
            len(operands),
            (ctypes.c_int64 * len(parameters))(*parameters),
            len(parameters),
        )

    def plan(self, result: "Node", output: Any) -> tuple[Callable[[], None], str]:
        """A function that runs it, and its steps."""
        plan = ctypes.c_void_p()
        results = ctypes.byref(ctypes.c_int32(result.number))
        view = ctypes.byref(view_of(output))
        self.check(
            self.library.tilefly_plan_graph(ctypes.byref(plan), self.handle, results, view, 1, 0, None)
        )
        inputs = (ctypes.c_void_p * len(self.inputs))(*(array.data.ptr for array in self.inputs))
        outputs = (ctypes.c_void_p * 1)(output.data.ptr)
        steps = self.library.tilefly_plan_describe(plan).decode()
        return lambda: self.check(self.library.tilefly_run(plan, inputs, outputs, None)), steps


class Node:
    def __init__(self, graph: Graph, number: int) -> None:
        self.graph = graph
        self.number = number
        view = View()
        graph.check(graph.library.tilefly_graph_shape(graph.handle, number, ctypes.byref(view)))
        self.dtype = next(dtype for dtype, code in DTYPES.items() if code == view.dtype)
        self.shape = tuple(view.shape[: view.rank])

    def then(self, name: str, *parameters: int) -> "Node":
        return self.graph.apply(name, [self], *parameters)

    def meet(self, name: str, other: "Node | float") -> "Node":
        if not isinstance(other, Node):
            other = self.graph.constant(self.dtype.type(other).real)
        return self.graph.apply(name, [self, other])

    def __add__(self, other: "Node | float") -> "Node":
        return self.meet("ADD", other)

    def __sub__(self, other: "Node | float") -> "Node":
        return self.meet("SUBTRACT", other)

    def __mul__(self, other: "Node | float") -> "Node":
        return self.meet("MULTIPLY", other)

    def __truediv__(self, other: "Node | float") -> "Node":
        return self.meet("DIVIDE", other)
