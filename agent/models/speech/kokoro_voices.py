"""Finds Kokoro and one of its voices. One model serves them all: a voice is a small table of styles."""

import os
import re
from pathlib import Path

import numpy as np

from agent.errors import AgentError
from agent.models import store
from agent.models.checkpoint import Floats
from agent.models.progress import OnProgress

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
FILES = ("onnx/model.onnx", "tokenizer.json")
_NAME = re.compile(r"[a-z][fm]_[a-z]+")  # the language, female or male, and a name
_SHAPE = (510, 256)  # a style for each number of phonemes


def read_styles(source: str, on_progress: OnProgress) -> Floats:
    """`source` is a voice's name on the hub, or its .bin file."""
    file = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    if _NAME.fullmatch(source):
        file = store.fetch(REPOSITORY, [_on_hub(source)], on_progress) / _on_hub(source)
    if not file.is_file() or file.stat().st_size != 4 * np.prod(_SHAPE):
        raise AgentError(
            "%(source)s is not a Kokoro voice. After “kokoro:”, give a name such as zf_xiaoxiao, "
            "or a voice's .bin file.",
            source=repr(source),
        )
    return np.fromfile(file, "<f4").reshape(_SHAPE)


def is_downloaded(source: str) -> bool:
    """Whether the voice can be loaded without a download."""
    has_styles = not _NAME.fullmatch(source) or store.is_fetched(REPOSITORY, [_on_hub(source)])
    return has_styles and store.is_fetched(REPOSITORY, FILES)


def _on_hub(name: str) -> str:
    return f"voices/{name}.bin"
