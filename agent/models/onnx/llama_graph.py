"""A Llama-family checkpoint as an ONNX graph that reads a tree of tokens after a cached prefix.

A token's logits must not depend on what else is in its pass. Every operator but attention treats each token
alone. Attention adds up over the tokens seen, in an order that depends on the pass, and int8 activations
would amplify a difference in the last bit into a different reply. So its sums run in float64 and its result
is rounded to float16: the order of addition moves only digits forty bits below the last one kept.
"""

import shutil
from itertools import chain
from pathlib import Path

import numpy as np
from onnx import TensorProto

from agent.models.checkpoint import Architecture, Floats, Weights
from agent.models.llm.adapter import AdaptedWeights
from agent.models.onnx.graph_writer import CONTRIB, GraphWriter
from agent.models.onnx.rotated_matmul import rotated_matmul

DOUBLE, FLOAT, FLOAT16, INT64 = TensorProto.DOUBLE, TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.INT64
_EMBEDDINGS = "model.embed_tokens"
_COPIED_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")


def convert(checkpoint: Path, folder: Path, adapter: Path | None = None) -> None:
    """Fill `folder` with all that TreeModel and ChatTokenizer need."""
    architecture = Architecture.read(checkpoint)
    weights = AdaptedWeights(checkpoint, adapter) if adapter else Weights(checkpoint)
    for name in _COPIED_FILES:
        if (checkpoint / name).is_file():
            shutil.copyfile(checkpoint / name, folder / name)
    # The embeddings are outside the graph, so that they can stay on disk: a pass needs only a few rows.
    weights.write_float16(f"{_EMBEDDINGS}.weight", folder / "embeddings.f16")
    with (folder / "matrices.bin").open("wb") as matrices:
        graph = GraphWriter(matrices)
        graph.save(folder / "model.onnx", _Decoder(graph, architecture, weights).outputs())


class _Decoder:
    """In the shapes below, a pass has `width` tokens and the cache has `room` for that many before them."""

    def __init__(self, graph: GraphWriter, architecture: Architecture, weights: Weights) -> None:
        self.graph, self.model, self.weights = graph, architecture, weights
        hidden_size = weights.shape(f"{_EMBEDDINGS}.weight")[1]
        self.embedded = graph.input("embedded", FLOAT, "width", hidden_size)
        self.positions = graph.input("positions", INT64, 1, "width")
        self.rows = graph.input("rows", INT64, "rows")  # the tokens whose logits are wanted
        self.room_and_width = graph.input("room_and_width", INT64, 2)
        mask = graph.input("mask", FLOAT, "width", "room_plus_width")  # 0 where a token may look
        self.mask = graph.op("Tile", mask, graph.ints(architecture.heads // architecture.kv_heads, 1))
        size = architecture.head_size
        frequencies = float(architecture.rope_theta) ** (-np.arange(0, size, 2) / size)
        angles = np.outer(np.arange(architecture.positions), frequencies)
        self.cos, self.sin = (graph.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin))

    def outputs(self) -> list[str]:
        """The logits [rows, vocabulary], then the pass's keys and values [layers * kv_heads, width, size]."""
        graph, x = self.graph, self.embedded
        keys, values = [], []
        for index in range(self.model.layers):
            layer = f"model.layers.{index}"
            query, key, value = self.heads(self.norm(x, f"{layer}.input_layernorm"), f"{layer}.self_attn")
            keys.append(key)
            values.append(value)
            attended = self.attend(query, key, value, index)
            if index == self.model.layers - 1:  # from here on, only the rows whose logits are wanted matter
                x, attended = graph.op("Gather", x, self.rows), graph.op("Gather", attended, self.rows)
            x = graph.op("Add", x, self.linear(attended, f"{layer}.self_attn.o_proj"))
            normed = self.norm(x, f"{layer}.post_attention_layernorm")
            x = graph.op("Add", x, self.mlp(normed, f"{layer}.mlp"))
        logits = self.linear(self.norm(x, "model.norm"), _EMBEDDINGS if self.model.tied_head else "lm_head")
        return [logits, graph.op("Concat", *keys, axis=0), graph.op("Concat", *values, axis=0)]

    def heads(self, x: str, name: str) -> tuple[str, str, str]:
        """Queries, keys and values, each [heads, width, size], the first two rotated by position."""
        graph, heads, kv_heads, size = self.graph, self.model.heads, self.model.kv_heads, self.model.head_size
        projected = self.linear(x, f"{name}.q_proj", f"{name}.k_proj", f"{name}.v_proj")
        by_token = graph.reshape(projected, 1, -1, heads + 2 * kv_heads, size)
        by_head = graph.op("Transpose", by_token, perm=[0, 2, 1, 3])
        both, value = graph.split(by_head, graph.ints(heads + kv_heads, kv_heads), axis=1)
        gains = np.ones((heads + kv_heads, 1, size), np.float32)
        if self.model.family == "qwen3":
            both = self.rms_norm(both, np.ones(size, np.float32))
            gains[:heads] = self.weights[f"{name}.q_norm.weight"]
            gains[heads:] = self.weights[f"{name}.k_norm.weight"]
        gains[:heads] *= size**-0.5
        both = graph.op("Mul", both, graph.constant(gains))
        both = graph.op("RotaryEmbedding", both, self.positions, self.cos, self.sin, domain=CONTRIB)
        query, key = graph.split(both, graph.ints(heads, kv_heads), axis=1)
        return query, graph.reshape(key, kv_heads, -1, size), graph.reshape(value, kv_heads, -1, size)

    def attend(self, query: str, key: str, value: str, layer: int) -> str:
        """Attends to the cache and to the new tokens separately: joining them would copy the cache."""
        graph, heads, kv_heads, size = self.graph, self.model.heads, self.model.kv_heads, self.model.head_size
        op = graph.op
        old_keys = graph.input(f"keys{layer}", DOUBLE, kv_heads, size, "room")
        old_values = graph.input(f"values{layer}", DOUBLE, kv_heads, "room", size)
        # The heads that share a key head become more rows of one product.
        query = op("Cast", graph.reshape(query, kv_heads, -1, size), to=DOUBLE)
        new_keys = op("Cast", op("Transpose", key, perm=[0, 2, 1]), to=DOUBLE)
        new_values = op("Cast", value, to=DOUBLE)
        scores = [op("Cast", op("MatMul", query, keys), to=FLOAT) for keys in (old_keys, new_keys)]
        masked = op("Add", op("Concat", *scores, axis=2), self.mask)
        # A softmax in parts: only its sum needs float64, and its exponential is far quicker without.
        shares = op("Cast", op("Exp", op("Sub", masked, op("ReduceMax", masked, graph.ints(2)))), to=DOUBLE)
        on_old, on_new = graph.split(shares, self.room_and_width, axis=2)
        mixed = op("Add", op("MatMul", on_old, old_values), op("MatMul", on_new, new_values))
        mixed = op("Div", mixed, op("ReduceSum", shares, graph.ints(2)))
        rounded = op("Cast", op("Cast", mixed, to=FLOAT16), to=FLOAT)
        by_token = op("Transpose", graph.reshape(rounded, heads, -1, size), perm=[1, 0, 2])
        return graph.reshape(by_token, -1, heads * size)

    def mlp(self, x: str, name: str) -> str:
        op = self.graph.op
        width = self.weights.shape(f"{name}.up_proj.weight")[0]
        both = self.linear(x, f"{name}.gate_proj", f"{name}.up_proj")
        gate, up = self.graph.split(both, self.graph.ints(width, width), axis=1)
        return self.linear(op("Mul", op("Mul", gate, op("Sigmoid", gate)), up), f"{name}.down_proj")

    def linear(self, x: str, *names: str) -> str:
        """Several layers that read the same input are computed as one, side by side."""
        pieces = chain.from_iterable(self.weights.pieces(f"{name}.weight") for name in names)
        y = rotated_matmul(self.graph, x, pieces)
        if f"{names[0]}.bias" not in self.weights:
            return y
        bias = np.concatenate([self.weights[f"{name}.bias"] for name in names])
        return self.graph.op("Add", y, self.graph.constant(bias))

    def norm(self, x: str, name: str) -> str:
        return self.rms_norm(x, self.weights[f"{name}.weight"])

    def rms_norm(self, x: str, gain: Floats) -> str:
        epsilon = float(self.model.norm_epsilon)
        return self.graph.op("SimplifiedLayerNormalization", x, self.graph.constant(gain), epsilon=epsilon)
