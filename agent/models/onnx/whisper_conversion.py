"""Turns a Whisper checkpoint, as its publisher stores it, into two ONNX graphs.

The graphs are our own because the decoder has to check several guessed tokens in one pass, and to
pause between passes. Ready-made runtimes decode a whole transcript in one call.

The decoder's weights have 8 bits, because a narrow pass is limited by reading them. The encoder's stay
float32: its pass is wide, and then the float kernel is the faster one on a processor without VNNI.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from agent.errors import AgentError
from agent.models.checkpoint import Weights, read_json
from agent.models.onnx.graph_writer import CONTRIB, GraphWriter

RECIPE = "whisper-onnx-3"
_SETTINGS = ("config.json", "generation_config.json", "tokenizer.json")
CHECKPOINT_FILES = (*_SETTINGS, "model.safetensors")


def convert(checkpoint: Path, out: Path) -> None:
    config = read_json(checkpoint / "config.json")
    if config.get("model_type") != "whisper":
        raise AgentError(
            "%(checkpoint)s is not a Whisper model. Use one such as openai/whisper-base.",
            checkpoint=checkpoint,
        )
    weights = Weights(checkpoint)
    for name, build in (("encoder", _Network.encoder), ("decoder", _Network.decoder)):
        with (out / f"{name}.weights").open("wb") as matrices:
            graph = GraphWriter(matrices)
            graph.save(out / f"{name}.onnx", build(_Network(graph, weights, config)))
    for file in _SETTINGS:
        shutil.copyfile(checkpoint / file, out / file)


class _Network:
    """Values are the names of tensors. A cache is each layer's keys and values: (1, head, position, size)."""

    def __init__(self, graph: GraphWriter, weights: Weights, config: dict[str, Any]) -> None:
        self._graph = graph
        self._weights = weights
        self._config = config
        self._heads: int = config["decoder_attention_heads"]
        self._head_size: int = config["d_model"] // self._heads

    def encoder(self) -> list[str]:
        """From a spectrogram to the states, and to the cache through which the decoder reads them."""
        graph = self._graph
        x = graph.input("mel", TensorProto.FLOAT, 1, self._config["num_mel_bins"], "frames")
        for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
            x = graph.op("Conv", x, *self._weight_and_bias(name), pads=[1, 1], strides=[stride])
            x = graph.op("Gelu", x, domain=CONTRIB)
        x = self._add_positions(graph.op("Transpose", x, perm=[0, 2, 1]), "encoder")
        for index in range(self._config["encoder_layers"]):
            layer = f"encoder.layers.{index}"
            normed = self._norm(x, f"{layer}.self_attn_layer_norm")
            cache = [self._linear(normed, f"{layer}.self_attn.{kind}_proj") for kind in "kv"]
            x = graph.op("Add", x, self._attend(normed, f"{layer}.self_attn", cache))
            x = graph.op("Add", x, self._feed_forward(x, layer))
        outputs = [states := self._norm(x, "encoder.layer_norm")]
        for index in range(self._config["decoder_layers"]):
            outputs += self._cache_of(states, f"decoder.layers.{index}.encoder_attn")
        return outputs

    def decoder(self) -> list[str]:
        """From new tokens to the logits of the chosen `rows`, and to the text's cache with them added."""
        graph = self._graph
        tokens = graph.input("tokens", TensorProto.INT64, 1, "new")
        mask = graph.input("mask", TensorProto.FLOAT, 1, 1, "new", "total")
        audio_bias = graph.input("audio_bias", TensorProto.FLOAT, 1, 1, "new", "audio")
        embeddings = self._weights["model.decoder.embed_tokens.weight"]
        x = graph.op("Gather", graph.constant(embeddings.astype(np.float16)), tokens)
        x = self._add_positions(graph.op("Cast", x, to=TensorProto.FLOAT), "decoder")
        text_cache: list[str] = []
        for index in range(self._config["decoder_layers"]):
            layer = f"decoder.layers.{index}"
            normed = self._norm(x, f"{layer}.self_attn_layer_norm")
            cached, added = self._cache_input("text", index), self._cache_of(normed, f"{layer}.self_attn")
            text_cache += [
                graph.op("Concat", old, new, axis=2) for old, new in zip(cached, added, strict=True)
            ]
            x = graph.op("Add", x, self._attend(normed, f"{layer}.self_attn", text_cache[-2:], mask))
            normed = self._norm(x, f"{layer}.encoder_attn_layer_norm")
            audio_cache = self._cache_input("audio", index)
            x = graph.op("Add", x, self._attend(normed, f"{layer}.encoder_attn", audio_cache, audio_bias))
            x = graph.op("Add", x, self._feed_forward(x, layer))
        x = graph.op("Gather", x, graph.input("rows", TensorProto.INT64, "wanted"), axis=1)
        # What follows the end token are languages, tasks and timestamps: never part of a transcript.
        writable = embeddings[: self._config["eos_token_id"] + 1]
        return [graph.matmul(self._norm(x, "decoder.layer_norm"), np.array_split(writable, 16)), *text_cache]

    def _cache_input(self, name: str, layer: int) -> list[str]:
        shape = (1, self._heads, name, self._head_size)
        return [self._graph.input(f"{name}.{2 * layer + kind}", TensorProto.FLOAT, *shape) for kind in (0, 1)]

    def _cache_of(self, x: str, name: str) -> list[str]:
        flat = [self._linear(x, f"{name}.{kind}_proj") for kind in "kv"]
        by_head = [self._graph.reshape(value, 1, -1, self._heads, self._head_size) for value in flat]
        return [self._graph.op("Transpose", value, perm=[0, 2, 1, 3]) for value in by_head]

    def _attend(self, x: str, name: str, cache: Sequence[str], bias: str = "") -> str:
        inputs = (self._linear(x, f"{name}.q_proj"), *cache, "", "", bias)
        mixed = self._graph.op("MultiHeadAttention", *inputs, domain=CONTRIB, num_heads=self._heads)
        return self._linear(mixed, f"{name}.out_proj")

    def _feed_forward(self, x: str, layer: str) -> str:
        x = self._linear(self._norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        return self._linear(self._graph.op("Gelu", x, domain=CONTRIB), f"{layer}.fc2")

    def _add_positions(self, x: str, stack: str) -> str:
        table = self._graph.constant(self._weights[f"model.{stack}.embed_positions.weight"])
        positions = self._graph.input("positions", TensorProto.INT64, "new")
        return self._graph.op("Add", x, self._graph.op("Gather", table, positions))

    def _linear(self, x: str, name: str) -> str:
        if name.startswith("encoder") or name.endswith(("encoder_attn.k_proj", "encoder_attn.v_proj")):
            x = self._graph.op("MatMul", x, self._graph.constant(self._weights[f"model.{name}.weight"].T))
        else:
            x = self._graph.matmul(x, self._weights.pieces(f"model.{name}.weight"))
        if (bias := f"model.{name}.bias") not in self._weights:
            return x
        return self._graph.op("Add", x, self._graph.constant(self._weights[bias]))

    def _norm(self, x: str, name: str) -> str:
        return self._graph.op("LayerNormalization", x, *self._weight_and_bias(name))

    def _weight_and_bias(self, name: str) -> list[str]:
        return [self._graph.constant(self._weights[f"model.{name}.{part}"]) for part in ("weight", "bias")]
