"""wav2vec2 with a CTC head, in two halves: samples to features, and features to each frame's letters.

A feature depends only on its own 25 ms, apart from one normalisation over the whole recording. That one is
computed outside the graph, from whatever has been heard, so features can be kept while the speech goes on.
"""

from pathlib import Path

import numpy as np
from onnxruntime import RunOptions

from agent.models.checkpoint import Floats, read_json
from agent.models.onnx.sessions import open_session

HOP, SPAN = 320, 400  # samples from one frame to the next, and in one frame
_TAPS, _STRIDE = 10, 5  # of the first convolution


def frames_in(samples: int) -> int:
    return max(0, (samples - SPAN) // HOP + 1)


class Wav2Vec2:
    def __init__(self, folder: Path) -> None:
        """`folder` was filled by `wav2vec2_conversion.convert`."""
        vocabulary = read_json(folder / "vocab.json")
        spelling = {"<pad>": "", "|": " "}
        # By column: a letter, a space, or "" for the blank. The other control symbols are never written.
        self.letters = {
            n: spelling.get(s, s.lower()) for s, n in vocabulary.items() if s in spelling or len(s) == 1
        }
        with np.load(folder / "first_layer.npz") as first:
            self._taps, self._gain, self._bias = first["taps"], first["gain"], first["bias"]
        self._features = open_session(folder / "features.onnx")
        self._encoder = open_session(folder / "encoder.onnx")

    def features(self, samples: Floats, around: Floats, run: RunOptions | None = None) -> Floats:
        """[frames, size]. They are normalised as if `around` were the whole recording."""
        level = np.sqrt(around.var(dtype=np.float64) + 1e-7)
        patches = np.lib.stride_tricks.sliding_window_view(around, _TAPS)[::_STRIDE].astype(np.float64)
        # The layer is linear, so each channel's mean and variance follow from those of its patches.
        mean, taps = patches.mean(axis=0), self._taps / level
        covariance = np.einsum("pi,pj->ij", patches - mean, patches - mean) / len(patches)
        taps = taps * (self._gain / np.sqrt(np.einsum("ci,ij,cj->c", taps, covariance, taps) + 1e-5))[:, None]
        inputs = {"samples": samples[None, None], "taps": taps[:, None], "bias": self._bias - taps @ mean}
        inputs = {name: value.astype(np.float32) for name, value in inputs.items()}
        return np.asarray(self._features.run(None, inputs, run)[0][0])

    def log_probabilities(self, features: Floats, run: RunOptions | None = None) -> Floats:
        """[frames, columns]. Each frame attends to all that are given."""
        return np.asarray(self._encoder.run(None, {"features": features[None]}, run)[0][0])
