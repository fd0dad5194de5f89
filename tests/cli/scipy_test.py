"""The shared library gives SciPy's results on random problems, in layouts that no file has."""

import ctypes
import itertools

import numpy as np
from c_interface import CONSTANTS, LibraryTest
from program import GPU, needs_gpu, widened
from signals import MODES, SPECTRA, convolved, needs_scipy, scipy, short_time, window_named


@needs_scipy
class OnTheCpu(LibraryTest):
    rounds = 100

    def convolution_shapes(self, mode):
        count = self.pick(1, 2, 3)
        signal, taps = self.random.integers(1, (300, 30, 10)[count - 1], (2, count))
        if mode in ("valid", "circular"):
            signal, taps = np.maximum(signal, taps), np.minimum(signal, taps)
        if mode == "valid":
            signal, taps = self.pick((signal, taps), (taps, signal))
        batch, bank = self.pick(([3], [1]), ([1], [4]), ([3], [3]), ([2, 1], [1, 3]))
        order = self.random.permutation(count + len(batch))
        return np.r_[signal, batch][order], np.r_[taps, bank][order], np.flatnonzero(order < count).tolist()

    def test_convolve_and_correlate(self):
        for index in range(self.rounds):
            mode, name = MODES[index % len(MODES)], self.pick("convolve", "correlate")
            *shapes, axes = self.convolution_shapes(mode)
            dtypes = self.pick(("f4", "c8"), ("f8", "c16"))
            signal, taps = (self.noise(shape, self.pick(*dtypes)) for shape in shapes)
            wanted = convolved(signal, taps, mode, axes, name == "correlate")
            out = self.blank(wanted.shape, np.result_type(signal, taps))
            with self.subTest(index, name=name, mode=mode, shapes=shapes, axes=axes):
                axis_set = sum(1 << axis for axis in axes)
                self.assertIsNone(self.call(name, signal, taps, out, axis_set, MODES.index(mode)))
                self.assert_close(out, wanted)

    def test_valid_takes_the_shapes_that_fftconvolve_takes(self):
        pairs = itertools.product(itertools.product((1, 2, 4), repeat=2), repeat=2)
        for shapes in itertools.islice(pairs, self.rounds):
            signal, taps = (self.noise(shape, "f8") for shape in shapes)
            out = self.blank(tuple(abs(np.subtract(*shapes)) + 1), "f8")
            with self.subTest(shapes):
                error = self.call("convolve", signal, taps, out, 0b11, MODES.index("valid"))
                if error is None:
                    self.assert_close(out, scipy.signal.fftconvolve(signal, taps, "valid"))
                else:
                    self.assertRaises(ValueError, scipy.signal.fftconvolve, signal, taps, "valid")

    def signal_for(self, frame):
        batch = self.pick((), (3,), (2, 2))
        return self.noise((*batch, frame + self.random.integers(300)), self.pick("f4", "f8", "c8", "c16"))

    def test_stft(self):
        for index in range(self.rounds):
            frame, hop, zeros, padding = self.random.integers([1, 1, 0, 0], 70).tolist()
            sizes = hop, frame + self.pick(0, zeros), self.pick(0, padding)
            signal, window = self.signal_for(frame), self.noise((frame,), self.pick("f4", "f8"))
            spectrum = SPECTRA[index % len(SPECTRA)]
            wanted = short_time(signal, window, *sizes, spectrum)
            dtype = np.result_type(signal, "c8") if spectrum == "complex" else signal.real.dtype
            out = self.blank(wanted.shape, dtype)
            with self.subTest(index, signal=signal.shape, frame=frame, sizes=sizes, spectrum=spectrum):
                self.assertIsNone(
                    self.call(
                        "stft", signal, window, out, *map(ctypes.c_int64, sizes), SPECTRA.index(spectrum)
                    )
                )
                self.assert_close(out, wanted)

    def test_istft_undoes_stft_and_fits_other_spectra_as_scipy_does(self):
        for index in range(self.rounds):
            frame = int(self.random.integers(6, 70))
            hop, length = int(self.random.integers(1, frame // 3 + 1)), frame + self.pick(0, 1, 14)
            window = window_named(self.pick("hann", "hamming", ("kaiser", 5)), frame)
            sizes = [ctypes.c_int64(size) for size in (hop, length, frame // 2)]
            signal = self.signal_for(frame)
            shape = short_time(signal, window, hop, length, frame // 2).shape
            spectra = self.blank(shape, np.result_type(signal, "c8"))
            back = self.blank(signal.shape, signal.dtype)
            with self.subTest(index, signal=signal.shape, frame=frame, hop=hop, length=length):
                self.assertIsNone(self.call("stft", signal, window, spectra, *sizes, 0))
                self.assertIsNone(self.call("istft", spectra, window, back, *sizes))
                self.assert_close(back, signal)

                spectra *= self.random.uniform(0, 1, shape)
                _, wanted = scipy.signal.istft(
                    widened(spectra) / window.sum(),
                    window=window,
                    nperseg=frame,
                    noverlap=frame - hop,
                    nfft=length,
                    input_onesided=signal.dtype.kind != "c",
                    time_axis=-2,
                    freq_axis=-1,
                )
                self.assertIsNone(self.call("istft", spectra, window, back, *sizes))
                self.assert_close(back[..., : wanted.shape[-1]], wanted)


@needs_gpu
class OnTheGpu(OnTheCpu):
    backend = CONSTANTS["BACKEND_GPU"]
    # The stand-in takes seconds to compile each kernel.
    rounds = 24 if GPU == "real" else 2
