"""The shared library, through ctypes."""

import ctypes
import functools
import re
import unittest
from pathlib import Path

import numpy as np
from program import BUILD, relative_error

LIBRARY = BUILD / ".libs" / "libtilefly.so.1"
HEADERS = Path(__file__).parents[2] / "include" / "tilefly"

# The enumerators, without their TILEFLY_.
CONSTANTS = {
    name: int(value)
    for header in HEADERS.glob("*.h")
    for name, value in re.findall(r"TILEFLY_(\w+) =\s+(\d+)", header.read_text())
}
DTYPES = {
    np.dtype(dtype): CONSTANTS[name]
    for dtype, name in zip(
        ("?", "i4", "i8", "f4", "f8", "c8", "c16"),
        ("BOOL", "I32", "I64", "F32", "F64", "C64", "C128"),
        strict=True,
    )
}
# NumPy has no bfloat16, and no narrow complex types.
NARROW = {"F16": np.dtype("f2"), "BF16": np.dtype("u2"), "I8": np.dtype("i1"), "I16": np.dtype("i2")}
NARROW |= {"C" + name: np.dtype([("re", part), ("im", part)]) for name, part in NARROW.items()}
ALL_DTYPES = DTYPES | {dtype: CONSTANTS[name] for name, dtype in NARROW.items()}

needs_library = unittest.skipUnless(LIBRARY.exists(), "the library is not shared")


class View(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        *((name, ctypes.c_int32) for name in ("dtype", "rank", "memory", "flags")),
        *((name, ctypes.c_int64 * 8) for name in ("shape", "stride")),
    )


class Options(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        *(
            (name, ctypes.c_int32)
            for name in ("backend", "effort", "accuracy", "threads", "device", "reserved")
        ),
        ("max_device_bytes", ctypes.c_size_t),
    )


def view_of(array, flags=0):
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return View(array.ctypes.data, ALL_DTYPES[array.dtype], array.ndim, 0, flags, array.shape, strides)


def options_with(**fields):
    return Options(ctypes.sizeof(Options), **fields)


@functools.cache
def load_library():
    library = ctypes.CDLL(str(LIBRARY))
    library.tilefly_last_error.restype = ctypes.c_char_p
    return library


def as_argument(value):
    value = view_of(value) if isinstance(value, np.ndarray) else value
    return ctypes.byref(value) if isinstance(value, View) else value


@needs_library
class LibraryTest(unittest.TestCase):
    backend = CONSTANTS["BACKEND_CPU"]

    def setUp(self):
        self.library = load_library()
        self.random = np.random.default_rng(6)

    def call(self, name, *arguments):
        """Returns the message of a failure, or None."""
        options = options_with(backend=self.backend)
        status = getattr(self.library, "tilefly_" + name)(*map(as_argument, arguments), ctypes.byref(options))
        return self.library.tilefly_last_error().decode() if status else None

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def blank(self, shape, dtype):
        """In C or Fortran order, with axes spaced or reversed, and NaN in and between the elements."""
        steps = [self.pick(1, 1, 1, -1, 2, -3) for _ in shape]
        room = np.empty(np.abs(steps) * shape, dtype, self.pick("C", "F"))
        room.ravel("K").view("u1")[:] = 0xFF
        return room[tuple(slice(None, None, step) for step in steps)]

    def noise(self, shape, dtype):
        array = self.blank(shape, dtype)
        array.real = self.random.uniform(-1, 1, shape)
        if array.dtype.kind == "c":
            array.imag = self.random.uniform(-1, 1, shape)
        return array

    def assert_close(self, got, wanted):
        self.assertLess(relative_error(got, wanted), 16 * np.finfo(got.dtype).eps)
