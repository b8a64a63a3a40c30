"""Runs Kokoro in short passes, so that a sentence starts to play long before all of it is made."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx

from agent.models.checkpoint import Floats
from agent.models.onnx.kokoro_graph import FRAMES, PITCH, open_planner, open_vocoder

_SAMPLES_A_FRAME = 300  # 12.5 ms
_FIRST_FRAMES = 24
_MOST_FRAMES = 64  # other work waits for a pass to end
_GROWTH = 1.4  # a part must be made before the earlier ones have been played
_CONTEXT_FRAMES = 5  # that the vocoder reads on each side of a part
_FADE = np.linspace(1, 0, _SAMPLES_A_FRAME, dtype=np.float32)
_SILENCE = -4  # in the planner's units, where speech is about 9 and silence -9
_MARGIN_FRAMES = 2


class Kokoro:
    def __init__(self, folder: Path, styles: Floats, sample: str) -> None:
        """`sample` is the phonemes of an ordinary sentence."""
        self._ids = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
        self._styles = styles
        whole = onnx.load(folder / "onnx/model.onnx")
        self._planner = open_planner(whole)
        frames, pitch, _ = self._plan(sample)
        inputs = {FRAMES: frames, PITCH: pitch, "style": styles[None, len(sample)]}
        self._vocoder, self.sample_sound = open_vocoder(whole, inputs)

    def stream(self, phonemes: Sequence[str]) -> Iterator[tuple[Floats, bool]]:
        """The sound, a pass at a time, each part with whether it is the last."""
        frames, pitch, loudness = self._plan(phonemes)
        yield np.zeros(0, np.float32), False
        loud = np.flatnonzero(loudness >= min(_SILENCE, loudness.max()))  # each end has a long silence
        start = max(int(loud[0]) - _MARGIN_FRAMES, 0)
        end = min(int(loud[-1]) + _MARGIN_FRAMES, frames.shape[2])
        size, overlap = _FIRST_FRAMES, None
        while start < end:
            stop = start + size if start + size + _FIRST_FRAMES < end else end
            sound = self._sound(frames, pitch, start, stop + 1)
            if overlap is not None:  # two passes round differently, which would click
                sound[:_SAMPLES_A_FRAME] += (overlap - sound[:_SAMPLES_A_FRAME]) * _FADE
            overlap = sound[-_SAMPLES_A_FRAME:]
            yield sound[:-_SAMPLES_A_FRAME], stop == end
            start, size = stop, min(int(size * _GROWTH), _MOST_FRAMES)

    def _plan(self, phonemes: Sequence[str]) -> list[Floats]:
        ids = [self._ids[phoneme] for phoneme in phonemes if phoneme in self._ids]
        inputs = {
            "input_ids": np.array([[0, *ids, 0]], np.int64),
            "style": self._styles[None, len(ids)],
            "speed": np.ones(1, np.float32),
        }
        return list(self._planner.run(None, inputs))

    def _sound(self, frames: Floats, pitch: Floats, start: int, stop: int) -> Floats:
        first, last = max(start - _CONTEXT_FRAMES, 0), stop + _CONTEXT_FRAMES
        inputs = {
            FRAMES: frames[:, :, first:last],
            PITCH: pitch[:, first * _SAMPLES_A_FRAME : last * _SAMPLES_A_FRAME],
        }
        (sound,) = self._vocoder.run(None, inputs)
        return np.asarray(sound.reshape(-1, _SAMPLES_A_FRAME)[start - first : stop - first].ravel())
