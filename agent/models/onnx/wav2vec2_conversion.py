"""Turns a wav2vec2 checkpoint into the two ONNX graphs of wav2vec2.py."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from agent.errors import AgentError
from agent.models import defaults
from agent.models.checkpoint import Weights, read_json
from agent.models.onnx.bert_layers import LayerNames, Layers
from agent.models.onnx.graph_writer import CONTRIB, GraphWriter

RECIPE = "wav2vec2-v1"
CHECKPOINT_FILES = ("config.json", "vocab.json", "model.safetensors")

_CONVOLUTIONS = "wav2vec2.feature_extractor.conv_layers"
_EXPECTED = {
    "model_type": "wav2vec2",
    "feat_extract_norm": "group",
    "do_stable_layer_norm": False,
    "conv_bias": False,
    "conv_kernel": [10, 3, 3, 3, 3, 2, 2],
    "conv_stride": [5, 2, 2, 2, 2, 2, 2],
}
_NAMES = LayerNames(
    ("attention.q_proj", "attention.k_proj", "attention.v_proj"),
    "attention.out_proj",
    "layer_norm",
    "feed_forward.intermediate_dense",
    "feed_forward.output_dense",
    "final_layer_norm",
)


def convert(checkpoint: Path, out: Path) -> None:
    config, weights = read_json(checkpoint / "config.json"), Weights(checkpoint)
    if any(config.get(name) != value for name, value in _EXPECTED.items()):
        raise AgentError(
            "%(checkpoint)s is not built like %(example)s. Use such a model.",
            checkpoint=checkpoint,
            example=defaults.ACOUSTIC_MODEL,
        )
    shutil.copyfile(checkpoint / "vocab.json", out / "vocab.json")
    taps, gain, bias = (
        weights[f"{_CONVOLUTIONS}.0.{name}"]
        for name in ("conv.weight", "layer_norm.weight", "layer_norm.bias")
    )
    np.savez(out / "first_layer.npz", taps=taps[:, 0], gain=gain, bias=bias)
    for name, build in (("features", _features), ("encoder", _encoder)):
        with (out / f"{name}.weights").open("wb") as matrices:
            graph = GraphWriter(matrices)
            layers = Layers(graph, weights, config["num_attention_heads"], config["layer_norm_eps"])
            graph.save(out / f"{name}.onnx", [build(graph, layers, weights, config)])


def _features(graph: GraphWriter, layers: Layers, weights: Weights, config: dict[str, Any]) -> str:
    channels, taps = config["conv_dim"][0], config["conv_kernel"][0]
    x = graph.input("samples", TensorProto.FLOAT, 1, 1, "samples")
    first = (
        graph.input("taps", TensorProto.FLOAT, channels, 1, taps),
        graph.input("bias", TensorProto.FLOAT, channels),
    )
    for index, stride in enumerate(config["conv_stride"]):
        own = [graph.constant(weights[f"{_CONVOLUTIONS}.{index}.conv.weight"])] if index else first
        x = graph.op("Gelu", graph.op("Conv", x, *own, strides=[stride]), domain=CONTRIB)
    x = layers.norm(graph.op("Transpose", x, perm=[0, 2, 1]), "wav2vec2.feature_projection.layer_norm")
    return layers.linear(x, "wav2vec2.feature_projection.projection")


def _encoder(graph: GraphWriter, layers: Layers, weights: Weights, config: dict[str, Any]) -> str:
    x = graph.input("features", TensorProto.FLOAT, 1, "frames", config["hidden_size"])
    # Positions come from a wide convolution, whose kernel is stored as a length and a direction.
    length, direction, bias = (
        weights[f"wav2vec2.encoder.pos_conv_embed.conv.{name}"] for name in ("weight_g", "weight_v", "bias")
    )
    kernel = length * direction / np.sqrt((direction**2).sum(axis=(0, 1), keepdims=True))
    taps = kernel.shape[2]
    positions = graph.op(
        "Conv",
        graph.op("Transpose", x, perm=[0, 2, 1]),
        graph.constant(kernel),
        graph.constant(bias),
        group=config["num_conv_pos_embedding_groups"],
        pads=[taps // 2, (taps - 1) // 2],
    )
    positions = graph.op("Transpose", graph.op("Gelu", positions, domain=CONTRIB), perm=[0, 2, 1])
    x = layers.norm(graph.op("Add", x, positions), "wav2vec2.encoder.layer_norm")
    for index in range(config["num_hidden_layers"]):
        x = layers.layer(x, f"wav2vec2.encoder.layers.{index}", _NAMES)
    return graph.op("LogSoftmax", layers.linear(x, "lm_head"))
