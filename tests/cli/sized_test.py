"""Padded, cropped and narrow transforms, orthogonalize and reflected ends, against NumPy and SciPy."""

import ctypes
import itertools

import numpy as np
from c_interface import CONSTANTS, NARROW, LibraryTest, View, view_of
from program import GPU, needs_gpu, widened
from signals import SPECTRA, needs_scipy, scipy, scipy_transform, short_time

NORMS = ("backward", "ortho", "forward")
KINDS = ("dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4")
CENTERED, AROUND_ZERO = CONSTANTS["CENTERED"], CONSTANTS["AROUND_ZERO"]


def c_list(c_type, values):
    return (c_type * len(values))(*values)


def box_of(shape, axes, flags, halved):
    """Where the places of an array lie in one of full length, as an index for that."""

    def along(axis, places):
        if flags == 0 or axis == halved or axis not in axes:
            return np.arange(places)
        signed = np.rint(np.fft.fftfreq(places) * places).astype(int)
        return np.fft.fftshift(signed) if flags == CENTERED else signed

    return np.ix_(*itertools.starmap(along, enumerate(shape)))


def value_of(array):
    """A narrow array's values, in double precision."""
    if array.dtype.names:
        return value_of(array["re"]) + 1j * value_of(array["im"])
    return widened((array.astype("u4") << 16).view("f4") if array.dtype == NARROW["BF16"] else array)


@needs_scipy
class OnTheCpu(LibraryTest):
    rounds = 120

    def compute(self, name, source, result, *arguments, flags=(0, 0), between=()):
        """By the one-call form or by a plan."""
        ends = view_of(source, flags[0]), view_of(result, flags[1])
        self.compute_on(name, ends, (ends[0], *between, ends[1], *arguments))

    def compute_on(self, name, ends, arguments):
        if self.pick(True, False):
            self.assertIsNone(self.call(name, *arguments))
            return
        plan = ctypes.c_void_p()
        self.assertIsNone(self.call("plan_" + name, ctypes.byref(plan), *arguments))
        pointers = (c_list(ctypes.c_void_p, [end.data]) for end in ends)
        status = self.library.tilefly_run(plan, *pointers, None)
        self.library.tilefly_plan_destroy(plan)
        self.assertEqual(status, 0, self.library.tilefly_last_error())

    def draw_lengths(self):
        """The transformed axes, a length or 0 for every axis, and the full shape."""
        rank = self.pick(1, 2, 3, 4)
        full = self.random.integers(1, (200, 24, 10, 6)[rank - 1], rank).tolist()
        axes = sorted(self.random.permutation(rank)[: self.random.integers(1, rank + 1)].tolist())
        return axes, [length * (axis in axes) for axis, length in enumerate(full)], full

    def resized(self, shape, axes, most=1):
        draw = self.random.integers
        return [
            self.pick(length, draw(1, most * length + 1)) if axis in axes else length
            for axis, length in enumerate(shape)
        ]

    def test_fourier_transforms_pad_and_crop(self):
        for index in range(self.rounds):
            axes, lengths, full = self.draw_lengths()
            real_side = (None, 0, 1)[index % 3]
            inverse, norm = self.pick(True, False), self.pick(*NORMS)
            real, both = self.pick(("f4", "c8"), ("f8", "c16"))
            shapes, halved = [list(full), list(full)], [None, None]
            if real_side is not None:
                halved[1 - real_side] = axes[-1]
                shapes[1 - real_side][axes[-1]] = full[axes[-1]] // 2 + 1
            flags = self.pick(0, CENTERED, AROUND_ZERO), self.pick(0, CENTERED, AROUND_ZERO)
            x = self.noise(
                self.resized(shapes[0], axes, 1 if flags[0] else 2), real if real_side == 0 else both
            )
            out = self.blank(self.resized(shapes[1], axes), real if real_side == 1 else both)

            # Without a flag, SciPy pads or crops the input itself.
            padded = widened(x)
            if flags[0]:
                padded = np.zeros(shapes[0], padded.dtype)
                padded[box_of(x.shape, axes, flags[0], halved[0])] = x
            names = {None: ("fftn", "ifftn"), 0: ("rfftn", "ihfftn"), 1: ("hfftn", "irfftn")}[real_side]
            whole = getattr(scipy.fft, names[inverse])(padded, [full[axis] for axis in axes], axes, norm)
            with self.subTest(
                index, name=names[inverse], shapes=(x.shape, out.shape), lengths=lengths, flags=flags
            ):
                name = "ifft_sized" if inverse else "fft_sized"
                self.compute(name, x, out, c_list(ctypes.c_int64, lengths), NORMS.index(norm), flags=flags)
                self.assert_part(out, whole, axes, flags[1], halved[1])

    def test_cosine_and_sine_transforms_pad_crop_and_orthogonalize(self):
        choices = itertools.cycle(itertools.product(KINDS, (True, False, None), NORMS))
        for index, (kind, orthogonalize, norm) in zip(range(self.rounds), choices, strict=False):
            axes, lengths, full = self.draw_lengths()
            if kind == "dct1":
                lengths = [length + 1 if length else 0 for length in lengths]
                full = np.maximum(full, lengths).tolist()
            inverse, dtype = self.pick(True, False), self.pick("f4", "f8")
            x, out = (
                self.noise(self.resized(full, axes, 2), dtype),
                self.blank(self.resized(full, axes), dtype),
            )
            whole = np.pad(widened(x), [(0, length) for length in full])[tuple(map(slice, full))]
            for axis in axes:
                whole = scipy_transform(whole, kind, axis, norm, inverse, orthogonalize)
            kinds = c_list(ctypes.c_int32, [CONSTANTS["KIND_" + kind.upper()] * (n > 0) for n in lengths])
            flag = {None: 0, True: CONSTANTS["ORTHOGONALIZE"], False: CONSTANTS["NO_ORTHOGONALIZE"]}[
                orthogonalize
            ]
            with self.subTest(index, kind=kind, shapes=(x.shape, out.shape), lengths=lengths, flag=flag):
                name = "ir2r_sized" if inverse else "r2r_sized"
                self.compute(name, x, out, kinds, c_list(ctypes.c_int64, lengths), NORMS.index(norm) | flag)
                self.assert_part(out, whole, axes)

    def assert_part(self, got, whole, axes, flags=0, halved=None):
        """The error is relative to the whole result, since a few values may be small by chance."""
        error = got - whole[box_of(got.shape, axes, flags, halved)]
        self.assertLess(abs(error).max(), 32 * np.finfo(got.dtype).eps * abs(whole).max())

    def narrow_noise(self, shape, name):
        array = self.blank(shape, NARROW[name])
        for part in [array[field] for field in array.dtype.names] if array.dtype.names else [array]:
            values = self.random.uniform(-1, 1, shape)
            if part.dtype.kind == "i":
                # With both ends of the range.
                limits = np.iinfo(part.dtype)
                values = np.clip(1.2 * limits.max * values, limits.min, limits.max)
            part[...] = values.astype("f4").view("u4") >> 16 if part.dtype.kind == "u" else values
        return array

    def test_narrow_arrays_are_read_exactly_and_rounded_once(self):
        pairs = [(source, result) for result in ("F16", "BF16", None) for source in (*NARROW, "F32", "C64")]
        for index in self.random.permutation(len(pairs) * 3)[: self.rounds].tolist():
            source, result = pairs[index % len(pairs)]
            shape = (3, self.pick(1, 2, 7, 64, 101, 360))
            length = shape[1] + self.pick(0, 0, 5)
            x = (
                self.narrow_noise(shape, source)
                if source in NARROW
                else self.noise(shape, "f4" if source == "F32" else "c8")
            )
            # This norm keeps the results of integers within the range of F16.
            transform = self.pick(np.fft.fft, np.fft.hfft) if source[0] == "C" else np.fft.rfft
            wanted = transform(value_of(x), length, norm="forward")
            is_complex = wanted.dtype.kind == "c"
            dtype = NARROW["C" * is_complex + result] if result else "c8" if is_complex else "f4"
            out = self.blank(wanted.shape, dtype)
            with self.subTest(index, source=source, result=result, shape=shape, length=length):
                if length == shape[1] and transform is not np.fft.hfft:
                    self.compute("fft", x, out, 0b10, NORMS.index("forward"))
                else:
                    self.compute(
                        "fft_sized", x, out, c_list(ctypes.c_int64, [0, length]), NORMS.index("forward")
                    )
                # Half a step of the storage, and the error of single precision.
                half_step = {"F16": 2**-11, "BF16": 2**-8, None: 0}[result]
                for part in (np.real, np.imag):
                    bound = half_step * np.maximum(abs(part(wanted)), 2**-14) + 1e-6 * abs(wanted).max()
                    np.testing.assert_array_less(abs(part(value_of(out) - wanted)), bound)

    def test_stft_reflects_the_ends(self):
        for index in range(self.rounds):
            frame, hop = self.random.integers(1, 70, 2).tolist()
            # A signal may be so short that it is mirrored many times.
            samples = self.pick(1, 2, 5, frame, frame + 200, frame + 333)
            padding = self.pick(frame // 2, frame // 2, 2 * frame) + (samples < frame)
            sizes = hop, frame + self.pick(0, 9), padding
            signal = self.noise((*self.pick((), (3,)), samples), self.pick("f4", "f8", "c8", "c16"))
            window, spectrum = self.noise((frame,), "f8"), SPECTRA[index % len(SPECTRA)]
            wanted = short_time(signal, window, *sizes, spectrum, "reflect")
            out = self.blank(
                wanted.shape, np.result_type(signal, "c8") if spectrum == "complex" else signal.real.dtype
            )
            with self.subTest(index, signal=signal.shape, frame=frame, sizes=sizes, spectrum=spectrum):
                arguments = *map(ctypes.c_int64, sizes), SPECTRA.index(spectrum)
                self.compute(
                    "stft", signal, out, *arguments, flags=(CONSTANTS["REFLECT"], 0), between=(window,)
                )
                self.assert_close(out, wanted)


@needs_gpu
class StagedThroughTheGpu(OnTheCpu):
    backend = CONSTANTS["BACKEND_GPU"]
    # The stand-in takes seconds to compile each kernel.
    rounds = 12 if GPU == "real" else 1


class OnTheDevice(StagedThroughTheGpu):
    def on_device(self, array, flags):
        """A row-major copy, which is aligned only as its real parts are."""
        view, data = view_of(np.ascontiguousarray(array), flags), ctypes.c_void_p()
        size = ctypes.c_size_t(array.nbytes + array.itemsize)
        self.assertIsNone(self.call("malloc", ctypes.byref(data), size, CONSTANTS["MEMORY_DEVICE"]))
        self.addCleanup(self.library.tilefly_free, data)
        view.data = data.value + array.itemsize // (2 if array.dtype.kind in "cV" else 1)
        self.assertIsNone(self.call("copy", array, self.without_flags(view)))
        return view

    @staticmethod
    def without_flags(view):
        bare = View.from_buffer_copy(view)
        bare.flags = 0
        return bare

    def compute(self, name, source, result, *arguments, flags=(0, 0), between=()):
        ends = self.on_device(source, flags[0]), self.on_device(result, flags[1])
        self.compute_on(name, ends, (ends[0], *between, ends[1], *arguments))
        self.assertIsNone(self.call("copy", self.without_flags(ends[1]), result))
