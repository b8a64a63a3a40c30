"""Turns a Whisper checkpoint, as its publisher stores it, into an int8 CTranslate2 model.

CTranslate2's own converter needs PyTorch, which is gigabytes. Its model description takes numpy arrays too.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (teaches numpy the bfloat16 of fine-tuned checkpoints)
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from agent.errors import AgentError

RECIPE = "whisper-int8-1"
CHECKPOINT_FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")

Weights = dict[str, NDArray[np.float32]]


def convert(checkpoint: Path, out: Path) -> None:
    # Imported late because it imports PyTorch wherever that is installed, which takes seconds.
    from ctranslate2.specs import WhisperSpec

    config = _read_json(checkpoint / "config.json")
    if config.get("model_type") != "whisper":
        raise AgentError(f"{checkpoint} is not a Whisper model. Use one such as openai/whisper-base.")
    weights = {
        name.removeprefix("model."): tensor.astype(np.float32, copy=False)
        for name, tensor in load_file(checkpoint / "model.safetensors").items()
    }

    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill_encoder(spec.encoder, weights)
    _fill_decoder(spec.decoder, weights)
    spec.register_vocabulary(_vocabulary(checkpoint, config["vocab_size"]))

    generation = _read_json(checkpoint / "generation_config.json")
    spec.config.suppress_ids = generation.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens") or []
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(out))
    shutil.copyfile(checkpoint / "tokenizer.json", out / "tokenizer.json")


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _vocabulary(checkpoint: Path, size: int) -> list[str]:
    tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
    # Older tokenizers leave out the timestamps, which come last.
    return [tokenizer.id_to_token(token) or f"<|timestamp {token}|>" for token in range(size)]


def _fill_encoder(encoder: Any, weights: Weights) -> None:
    _fill_linear(encoder.conv1, weights, "encoder.conv1")
    _fill_linear(encoder.conv2, weights, "encoder.conv2")
    _fill_stack(encoder, weights, "encoder")


def _fill_decoder(decoder: Any, weights: Weights) -> None:
    decoder.embeddings.weight = decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    _fill_stack(decoder, weights, "decoder")
    for index, layer in enumerate(decoder.layer):
        _fill_attention(layer.attention, weights, f"decoder.layers.{index}.encoder_attn", ("q", "kv"))


def _fill_stack(stack: Any, weights: Weights, name: str) -> None:
    """What the encoder and the decoder have in common."""
    stack.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
    _fill_norm(stack.layer_norm, weights, f"{name}.layer_norm")
    for index, layer in enumerate(stack.layer):
        prefix = f"{name}.layers.{index}"
        _fill_attention(layer.self_attention, weights, f"{prefix}.self_attn", ("qkv",))
        _fill_norm(layer.ffn.layer_norm, weights, f"{prefix}.final_layer_norm")
        _fill_linear(layer.ffn.linear_0, weights, f"{prefix}.fc1")
        _fill_linear(layer.ffn.linear_1, weights, f"{prefix}.fc2")


def _fill_attention(attention: Any, weights: Weights, name: str, fused: tuple[str, ...]) -> None:
    """`fused` groups the projections that read the same input, and so share one matrix."""
    _fill_norm(attention.layer_norm, weights, f"{name}_layer_norm")
    *inputs, output = attention.linear
    for linear, group in zip(inputs, fused, strict=True):
        _fill_linear(linear, weights, *(f"{name}.{letter}_proj" for letter in group))
    _fill_linear(output, weights, f"{name}.out_proj")


def _fill_linear(linear: Any, weights: Weights, *names: str) -> None:
    matrices = [weights[f"{name}.weight"] for name in names]
    no_bias = np.zeros(len(matrices[0]), np.float32)  # Whisper's keys have none
    linear.weight = np.concatenate(matrices)
    linear.bias = np.concatenate([weights.get(f"{name}.bias", no_bias) for name in names])


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma, norm.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
