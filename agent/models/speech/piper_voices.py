"""Finds a Piper voice and loads it so that the same text always gives the same audio."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from agent.errors import AgentError
from agent.models import store
from agent.models.onnx.sessions import open_session
from agent.models.progress import OnProgress

_REPOSITORY = "rhasspy/piper-voices"
_VOICE_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]{2,3})_[A-Z]{2})-(?P<speaker>\w+)-(?P<quality>\w+)")
_NOISE_LENGTH = 65_537  # a prime, so that no two channels of a tensor get the same noise


def find_voice(source: str, on_progress: OnProgress) -> Path:
    """The .onnx file of `source`: that file, a folder that holds it, or a voice's name on the hub."""
    path = Path(source)
    if path.is_file():
        return path
    if path.is_dir():
        models = sorted(path.glob("*.onnx"))
        if len(models) != 1:
            raise AgentError(
                f"{source} holds {len(models)} .onnx files. Set SPECDEMO_VOICE to one voice's file."
            )
        return models[0]
    if not (files := _hub_files(source)):
        raise AgentError(
            f"There is no voice {source!r}. Set SPECDEMO_VOICE to a Piper voice's .onnx file, "
            "its folder, or a name such as en_US-ljspeech-medium."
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


def open_voice(model: Path) -> onnxruntime.InferenceSession:
    graph = onnx.load(model)
    _freeze_noise(graph.graph)
    return open_session(graph.SerializeToString())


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
    graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in constants.items())
    for node in [node for node in graph.node if node.op_type == "RandomNormalLike"]:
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
