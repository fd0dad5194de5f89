"""`tilefly fft` and `tilefly matmul` give NumPy's and SciPy's results."""

import itertools

import numpy as np
from program import ProgramTest, needs_gpu, random_array, widened
from signals import needs_scipy, scipy, scipy_transform

NORMS = ("backward", "ortho", "forward")
SINGLE = ("f2", "f4", "c8")
DOUBLE = ("?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f8", "c16", np.longdouble, np.clongdouble)


class Fft(ProgramTest):
    def fft(self, array, *flags, **options):
        return self.compute("fft", [array], *flags, **options)

    def test_every_dtype_in_either_byte_order(self):
        for dtype, order in itertools.product(SINGLE + DOUBLE, "<>"):
            x = random_array((3, 10), np.dtype(dtype).newbyteorder(order))
            with self.subTest(x.dtype.str):
                self.assert_close(self.fft(x), np.fft.fft(widened(x)), "c8" if dtype in SINGLE else "c16")

    def test_conversion_of_many_chunks(self):
        x = random_array((1100, 128), ">i2")
        self.assert_close(self.fft(x, "--real"), np.fft.rfft(x), "c16")

    def test_axes_in_either_order(self):
        for axes, order in itertools.product([(0,), (1,), (0, 2), (-1, -3), (2, 1, 0)], "CF"):
            x = np.asarray(random_array((4, 5, 6), "c16"), order=order)
            with self.subTest(axes=axes, order=order):
                self.assert_close(
                    self.fft(x, "--axes", ",".join(map(str, axes))), np.fft.fftn(x, axes=axes), "c16"
                )

    def test_norms(self):
        x = random_array((2, 15), "c8")
        for norm in NORMS:
            self.assert_close(self.fft(x, "--norm", norm), np.fft.fft(x, norm=norm), "c8")
            self.assert_close(self.fft(x, "--norm", norm, "--inverse"), np.fft.ifft(x, norm=norm), "c8")
        self.assert_close(self.fft(x, "--norm", "none", "--inverse"), 15 * np.fft.ifft(x), "c8")

    def test_real_transforms_halve_the_last_axis_given(self):
        for shape, axes in itertools.product([(6, 7), (2, 2), (5, 1), (2, 3)], [(0, 1), (1, 0)]):
            flags = ("--real", "--axes", f"{axes[0]},{axes[1]}")
            lengths = [shape[axis] for axis in axes]
            x = random_array(shape, "f8")
            half = np.fft.rfftn(x, axes=axes)
            not_hermitian = random_array(half.shape, "c16")
            with self.subTest(shape=shape, axes=axes):
                self.assert_close(self.fft(x, *flags), half, "c16")
                back = self.fft(not_hermitian, *flags, "--inverse", "--length", lengths[-1])
                self.assert_close(back, np.fft.irfftn(not_hermitian, lengths, axes), "f8")

    def test_inverse_real_length_is_even_by_default(self):
        x = random_array(5, "f4")
        self.assert_close(self.fft(x, "--real", "--inverse"), np.fft.irfft(x), "f4")

    def test_centered(self):
        x = random_array((5, 6), "f8")
        moved = np.fft.ifftshift(x)
        self.assert_close(
            self.fft(x, "--axes", "0,1", "--centered"), np.fft.fftshift(np.fft.fft2(moved)), "c16"
        )
        half = np.fft.fftshift(np.fft.rfft2(moved), axes=0)
        self.assert_close(self.fft(x, "--axes", "0,1", "--centered", "--real"), half, "c16")

    def test_scalars_empty_arrays_and_many_axes(self):
        self.assert_close(self.fft(np.float32(2.5)), np.complex64(2.5), "c8")
        self.assert_close(self.fft(np.zeros((0, 4))), np.zeros((0, 4)), "c16")
        self.assert_close(self.fft(np.zeros((0, 4)), "--real"), np.zeros((0, 3)), "c16")
        x = random_array((2,) * 12, "c16")
        self.assert_close(self.fft(x, "--axes", "3,9"), np.fft.fftn(x, axes=(3, 9)), "c16")

    def test_hartley_and_half_complex(self):
        x = random_array(6, "f8")
        spectrum = np.fft.fft(x)
        packed = np.concatenate([spectrum.real[:4], spectrum.imag[2:0:-1]])
        self.assert_close(self.fft(x, "--kind", "hartley"), spectrum.real - spectrum.imag, "f8")
        self.assert_close(self.fft(x, "--kind", "r2hc"), packed, "f8")
        self.assert_close(self.fft(packed, "--kind", "hc2r"), 6 * x, "f8")

    def test_wrong_requests(self):
        self.save("real.npy", np.ones((3, 4)))
        self.save("complex.npy", np.ones((3, 1), complex))
        self.save("scalar.npy", 1.0)
        self.save("deep.npy", np.ones((2,) * 9))
        for message, name, *flags in [
            ("--axes has '2'; expected a whole number from -2 to 1", "real.npy", "--axes", "2"),
            ("expected each axis once", "real.npy", "--axes", "1,-1"),
            ("complex.npy is complex", "complex.npy", "--real"),
            ("--length must be 6 or 7", "real.npy", "--real", "--inverse", "--length", "9"),
            ("--length must be 1", "complex.npy", "--real", "--inverse"),
            ("needs --real and --inverse", "real.npy", "--length", "4"),
            ("--kind has 'dct5'", "real.npy", "--kind", "dct5"),
            ("2 kinds for 1 axes", "real.npy", "--kind", "dct1,dct2"),
            ("leave out --real", "real.npy", "--kind", "dct2", "--real"),
            ("no axis to transform", "scalar.npy", "--axes", "0"),
            ("the limit is 8", "deep.npy", "--axes", "0,1,2,3,4,5,6,7,8"),
            ("GPU", "real.npy", "--backend", "gpu"),
        ]:
            with self.subTest(flags):
                self.refuse(message, "fft", name, "out.npy", *flags)

    @needs_gpu
    def test_on_the_gpu(self):
        x = random_array((5, 64), "c8")
        self.assert_close(self.fft(x, "--backend", "gpu", gpu=True), np.fft.fft(x), "c8")


@needs_scipy
class CosineAndSine(ProgramTest):
    def test_every_type_and_norm(self):
        x = random_array((6, 7), "f8")
        kinds = [name + number for name in ("dct", "dst") for number in "1234"]
        for kind, norm, inverse in itertools.product(kinds, NORMS, (False, True)):
            wanted = scipy_transform(scipy_transform(x, kind, 0, norm, inverse), kind, 1, norm, inverse)
            flags = ["--axes", "0,1", "--kind", kind, "--norm", norm] + ["--inverse"] * inverse
            with self.subTest(flags):
                self.assert_close(self.compute("fft", [x], *flags), wanted, "f8")

    def test_a_kind_for_each_axis_of_complex_data(self):
        x = np.asfortranarray(random_array((4, 3, 5), "c8"))
        wanted = scipy.fft.dct(scipy.fft.dst(widened(x), 1, axis=2), 2, axis=0)
        self.assert_close(self.compute("fft", [x], "--axes", "2,0", "--kind", "dst1,dct2"), wanted, "c8")


class Matmul(ProgramTest):
    def test_shapes_in_either_order(self):
        shapes = [
            ((3, 4), (4, 5)),
            ((4,), (4,)),
            ((4,), (2, 4, 5)),
            ((2, 3, 4), (4,)),
            ((2, 1, 3, 4), (5, 4, 2)),
            ((3, 0), (0, 2)),
            ((0, 4), (4, 2)),
            ((0, 3, 4), (1, 4, 2)),
        ]
        for (left, right), order in itertools.product(shapes, "CF"):
            a, b = np.asarray(random_array(left, "f8"), order=order), random_array(right, "f8")
            with self.subTest(a=left, b=right, order=order):
                self.assert_close(self.compute("matmul", [a, b]), a @ b, "f8")

    def test_many_axes(self):
        a, b = random_array((2,) * 11, "f8"), random_array((2, 3), "f8")
        self.assert_close(self.compute("matmul", [a, b]), a @ b, "f8")

    def test_mixed_dtypes(self):
        for left, right in itertools.combinations_with_replacement(
            ("?", "i2", ">u4", "f2", "f4", "f8", "c8"), 2
        ):
            a, b = random_array((3, 4), left), random_array((4, 2), right)
            promoted = np.result_type(a.dtype, b.dtype)
            dtype = np.promote_types(promoted, "f4") if promoted.kind in "fc" else "f8"
            with self.subTest(a=left, b=right):
                self.assert_close(self.compute("matmul", [a, b]), widened(a) @ widened(b), dtype)

    def test_shapes_that_do_not_match(self):
        for left, right, message in [
            ((3, 4), (5, 2), "a.npy has the shape (3, 4) and b.npy has (5, 2); the first's columns"),
            ((2, 3, 4), (3, 4, 2), "batch axes must be equal, or 1"),
            ((), (3,), "must be a vector"),
            ((2**31, 0), (0, 2**31), "too large"),
        ]:
            names = self.save("a.npy", np.ones(left)), self.save("b.npy", np.ones(right))
            self.refuse(message, "matmul", *names, "c.npy")

    @needs_gpu
    def test_on_the_gpu(self):
        a, b = random_array((9, 20), "f4"), random_array((20, 7), "f4")
        got = self.compute("matmul", [a, b], gpu=True, variables={"TILEFLY_BACKEND": "gpu"})
        self.assert_close(got, widened(a) @ b, "f4")
