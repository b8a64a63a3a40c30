"""Runs Kokoro in short passes, so that a sentence starts to play long before all of it is made.

The model is cut in two. The planner reads a whole sentence and gives its frames and pitch. The vocoder turns
them into sound, and takes most of the time. As published it needs the whole sentence too, but only to
normalise each layer by its mean and variance. Those hardly change within a voice, so they are measured
once, on a sample sentence. The vocoder then reads only nearby frames, and can work in parts.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from onnx.utils import Extractor

from agent.models.checkpoint import Floats
from agent.models.onnx.sessions import open_session

# Tensors of the published graph.
_FRAMES = "/decoder/decoder/decode.3/Div_4_output_0"
_PITCH = "/decoder/decoder/generator/Squeeze_output_0"  # as a wave
_LOUDNESS = "/decoder/decoder/Unsqueeze_1_output_0"

_SAMPLES_A_FRAME = 300  # 12.5 ms
_FIRST_FRAMES = 24
_MOST_FRAMES = 64  # other work waits for a pass to end
_GROWTH = 1.4  # a part must be made before the earlier ones have been played
_CONTEXT_FRAMES = 6  # with these, parts differ from the whole by under 1% of full scale
_SILENCE = -4  # in the planner's units, where speech is about 9 and silence -9
_MARGIN_FRAMES = 2


class Kokoro:
    def __init__(self, folder: Path, styles: Floats, sample: str) -> None:
        """`sample` is the phonemes of an ordinary sentence."""
        self._ids = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
        self._styles = styles
        whole = onnx.load(folder / "onnx/model.onnx")
        self._planner = _open(_part(whole, ["input_ids", "style", "speed"], [_FRAMES, _PITCH, _LOUDNESS]))
        frames, pitch, _ = self._plan(sample)
        vocoder = _part(whole, [_FRAMES, _PITCH, "style"], ["waveform"])
        self._vocoder = _open(
            _frozen(vocoder, {_FRAMES: frames, _PITCH: pitch, "style": styles[None, len(sample)]})
        )

    def stream(self, phonemes: Sequence[str]) -> Iterator[tuple[Floats, bool]]:
        """The sound, a pass at a time, each part with whether it is the last."""
        frames, pitch, loudness = self._plan(phonemes)
        yield np.zeros(0, np.float32), False
        loud = np.flatnonzero(loudness >= min(_SILENCE, loudness.max()))  # each end has a long silence
        start = max(int(loud[0]) - _MARGIN_FRAMES, 0)
        end = min(int(loud[-1]) + _MARGIN_FRAMES, frames.shape[2])
        size = _FIRST_FRAMES
        while start < end:
            stop = start + size if start + size + _FIRST_FRAMES < end else end
            yield self._sound(frames, pitch, start, stop), stop == end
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
            _FRAMES: frames[:, :, first:last],
            _PITCH: pitch[:, first * _SAMPLES_A_FRAME : last * _SAMPLES_A_FRAME],
        }
        (sound,) = self._vocoder.run(None, inputs)
        return np.asarray(sound.reshape(-1, _SAMPLES_A_FRAME)[start - first : stop - first].ravel())


def _frozen(vocoder: onnx.ModelProto, sample: dict[str, Floats]) -> onnx.ModelProto:
    """The vocoder with the style, means and variances that it has for `sample` as constants."""
    means = [node.output[0] for node in vocoder.graph.node if node.op_type == "ReduceMean"]
    constants = dict(zip(means, _open(_part(vocoder, list(sample), means)).run(None, sample), strict=True))
    constants["style"] = sample["style"]
    frozen = _part(vocoder, [_FRAMES, _PITCH, *constants], ["waveform"])
    del frozen.graph.input[2:]
    frozen.graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in constants.items())
    return frozen


def _part(model: onnx.ModelProto, inputs: list[str], outputs: list[str]) -> onnx.ModelProto:
    del model.graph.value_info[:]
    model.graph.value_info.extend(
        helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
        for name in inputs + outputs
        if "/" in name
    )
    return Extractor(model).extract_model(inputs, outputs)


def _open(model: onnx.ModelProto) -> onnxruntime.InferenceSession:
    return open_session(model.SerializeToString())
