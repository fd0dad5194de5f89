"""The program agrees with NumPy on a recording of speech: the spectra of its frames, and their Gram matrix.

To test an installed program, on the machine's GPU:

    TILEFLY_PROGRAM=/usr/local/bin/tilefly TILEFLY_TEST_GPU=real python3 speech_test.py

TILEFLY_TEST_WAV names another recording, of 16-bit samples.
"""

import os
import sys
import unittest
import wave

import numpy as np
from program import GPU, ProgramTest, relative_error

RECORDING = os.environ.get("TILEFLY_TEST_WAV", "/usr/share/sounds/alsa/Front_Center.wav")
FRAME = 1024
GRAM_ROWS = 4096
ON_GPU = GPU == "real"  # The stand-in would take an hour over the product.


@unittest.skipUnless(os.path.exists(RECORDING), f"{RECORDING} is missing; Debian's alsa-utils has it")
class Speech(ProgramTest):
    def setUp(self):
        super().setUp()
        with wave.open(RECORDING) as recording:
            self.assertEqual(recording.getsampwidth(), 2)
            samples = np.frombuffer(recording.readframes(recording.getnframes()), "<i2")
            samples = samples[:: recording.getnchannels()]
        samples = samples[: len(samples) // FRAME * FRAME].astype("f8")
        self.frames = (samples / np.abs(samples).max()).astype("f4").reshape(-1, FRAME)[:GRAM_ROWS]

    def compute_on_our_kernels(self, command, arrays, *flags):
        names = [self.save(f"in{index}.npy", array) for index, array in enumerate(arrays)]
        backend = "gpu" if ON_GPU else "cpu"
        result = self.start(
            command,
            *names,
            "out.npy",
            "--backend",
            backend,
            *flags,
            gpu=ON_GPU,
            variables={"TILEFLY_LOG": "1"},
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        print(result.stderr, end="", file=sys.stderr)
        self.assertIn("GPU" if ON_GPU else "CPU", result.stderr)
        self.assertNotRegex(result.stderr, "cufft|cublas")
        return np.load(self.folder / "out.npy")

    def test_spectra(self):
        for flags, transform in [((), np.fft.fft), (("--real",), np.fft.rfft)]:
            got = self.compute_on_our_kernels("fft", [self.frames], *flags)
            wanted = transform(self.frames.astype("f8"))
            self.assert_close(got, wanted, "c8")
            # Quiet frames must be as accurate as loud ones, and silent ones silent.
            worst = max(map(relative_error, got, wanted))
            print(f"the worst frame's error is {worst:.2e}", file=sys.stderr)
            self.assertLess(worst, 8 * 2**-24)

    def test_gram_matrix(self):
        copies = -(-GRAM_ROWS // len(self.frames))
        tiled = np.tile(self.frames, (copies, 1))
        got = self.compute_on_our_kernels("matmul", [tiled, tiled.T])
        self.assertEqual((got.dtype, got.shape), (np.dtype("f4"), (len(tiled), len(tiled))))
        exact = self.frames.astype("f8")
        wanted = np.tile(exact @ exact.T, copies)
        # Each entry is held to its own bound, which is far inside the usual 1024 roundoffs of |A||B|.
        bound = np.tile(96 * 2**-24 * (np.abs(exact) @ np.abs(exact).T), copies)
        worst = 0
        for block in np.split(got, copies):
            self.assertTrue((np.abs(block - wanted) <= bound).all())
            worst = max(worst, relative_error(block, wanted))
        print(f"the error is {worst:.2e}", file=sys.stderr)
        self.assertLess(worst, 32 * 2**-24)


if __name__ == "__main__":
    unittest.main()
