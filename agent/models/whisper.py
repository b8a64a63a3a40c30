"""Whisper on a short utterance, without encoding 30 seconds of padding.

The encoder sees only the speech and a second of silence. The decoder loops when the silence ends that
early, so it also gets encoder states of silence that were computed once.
"""

from dataclasses import dataclass
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.typing import NDArray
from tokenizers import Tokenizer

from agent.audio.pcm import HEARING_RATE, Samples

States = NDArray[np.float32]

WINDOW_SECONDS = 30
_STATES_PER_SECOND = 50
_SAMPLES_PER_STATE = HEARING_RATE // _STATES_PER_SECOND
_FFT, _HOP = 400, 160
_HANN = np.hanning(_FFT + 1)[:-1].astype(np.float32)


@dataclass(frozen=True)
class Decoded:
    tokens: list[int]
    mean_log_probability: float


class Whisper:
    def __init__(self, folder: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._model = ctranslate2.models.Whisper(str(folder), compute_type="int8", intra_threads=2)
        self._mel_filters = FeatureExtractor(self._model.n_mels).mel_filters
        self._silence = self.encode(np.zeros(0, np.float32), WINDOW_SECONDS)

    def log_mel(self, samples: Samples) -> NDArray[np.float32]:
        padded = np.pad(samples, _FFT // 2, "reflect")
        frames = np.lib.stride_tricks.sliding_window_view(padded, _FFT)[::_HOP][:-1]
        power = np.abs(np.fft.rfft(frames * _HANN)) ** 2
        # Not a matrix product: BLAS would leave its threads spinning for 100 ms, on the model's cores.
        mel = np.log10(np.maximum(np.einsum("mf,tf->mt", self._mel_filters, power), 1e-10))
        return np.asarray((np.maximum(mel, mel.max() - 8) + 4) / 4, np.float32)

    def encode(self, samples: Samples, seconds: float) -> States:
        length = int(seconds * _STATES_PER_SECOND) * _SAMPLES_PER_STATE
        features = self.log_mel(np.pad(samples, (0, length - len(samples))))
        return np.array(self._model.encode(_view(features)))[0]  # type: ignore[no-any-return]

    def encode_briefly(self, samples: Samples) -> States:
        speech = self.encode(samples, min(len(samples) / HEARING_RATE + 1, WINDOW_SECONDS))
        start = max(len(speech), 4 * _STATES_PER_SECOND)
        end = max(len(speech) + 5 * _STATES_PER_SECOND, 15 * _STATES_PER_SECOND)
        return np.concatenate([speech, self._silence[start:end]])

    def decode(self, states: States, prompt: list[int], max_tokens: int) -> Decoded:
        (result,) = self._model.generate(
            _view(states),
            [prompt],
            beam_size=1,
            max_length=min(448, 2 * max_tokens + len(prompt)),
            return_scores=True,
        )
        return Decoded(result.sequences_ids[0], result.scores[0])


def _view(array: NDArray[np.float32]) -> ctranslate2.StorageView:
    return ctranslate2.StorageView.from_array(np.ascontiguousarray(array[None]))
