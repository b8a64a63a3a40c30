"""The transformer layer of BERT and wav2vec2, which normalises after each residual connection."""

from typing import NamedTuple

from agent.models.checkpoint import Weights
from agent.models.onnx.graph_writer import CONTRIB, GraphWriter


class LayerNames(NamedTuple):
    query_key_value: tuple[str, str, str]
    attended: str
    first_norm: str
    widened: str
    narrowed: str
    second_norm: str


BERT = LayerNames(
    ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attention.output.dense",
    "attention.output.LayerNorm",
    "intermediate.dense",
    "output.dense",
    "output.LayerNorm",
)


class Layers:
    def __init__(self, graph: GraphWriter, weights: Weights, heads: int, epsilon: float) -> None:
        self._graph, self._weights, self._heads, self._epsilon = graph, weights, heads, epsilon

    def linear(self, x: str, name: str) -> str:
        product = self._graph.matmul(x, self._weights.pieces(f"{name}.weight"))
        return self._graph.op("Add", product, self._graph.constant(self._weights[f"{name}.bias"]))

    def norm(self, x: str, name: str) -> str:
        gain_and_bias = [self._graph.constant(self._weights[f"{name}.{p}"]) for p in ("weight", "bias")]
        return self._graph.op("LayerNormalization", x, *gain_and_bias, epsilon=self._epsilon)

    def layer(self, x: str, layer: str, names: LayerNames) -> str:
        op = self._graph.op
        parts = [self.linear(x, f"{layer}.{name}") for name in names.query_key_value]
        mixed = op("MultiHeadAttention", *parts, domain=CONTRIB, num_heads=self._heads)
        x = op("Add", x, self.linear(mixed, f"{layer}.{names.attended}"))
        x = self.norm(x, f"{layer}.{names.first_norm}")
        wide = op("Gelu", self.linear(x, f"{layer}.{names.widened}"), domain=CONTRIB)
        x = op("Add", x, self.linear(wide, f"{layer}.{names.narrowed}"))
        return self.norm(x, f"{layer}.{names.second_norm}")
