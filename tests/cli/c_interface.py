"""The shared library, through ctypes."""

import ctypes
import functools
import re
import unittest
from pathlib import Path

import numpy as np
from program import BUILD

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


def view_of(array):
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return View(array.ctypes.data, DTYPES[array.dtype], array.ndim, 0, 0, array.shape, strides)


def options_with(**fields):
    return Options(ctypes.sizeof(Options), **fields)


@functools.cache
def load_library():
    library = ctypes.CDLL(str(LIBRARY))
    library.tilefly_last_error.restype = ctypes.c_char_p
    return library
