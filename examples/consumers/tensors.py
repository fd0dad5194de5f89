"""Transforms NumPy's, CuPy's and PyTorch's tensors where they lie, through __dlpack__.

Usage: tensors.py ./dlpack_fft.so [numpy] [cupy] [torch] [torch-cuda]
"""

import ctypes
import importlib
import sys
from typing import Any

import numpy as np

CUDA_DEVICE_TYPES = (2, 13)  # kDLCUDA and kDLCUDAManaged
LEGACY_DEFAULT_STREAM = 1

capsule_pointer = ctypes.pythonapi.PyCapsule_GetPointer
capsule_pointer.argtypes = [ctypes.py_object, ctypes.c_char_p]
capsule_pointer.restype = ctypes.c_void_p


def export(tensor: Any) -> object:
    """A capsule that keeps the tensor alive. The stream that Tilefly will use waits for its producer."""
    on_gpu = tensor.__dlpack_device__()[0] in CUDA_DEVICE_TYPES
    return tensor.__dlpack__(stream=LEGACY_DEFAULT_STREAM) if on_gpu else tensor.__dlpack__()


def fft(library: ctypes.CDLL, source: Any, target: Any) -> None:
    capsules = [export(source), export(target)]
    # A capsule holds a DLManagedTensor, which starts with its DLTensor.
    tensors = [ctypes.c_void_p(capsule_pointer(capsule, b"dltensor")) for capsule in capsules]
    why = ctypes.create_string_buffer(512)
    if library.dlpack_fft(*tensors, why, ctypes.c_size_t(len(why))) != 0:
        raise ValueError(why.value.decode())


def tensor_of(kind: str, values: Any) -> Any:
    module = importlib.import_module(kind.removesuffix("-cuda"))
    return module.asarray(values, device="cuda") if kind.endswith("-cuda") else module.asarray(values)


def error_with(library: ctypes.CDLL, kind: str) -> float:
    """The relative error of a transform whose input is a strided, transposed part of a tensor."""
    values = np.random.default_rng(1).standard_normal((2001, 8), dtype=np.float32)
    spectra = tensor_of(kind, np.zeros((6, 501), dtype=np.complex64))
    fft(library, tensor_of(kind, values)[1::2, 2:].T, spectra)
    expected = np.fft.rfft(values[1::2, 2:].T.astype(np.float64))
    return float(np.linalg.norm(np.array(spectra.tolist()) - expected) / np.linalg.norm(expected))


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    library = ctypes.CDLL(sys.argv[1])
    for kind in sys.argv[2:] or ["numpy"]:
        error = error_with(library, kind)
        print(f"With {kind} the relative error is {error:.1e}.")
        if not error < 1e-6:
            sys.exit(1)


if __name__ == "__main__":
    main()
