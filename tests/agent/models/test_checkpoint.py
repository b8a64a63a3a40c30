import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from safetensors.numpy import save_file

from agent.errors import AgentError
from agent.models.checkpoint import Architecture, Weights

CONFIG = {
    "model_type": "qwen2",
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "hidden_size": 64,
    "vocab_size": 100,
    "max_position_embeddings": 512,
}


def read(folder: Path, settings: dict[str, Any]) -> Architecture:
    (folder / "config.json").write_text(json.dumps(CONFIG | settings), encoding="utf-8")
    return Architecture.read(folder)


@pytest.mark.parametrize(
    "rope",
    [
        {"rope_theta": 1e6, "rope_scaling": None},
        {"rope_parameters": {"rope_type": "default", "rope_theta": 1e6}},
    ],
)
def test_rope_is_read_in_both_spellings(tmp_path: Path, rope: dict[str, Any]) -> None:
    assert read(tmp_path, rope).rope_theta == 1e6


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"model_type": "gpt2"}, "gpt2"),
        ({"rope_scaling": {"type": "yarn"}}, "yarn"),
        ({"rope_parameters": {"rope_type": "llama3"}}, "llama3"),
        ({"partial_rotary_factor": 0.5}, "partial_rotary_factor"),
        ({"hidden_act": "gelu"}, "gelu"),
        ({"use_sliding_window": True}, "use_sliding_window"),
        ({"quantization_config": {"quant_method": "awq"}}, "awq"),
    ],
)
def test_what_the_graph_cannot_compute_is_refused_by_name(
    tmp_path: Path, settings: dict[str, Any], name: str
) -> None:
    with pytest.raises(AgentError, match=name):
        read(tmp_path, settings)


def test_damaged_files_are_named(tmp_path: Path) -> None:
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).write_bytes(b"<html>Please log in</html>")
    with pytest.raises(AgentError, match=r"config\.json is not"):
        Architecture.read(tmp_path)
    with pytest.raises(AgentError, match=r"model\.safetensors is damaged"):
        Weights(tmp_path)


def test_tensors_come_from_any_shard_and_a_missing_one_is_named(tmp_path: Path) -> None:
    tall = np.arange(10_000, dtype=np.float32).reshape(-1, 2)
    save_file({"first": np.ones(3, np.float16)}, tmp_path / "1.safetensors")
    save_file({"second": tall}, tmp_path / "2.safetensors")
    weights = Weights(tmp_path)
    assert weights["first"].tolist() == [1, 1, 1]
    assert np.array_equal(weights["second"], tall)
    with pytest.raises(AgentError, match="no tensor third"):
        weights["third"]
