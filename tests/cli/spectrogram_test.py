"""`tilefly spectrogram` gives NumPy's values, and pictures that show them."""

import itertools
import struct
import zlib

import numpy as np
from program import ProgramTest, needs_gpu, random_array, widened
from signals import SPECTRA, needs_scipy, scipy, short_time, window_named

BRIGHTEST, NOT_FINITE = 254, 255


@needs_scipy
class Arrays(ProgramTest):
    def spectrogram(self, signal, frame, hop, *flags, **options):
        return self.compute("spectrogram", [signal], "--frame", frame, "--hop", hop, *flags, **options)

    def test_the_default_is_scipys_but_for_its_scale(self):
        signal = random_array(4000, "f4")
        *_, spectra = scipy.signal.stft(
            signal.astype("f8"), nperseg=400, noverlap=240, boundary=None, padded=False
        )
        self.assert_close(self.spectrogram(signal, 400, 160), abs(200 * spectra.T) ** 2, "f4")

    def test_options(self):
        framings = [
            ("hann", 16, 4, 16, 8),
            ("hamming", 15, 20, 21, 0),
            ("blackman", 9, 1, 32, 30),
            ("boxcar", 60, 7, 60, 6),
        ]
        for (name, frame, hop, length, padding), dtype, spectrum in itertools.product(
            framings, ("f8", "c16"), SPECTRA
        ):
            signal = random_array(51, dtype)
            flags = ("--window", name, "--length", length, "--padding", padding, "--spectrum", spectrum)
            wanted = short_time(signal, window_named(name, frame), hop, length, padding, spectrum)
            with self.subTest(flags, dtype=dtype):
                self.assert_close(self.spectrogram(signal, frame, hop, *flags), wanted, wanted.dtype)

    def test_batches_of_integers_with_a_window_from_a_file(self):
        window = random_array(8, "f4")
        for shape, order in [((2, 3, 40), "F"), ((2,) * 9 + (12,), "C"), ((0, 40), "C")]:
            signal = np.asarray(random_array(shape, "i2"), order=order)
            got = self.spectrogram(signal, 8, 3, "--window", self.save("window.npy", window))
            self.assert_close(got, short_time(signal, window, 3, spectrum="power"), "f8")

    def test_time_along_any_axis(self):
        for shape, axis, order in [((40, 2), 0, "C"), ((40, 2), -1, "C"), ((2, 40, 3), -2, "F")]:
            signal = np.asarray(random_array(shape, "f8"), order=order)
            wanted = short_time(
                np.moveaxis(signal, axis, -1), window_named("hann", 8), 3, padding=4, spectrum="power"
            )
            self.assert_close(self.spectrogram(signal, 8, 3, "--axis", axis, "--padding", 4), wanted, "f8")

    @needs_gpu
    def test_on_the_gpu(self):
        signal = random_array((2, 500), "f4")
        wanted = short_time(signal, window_named("hann", 64), 24, spectrum="power")
        self.assert_close(self.spectrogram(signal, 64, 24, "--backend", "gpu", gpu=True), wanted, "f4")


class Pictures(ProgramTest):
    def picture(self, signal, frame, hop, *flags, window="boxcar"):
        """The pixels' places in the palette, by frame and then by rising frequency."""
        name = self.save("in.npy", signal)
        self.succeed(
            "spectrogram", name, "out.PNG", "--frame", frame, "--hop", hop, "--window", window, *flags
        )
        contents = (self.folder / "out.PNG").read_bytes()
        self.assertEqual(contents[:8], b"\x89PNG\r\n\x1a\n")
        chunks, start = {}, 8
        while start < len(contents):
            end = start + 8 + int.from_bytes(contents[start : start + 4], "big")
            self.assertEqual(
                zlib.crc32(contents[start + 4 : end]).to_bytes(4, "big"), contents[end : end + 4]
            )
            kind = contents[start + 4 : start + 8]
            chunks[kind] = chunks.get(kind, b"") + contents[start + 8 : end]
            start = end + 4
        self.assertEqual(list(chunks), [b"IHDR", b"sRGB", b"PLTE", b"IDAT", b"IEND"])
        width, height, *form = struct.unpack(">IIBBBBB", chunks[b"IHDR"])
        self.assertEqual((form, len(chunks[b"PLTE"])), ([8, 3, 0, 0, 0], 3 * 256))
        rows = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), "u1").reshape(height, width + 1)
        self.assertFalse(rows[:, 0].any())
        return rows[::-1, 1:].T

    def assert_shows(self, pixels, powers):
        levels = BRIGHTEST * (1 + 10 * np.log10(np.maximum(powers / powers.max(), 1e-8)) / 80)
        self.assertEqual(pixels.shape, powers.shape)
        self.assertLess(abs(pixels - levels).max(), 0.6)

    def test_decibels_below_the_peak(self):
        for dtype, frame, padding in [("f4", 300, 0), ("c8", 64, 200), ("c16", 33, 5)]:
            signal = (random_array((1, 5000), dtype) * np.logspace(0, -6, 5000)).astype(dtype)
            powers = short_time(signal[0], np.ones(frame), 7, padding=padding, spectrum="power")
            pixels = self.picture(signal, frame, 7, "--padding", padding)
            self.assert_shows(pixels, np.fft.fftshift(powers, 1) if dtype[0] == "c" else powers)

    def test_the_scale_of_the_signal_makes_no_difference(self):
        phase = np.arange(3000.0) ** 2 / 2000
        window = np.hanning(128)
        for dtype, scales in [
            ("f4", (1e-21, 1e-24, 1e-37, 1e-42, 1e19, 3e38)),
            ("c8", (1e-24, 3e38)),
            ("f8", (1e-160, 1e-300, 1e-320, 1e160, 1.7e308)),
            ("c16", (1e-320, 1.7e308)),
        ]:
            for scale in scales:
                signal = (scale * (np.exp(1j * phase) if dtype[0] == "c" else np.sin(phase))).astype(dtype)
                # Part by part, since a complex quotient would overflow.
                plain = (widened(signal).view("f8") / scale).view(widened(signal).dtype)
                powers = short_time(plain, window, 50, spectrum="power")
                with self.subTest(dtype=dtype, scale=scale):
                    pixels = self.picture(signal, 128, 50, window=self.save("window.npy", window))
                    self.assert_shows(pixels, np.fft.fftshift(powers, 1) if dtype[0] == "c" else powers)

    def test_nor_does_that_of_the_window(self):
        signal, window = random_array((500, 1), "f4"), np.hanning(32)
        powers = short_time(signal[:, 0], window, 8, spectrum="power")
        for scale in (1e-300, 1e-30, 1e300):
            name = self.save("window.npy", scale * window)
            self.assert_shows(self.picture(signal, 32, 8, "--axis", 0, window=name), powers)

    def test_nor_do_samples_that_are_not_finite_or_not_shown(self):
        signal = 1e-30 * random_array(83, "f4")
        powers = short_time(signal, np.ones(8), 8, spectrum="power")
        # The last is beyond the last frame.
        signal[[9, 24, 47, 82]] = np.nan, np.inf, -np.inf, 9.97e36
        spoiled = [1, 3, 5]
        pixels = self.picture(signal, 8, 8)
        self.assertTrue((pixels[spoiled] == NOT_FINITE).all())
        self.assert_shows(np.delete(pixels, spoiled, 0), np.delete(powers, spoiled, 0))

    def test_frames_far_apart(self):
        signal = random_array(40, "f4")
        powers = short_time(signal, np.ones(8), 40, padding=2, spectrum="power")
        self.assert_shows(self.picture(signal, 8, 2**40, "--padding", 2), powers)

    def test_a_pixel_of_a_large_one_is_the_strongest_that_it_covers(self):
        signal = random_array(3 * 4096 + 7, "f4")
        powers = short_time(signal, np.ones(8), 1, spectrum="power")
        self.assert_shows(self.picture(signal, 8, 1), powers.reshape(4096, 3, 5).max(1))
        signal = random_array(8192, "c8")
        self.assert_shows(
            self.picture(signal, 8192, 1),
            np.fft.fftshift(abs(np.fft.fft(signal)) ** 2).reshape(1, -1, 2).max(2),
        )

    def test_more_frames_than_are_computed_at_once(self):
        signal = np.zeros(8 * 4096 * 2 - 2, "f4")
        signal[[0, 40_000, -1]] = 1
        lit = self.picture(signal, 2, 2, "--padding", 1, "--length", 2048).max(1)
        self.assertEqual(list(np.flatnonzero(lit)), [0, 40_000 // 16, 4095])

    def test_silence_and_what_is_not_finite(self):
        signal = np.zeros(40)
        self.assertFalse(self.picture(signal, 8, 8).any())
        signal[[8, 16]] = 1, np.nan
        self.assertEqual(list(self.picture(signal, 8, 8)[:, 0]), [0, BRIGHTEST, NOT_FINITE, 0, 0])


class WrongRequests(ProgramTest):
    def test_each_is_explained_and_keeps_the_old_output(self):
        shapes = {"x": 99, "batch": (2, 99), "stereo": (99, 2), "scalar": (), "empty": 0, "out": 3}
        for name, shape in shapes.items():
            self.save(f"{name}.npy", np.ones(shape))
        (self.folder / "out.png").write_bytes(b"an older picture")
        usual = "--frame 8 --hop 4"
        for message, words in [
            ("--frame is missing", "x.npy out.npy --hop 4"),
            ("--hop is missing", "x.npy out.npy --frame 8"),
            ("too short for a --frame of 100", "x.npy out.npy --frame 100 --hop 4"),
            ("give --axis 0 if time runs along that", f"stereo.npy out.npy {usual}"),
            ("give --axis 0 if time runs along that", f"stereo.npy out.npy {usual} --padding 4"),
            ("axis 1 is too short for a --frame of 8", f"stereo.npy out.npy {usual} --axis -1"),
            ("--axis has '2'", f"stereo.npy out.npy {usual} --axis 2"),
            ("--format is npy, but out.png ends in .png", f"x.npy out.png {usual} --format npy"),
            ("out.csv has an unknown ending", f"x.npy out.csv {usual} --format npy"),
            ("--length is 7", f"x.npy out.npy {usual} --length 7"),
            ("--window has 'kaiser'", f"x.npy out.npy {usual} --window kaiser"),
            ("a window is real, with the shape (8,)", f"x.npy out.npy {usual} --window x.npy"),
            ("out.jpg has an unknown ending", f"x.npy out.jpg {usual}"),
            ("a picture shows one signal", f"batch.npy out.png {usual}"),
            ("leave out --spectrum", f"x.npy out.png {usual} --spectrum complex"),
            ("a signal needs an axis", f"scalar.npy out.npy {usual}"),
            ("a signal needs samples", f"empty.npy out.npy {usual} --padding 8"),
            ("too large for any memory", f"x.npy out.npy {usual} --padding {2**60}"),
        ]:
            with self.subTest(words):
                self.refuse(message, "spectrogram", *words.split())
        for message, flags in [
            ("--hop has '0'", "--frame 8 --hop 0"),
            ("--frame has '0'", "--frame 0 --hop 4"),
            ("--frame has '9999999999'", "--frame 9999999999 --hop 4 --padding 9999999999"),
            ("--length has '9999999999'", f"{usual} --length 9999999999"),
            ("--padding has '-1'", f"{usual} --padding -1"),
        ]:
            with self.subTest(flags):
                self.refuse(message, "spectrogram", "x.npy", "out.png", *flags.split(), status=2)
