"""Runs graphs through the C interface, on arrays in random layouts between guard bands."""

import contextlib
import ctypes

import numpy as np
from c_interface import CONSTANTS, DTYPES, load_library, options_with, view_of
from meaning import OPERATIONS, in_order

GUARD_BYTES = 256  # Which is also a workspace's alignment.
UNWRITTEN = 0xFF  # As a real value it is NaN, and Tilefly never writes it as BOOL.


class Launch(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        ("stream", ctypes.c_void_p),
        ("workspace", ctypes.c_void_p),
        ("workspace_bytes", ctypes.c_size_t),
    )


class NoMemoryError(RuntimeError):
    pass


def call(name, *arguments):
    library = load_library()
    by_reference = (
        ctypes.byref(given) if isinstance(given, ctypes.Structure) else given for given in arguments
    )
    if status := getattr(library, "tilefly_" + name)(*by_reference):
        raise (NoMemoryError if status == CONSTANTS["NO_MEMORY"] else RuntimeError)(
            library.tilefly_last_error().decode()
        )


def c_array(kind, values):
    values = list(values)
    return (kind * len(values))(*values)


class Layout:
    """Half are dense. The others have their axes in any order, spaced, padded or reversed."""

    def __init__(self, like, random=None, repeats=False):
        self.dtype, self.shape = like.dtype, like.shape
        is_odd = random is not None and random.random() < 0.5
        self.strides = [0] * like.ndim
        self.start = GUARD_BYTES
        if random is not None and random.random() < 0.3:
            self.start += like.real.itemsize * int(random.integers(1, 4))
        self.bytes = self.start + GUARD_BYTES
        extent = like.itemsize
        for axis in random.permutation(like.ndim) if is_odd else reversed(range(like.ndim)):
            if repeats and like.size > 0 and like.strides[axis] == 0:
                continue
            step, padding = (
                (int(random.choice([1, 1, 1, -1, 2, -2])), int(random.integers(2))) if is_odd else (1, 0)
            )
            self.strides[axis] = step * extent
            self.start += max(-step, 0) * extent * max(like.shape[axis] - 1, 0)
            extent *= abs(step) * max(like.shape[axis], 1) + padding
        self.bytes += extent + -(self.bytes + extent) % 4

    def within(self, room):
        return np.ndarray(self.shape, self.dtype, room, self.start, self.strides)


def unwritten_room(size):
    room = np.full(size + GUARD_BYTES, UNWRITTEN, np.uint8)
    return room[-room.ctypes.data % GUARD_BYTES :][:size]


class Buffer:
    """An array in its room, and that room's copy on the device if it is wanted there."""

    def __init__(self, layout, on_device, resources, values=None):
        self.layout = layout
        self.room = unwritten_room(layout.bytes)
        self.array = layout.within(self.room)
        if values is not None:
            self.array[...] = values
            if values.dtype == bool:
                self.array.view(np.uint8)[...] = values * (np.arange(values.size) % 255 + 1).reshape(
                    values.shape
                )
        self.base = self.room.ctypes.data
        if on_device:
            memory = ctypes.c_void_p()
            call(
                "malloc",
                ctypes.byref(memory),
                ctypes.c_size_t(layout.bytes),
                CONSTANTS["MEMORY_DEVICE"],
                None,
            )
            resources.callback(load_library().tilefly_free, memory)
            self.base = memory.value
            call("copy", *self.both_rooms(), None)
        self.address = self.base + layout.start
        self.before = self.room.copy()

    def both_rooms(self):
        host, device = (view_of(self.room.view("f4")) for _ in range(2))
        device.data = self.base
        return host, device

    def collect(self, name, may_change):
        """Gives the array, and checks that nothing else has changed."""
        if self.base != self.room.ctypes.data:
            call("copy", *reversed(self.both_rooms()), None)
        values = self.array.copy()
        if may_change:
            if values.dtype == bool and (self.array.view(np.uint8) > 1).any():
                raise AssertionError(f"{name} has a byte that is neither 0 nor 1")
            raw = f"V{values.itemsize}"
            self.array.view(raw)[...] = self.layout.within(self.before).view(raw)
        if not np.array_equal(self.room, self.before):
            raise AssertionError(f"a run wrote where it must not, in or beside {name}")
        return values


class Plan(contextlib.ExitStack):
    """`place` is "cpu", "device" or "staged". Equal seeds give equal layouts."""

    def __init__(self, results, place, seed=0, **options):
        super().__init__()
        self.place = place
        self.most_bytes = options.get("max_device_bytes", np.inf)
        self.inputs = []
        random = np.random.default_rng(seed)
        library = load_library()
        library.tilefly_plan_workspace_bytes.restype = ctypes.c_size_t
        library.tilefly_plan_describe.restype = ctypes.c_char_p
        graph, self.plan = ctypes.c_void_p(), ctypes.c_void_p()
        call("graph_create", ctypes.byref(graph))
        try:
            handles = {}
            for node in in_order(results):
                handles[node] = self.add(graph, node, [handles[operand] for operand in node.operands], random)
            self.outputs = [Layout(result.value, random) for result in results]
            views = [self.view_of(layout, place == "device") for layout in self.outputs]
            backend = CONSTANTS["BACKEND_CPU" if place == "cpu" else "BACKEND_GPU"]
            wanted = c_array(ctypes.c_int32, (handles[result] for result in results))
            call(
                "plan_graph",
                ctypes.byref(self.plan),
                graph,
                wanted,
                c_array(type(views[0]), views),
                len(views),
                0,
                options_with(backend=backend, **options),
            )
        finally:
            library.tilefly_graph_destroy(graph)
        self.callback(library.tilefly_plan_destroy, self.plan)

    @staticmethod
    def view_of(layout, on_device):
        view = view_of(layout.within(np.empty(layout.bytes, np.uint8)))
        view.data, view.memory = None, CONSTANTS["MEMORY_DEVICE" if on_device else "MEMORY_HOST"]
        return view

    def add(self, graph, node, operands, random):
        handle = ctypes.c_int32()
        start = (graph, ctypes.byref(handle))
        if node.operation == "constant":
            call("graph_constant", *start, DTYPES[node.value.dtype], ctypes.c_void_p(node.value.ctypes.data))
        elif node.operation in OPERATIONS:
            numbers = c_array(ctypes.c_int64, node.numbers())
            call(
                "graph_apply",
                *start,
                OPERATIONS[node.operation],
                c_array(ctypes.c_int32, operands),
                len(operands),
                numbers,
                len(numbers),
            )
        else:
            layout = Layout(node.value, random, repeats=True)
            on_device = self.place == "device" and node.operation == "input"
            self.inputs.append((layout, on_device, node.value))
            call("graph_input", *start, self.view_of(layout, on_device), None)
        return handle.value

    def run(self):
        with contextlib.ExitStack() as resources:
            inputs = [
                Buffer(layout, on_device, resources, values) for layout, on_device, values in self.inputs
            ]
            outputs = [Buffer(layout, self.place == "device", resources) for layout in self.outputs]
            size = load_library().tilefly_plan_workspace_bytes(self.plan)
            if size > self.most_bytes:
                raise AssertionError(f"the workspace has {size} bytes, but the limit is {self.most_bytes}")
            workspace = Buffer(Layout(np.empty(size, np.uint8)), self.place != "cpu", resources)
            pointers = (
                c_array(ctypes.c_void_p, (buffer.address for buffer in buffers))
                for buffers in (inputs, outputs)
            )
            call(
                "run",
                self.plan,
                *pointers,
                Launch(ctypes.sizeof(Launch), None, workspace.address if size else None, size),
            )
            workspace.collect("the workspace", may_change=True)
            for number, buffer in enumerate(inputs):
                buffer.collect(f"input {number}", may_change=False)
            return [
                buffer.collect(f"output {number}", may_change=True) for number, buffer in enumerate(outputs)
            ]

    def text(self):
        text = ctypes.c_char_p()
        call("print_graph", self.plan, CONSTANTS["PRINT_TEXT"], ctypes.byref(text))
        self.callback(load_library().tilefly_free, text)
        layouts = [("input", layout) for layout, _, _ in self.inputs] + [
            ("output", layout) for layout in self.outputs
        ]
        lines = [
            f"{role} {layout.shape}: byte strides {layout.strides} from {layout.start}"
            for role, layout in layouts
        ]
        return "\n".join(
            [*lines, text.value.decode(), load_library().tilefly_plan_describe(self.plan).decode()]
        )


def run(results, place, **options):
    with Plan(results, place, **options) as plan:
        return plan.run()
