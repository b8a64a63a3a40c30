"""Finds a Piper voice and loads it so that the same text always gives the same audio."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnx.utils import Extractor

from agent.errors import AgentError
from agent.models import store
from agent.models.checkpoint import Floats
from agent.models.onnx.sessions import open_session
from agent.models.progress import OnProgress

_REPOSITORY = "rhasspy/piper-voices"
_VOICE_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]{2,3})_[A-Z]{2})-(?P<speaker>\w+)-(?P<quality>\w+)")
_NOISE_LENGTH = 65_537  # a prime, so that no two channels of a tensor get the same noise
_FIRST_FRAMES = 28  # about 0.3 s, which plays for much longer than the rest takes to make
_CONTEXT_FRAMES = 12  # how far from a frame the vocoder reads, in the largest voices


def find_voice(source: str, on_progress: OnProgress) -> Path:
    """The .onnx file of `source`: that file, a folder that holds it, or a voice's name on the hub."""
    path = Path(source)
    if path.is_file():
        return path
    if path.is_dir():
        models = sorted(path.glob("*.onnx"))
        if len(models) != 1:
            raise AgentError(
                "%(source)s holds %(count)s .onnx files. Set SPECDEMO_VOICE to one voice's file.",
                source=source,
                count=len(models),
            )
        return models[0]
    if not (files := _hub_files(source)):
        raise AgentError(
            "There is no voice %(source)s. Set SPECDEMO_VOICE to a Piper voice's .onnx file, its "
            "folder, or a name such as en_US-ljspeech-medium.",
            source=repr(source),
        )
    return store.fetch(_REPOSITORY, files, on_progress) / files[0]


def is_downloaded(source: str) -> bool:
    """Whether the voice can be loaded without a download."""
    files = _hub_files(source)
    return Path(source).exists() or (bool(files) and store.is_fetched(_REPOSITORY, files))


def _hub_files(name: str) -> list[str]:
    if not (parts := _VOICE_NAME.fullmatch(name)):
        return []
    model = "/".join((*parts.group("language", "locale", "speaker", "quality"), f"{name}.onnx"))
    return [model, f"{model}.json"]


def read_config(model: Path) -> Any:
    return json.loads(model.with_name(f"{model.name}.json").read_text(encoding="utf-8"))


def open_in_halves(model: Path) -> tuple[onnxruntime.InferenceSession, "Vocoder"]:
    """The half that turns phonemes into frames, and the half that turns frames into sound."""
    whole = onnx.load(model)
    frames = next(node for node in whole.graph.node if node.op_type == "ConvTranspose").input[0]
    whole.graph.value_info.append(helper.make_tensor_value_info(frames, TensorProto.FLOAT, None))
    part = Extractor(whole).extract_model
    first = part([value.name for value in whole.graph.input], [frames])
    return _open(first), Vocoder(_open(part([frames], [whole.graph.output[0].name])))


class Vocoder:
    """Takes two thirds of the voice's time. It reads only nearby frames, so it can work in parts."""

    def __init__(self, session: onnxruntime.InferenceSession) -> None:
        self._session = session

    def stream(self, frames: Floats) -> Iterator[tuple[Floats, bool]]:
        """The start of the sound and then the rest, each with whether it is the last part."""
        count = frames.shape[1]
        if count > 2 * (_FIRST_FRAMES + _CONTEXT_FRAMES):
            yield self._sound(frames, 0, _FIRST_FRAMES), False
            yield self._sound(frames, _FIRST_FRAMES, count), True
        else:
            yield self._sound(frames, 0, count), True

    def _sound(self, frames: Floats, start: int, end: int) -> Floats:
        before = min(start, _CONTEXT_FRAMES)
        window = frames[None, :, start - before : end + _CONTEXT_FRAMES]
        (sound,) = self._session.run(None, {self._session.get_inputs()[0].name: window})
        return np.asarray(sound.reshape(window.shape[2], -1)[before : before + end - start].ravel())


def _open(model: onnx.ModelProto) -> onnxruntime.InferenceSession:
    _freeze_noise(model.graph)
    return open_session(model.SerializeToString())


def _freeze_noise(graph: onnx.GraphProto) -> None:
    """Have the graph read its noise from a fixed table.

    A kept draft then sounds exactly like an ordinary reply. Turning the noise off would do
    that too, but the voice was trained with it.
    """
    constants: dict[str, NDArray[Any]] = {
        "noise": np.random.default_rng(0).standard_normal(_NOISE_LENGTH, np.float32),
        "noise_length": np.array(_NOISE_LENGTH, np.int64),
        "noise_start": np.array(0, np.int64),
        "noise_step": np.array(1, np.int64),
    }
    if noises := [node for node in graph.node if node.op_type == "RandomNormalLike"]:
        graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in constants.items())
    for node in noises:
        (like,), (out,) = node.input, node.output
        graph.node.remove(node)
        graph.node.extend(
            helper.make_node(operator, inputs, [output])
            for operator, inputs, output in (
                ("Size", [like], f"{out}.size"),
                ("Range", ["noise_start", f"{out}.size", "noise_step"], f"{out}.range"),
                ("Mod", [f"{out}.range", "noise_length"], f"{out}.indices"),
                ("Gather", ["noise", f"{out}.indices"], f"{out}.flat"),
                ("Shape", [like], f"{out}.shape"),
                ("Reshape", [f"{out}.flat", f"{out}.shape"], out),
            )
        )
