"""Products of small integers, in each floating-point type, equal those that NumPy makes without a BLAS."""

import numpy as np

random = np.random.default_rng(1)


def check(left, right, dtype):
    expected = np.einsum("ik,kj->ij", left, right, optimize=False)
    assert expected.dtype == dtype
    np.testing.assert_array_equal(left @ right, expected)


def integers(rows, columns, dtype):
    real, imaginary = random.integers(-9, 10, (2, rows, columns))
    return (real + 1j * imaginary if np.issubdtype(dtype, np.complexfloating) else real).astype(dtype)


for dtype in (np.float32, np.float64, np.complex64, np.complex128):
    for m, n, k in ((3, 4, 5), (65, 33, 129), (300, 200, 260)):
        a, b = integers(m, k, dtype), integers(k, n, dtype)
        for order in "CF":
            check(a, np.asarray(b, order=order), dtype)
        check(a[1:, 1:], b[1:, 1:], dtype)
        # NumPy gives a matrix times its own transpose to syrk.
        check(a, a.T, dtype)
        check(a.T, a, dtype)
