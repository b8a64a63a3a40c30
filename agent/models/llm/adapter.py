"""A LoRA in PEFT's format. It is merged into the base model's weights once, so it does not slow a pass."""

import os
from collections.abc import Iterator
from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load_file

from agent.errors import AgentError
from agent.models.checkpoint import Floats, Weights, read_json

CONFIG, WEIGHTS = FILES = ("adapter_config.json", "adapter_model.safetensors")
_UNSUPPORTED_OPTIONS = ("use_dora", "use_rslora", "rank_pattern", "alpha_pattern", "modules_to_save")


def base_of(source: str) -> str | None:
    """The model that `source` adapts, or None if it is no adapter's folder."""
    config = Path(os.path.expanduser(source), CONFIG)  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    return str(read_json(config).get("base_model_name_or_path")) if config.is_file() else None


class AdaptedWeights(Weights):
    def __init__(self, checkpoint: Path, adapter: Path) -> None:
        super().__init__(checkpoint)
        config = read_json(adapter / CONFIG)
        try:
            tensors = load_file(adapter / WEIGHTS)
            self._scale = config["lora_alpha"] / config["r"]
        except (SafetensorError, KeyError) as error:
            raise AgentError(
                "The adapter in %(adapter)s is damaged: train it again.", adapter=adapter
            ) from error
        self._factors = {n.removeprefix("base_model.model."): t.astype("float32") for n, t in tensors.items()}
        adapted = {name.partition(".lora_")[0] + ".weight" for name in self._factors}
        if any(map(config.get, _UNSUPPORTED_OPTIONS)) or not all(name in self for name in adapted):
            raise AgentError(
                "The adapter in %(adapter)s is not a plain LoRA of its base model's layers.", adapter=adapter
            )

    def pieces(self, name: str) -> Iterator[Floats]:
        down, up = (self._factors.get(name.replace(".weight", f".lora_{part}.weight")) for part in "AB")
        start = 0
        for piece in super().pieces(name):
            rows, start = slice(start, start + len(piece)), start + len(piece)
            yield piece if down is None or up is None else piece + self._scale * up[rows] @ down
