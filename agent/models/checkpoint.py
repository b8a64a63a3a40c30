"""Reading a Llama-family checkpoint as its publisher wrote it: the configuration and the safetensors."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from agent.errors import AgentError

Floats = NDArray[np.float32]

FAMILIES = ("llama", "qwen2", "qwen3")
MAX_POSITIONS = 8192
_ROWS_AT_ONCE = 2048


@dataclass(frozen=True)
class Architecture:
    family: str
    layers: int
    heads: int
    kv_heads: int
    head_size: int
    vocabulary: int
    positions: int
    rope_theta: float
    norm_epsilon: float
    tied_head: bool

    @classmethod
    def read(cls, folder: Path) -> "Architecture":
        config = read_json(folder / "config.json")
        # transformers 5 writes rope_parameters; earlier versions wrote rope_theta and rope_scaling.
        rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
        if unsupported := _unsupported(config, rope):
            raise AgentError(
                "%(name)s has %(unsupported)s, which the local engine cannot run: "
                "choose a plain Llama, SmolLM2, Qwen2 or Qwen3 checkpoint.",
                name=folder.name,
                unsupported=unsupported,
            )
        try:
            heads = config["num_attention_heads"]
            return cls(
                family=config["model_type"],
                layers=config["num_hidden_layers"],
                heads=heads,
                kv_heads=config.get("num_key_value_heads") or heads,
                head_size=config.get("head_dim") or config["hidden_size"] // heads,
                vocabulary=config["vocab_size"],
                positions=min(config["max_position_embeddings"], MAX_POSITIONS),
                rope_theta=rope.get("rope_theta") or config.get("rope_theta", 10_000),
                norm_epsilon=config.get("rms_norm_eps", 1e-6),
                tied_head=config.get("tie_word_embeddings", False),
            )
        except KeyError as key:
            raise AgentError(
                "%(path)s has no %(key)s: download it again.", path=folder / "config.json", key=key
            ) from key


def _unsupported(config: dict[str, Any], rope: dict[str, Any]) -> str | None:
    """The first setting that would make our graph compute something other than the model."""
    settings: dict[str, tuple[object, tuple[object, ...]]] = {
        "model_type": (config.get("model_type"), FAMILIES),
        "rope_type": (rope.get("rope_type") or rope.get("type"), (None, "default")),
        "partial_rotary_factor": ((config | rope).get("partial_rotary_factor"), (None, 1)),
        "hidden_act": (config.get("hidden_act"), (None, "silu")),
        "use_sliding_window": (config.get("use_sliding_window"), (None, False)),
        "quantization_config": (config.get("quantization_config"), (None,)),
    }
    unsupported = (f"{name} {value!r}" for name, (value, known) in settings.items() if value not in known)
    return next(unsupported, None)


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_text(encoding="utf-8")))
    except (ValueError, TypeError) as error:
        raise AgentError(
            "%(path)s is not a JSON object: delete it and download it again.", path=path
        ) from error


class Weights:
    """The tensors of every shard, as float32. Nothing stays mapped, so a conversion needs little memory."""

    def __init__(self, folder: Path) -> None:
        import ml_dtypes  # noqa: F401 (teaches numpy bfloat16. It is slow to import, and only needed here)

        self._folder = folder
        self._shards: dict[str, Path] = {}
        for shard in sorted(folder.glob("*.safetensors")):
            try:
                with safe_open(shard, "numpy") as tensors:
                    self._shards |= dict.fromkeys(tensors.keys(), shard)
            except SafetensorError as error:
                raise AgentError(
                    "%(shard)s is damaged: delete it and download it again.", shard=shard
                ) from error

    def __contains__(self, name: str) -> bool:
        return name in self._shards

    def __getitem__(self, name: str) -> Floats:
        return np.concatenate(list(self.pieces(name)))

    def shape(self, name: str) -> tuple[int, ...]:
        if name not in self:
            raise AgentError(
                "%(folder)s has no tensor %(name)s: check that all its shards are there.",
                folder=self._folder,
                name=name,
            )
        with safe_open(self._shards[name], "numpy") as tensors:
            return tuple(tensors.get_slice(name).get_shape())

    def pieces(self, name: str) -> Iterator[Floats]:
        """The tensor, some rows at a time."""
        rows = self.shape(name)[0]
        for start in range(0, rows, _ROWS_AT_ONCE):
            with safe_open(self._shards[name], "numpy") as tensors:
                piece = tensors.get_slice(name)[start : min(start + _ROWS_AT_ONCE, rows)]
            yield piece.astype(np.float32)

    def write_float16(self, name: str, path: Path) -> None:
        with path.open("wb") as file:
            file.writelines(piece.astype(np.float16).tobytes() for piece in self.pieces(name))
