"""What SciPy and NumPy give for real and short-time transforms and convolutions, in double precision."""

import unittest

import numpy as np
from program import widened

try:
    import scipy.fft
    import scipy.signal
except ImportError:
    scipy = None

needs_scipy = unittest.skipUnless(scipy, "SciPy is not installed")

# In the order of their values in tilefly.h.
MODES = ("full", "same", "valid", "circular")
SPECTRA = ("complex", "magnitude", "power")


def scipy_transform(x, kind, axis, norm, inverse, orthogonalize=None):
    name, number = kind[:3], int(kind[3])
    transform = getattr(scipy.fft, "i" * inverse + name)
    is_weighted = norm == "ortho" if orthogonalize is None else orthogonalize
    if not is_weighted or kind not in ("dst2", "dst3"):
        return transform(x, number, axis=axis, norm=norm, orthogonalize=orthogonalize)
    # Older SciPy weights the wrong end of these two. Its manual, and orthogonality, name the last.
    weights = np.ones(x.shape)
    np.moveaxis(weights, axis, 0)[-1] = np.sqrt(2)
    if (kind == "dst2") != inverse:
        return transform(x, number, axis=axis, norm=norm, orthogonalize=False) / weights
    return transform(x * weights, number, axis=axis, norm=norm, orthogonalize=False)


def convolve_one(signal, taps, mode, correlates):
    if mode != "circular":
        return (scipy.signal.correlate if correlates else scipy.signal.convolve)(signal, taps, mode)
    ends = [(0, length - 1) if correlates else (length - 1, 0) for length in taps.shape]
    return convolve_one(np.pad(signal, ends, "wrap"), taps, "valid", correlates)


def convolved(signal, taps, mode, axes=None, correlates=False):
    """SciPy's result for each member of the batch. The two arrays have one rank."""
    axes = range(signal.ndim) if axes is None else axes
    last = range(-len(axes), 0)
    core = "({}),({})->({})".format(*(",".join(f"{name}{axis}" for axis in axes) for name in "nmk"))
    batched = np.vectorize(lambda x, h: convolve_one(x, h, mode, correlates), signature=core)
    result = batched(np.moveaxis(widened(signal), axes, last), np.moveaxis(widened(taps), axes, last))
    return np.moveaxis(result, last, axes)


def short_time(signal, window, hop, length=None, padding=0, spectrum="complex", ends="constant"):
    padded = np.pad(widened(signal), [(0, 0)] * (signal.ndim - 1) + [(padding, padding)], ends)
    frames = np.lib.stride_tricks.sliding_window_view(padded, len(window), axis=-1)[..., ::hop, :]
    spectra = (np.fft.fft if signal.dtype.kind == "c" else np.fft.rfft)(frames * window, length)
    return spectra if spectrum == "complex" else abs(spectra) ** SPECTRA.index(spectrum)


def window_named(name, length):
    return scipy.signal.get_window(name, length)
