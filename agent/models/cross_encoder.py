"""BERT and RoBERTa models that read a question and a text together: a reranker, and an extractive reader."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from onnx import TensorProto
from tokenizers import Encoding, Tokenizer

from agent.errors import AgentError
from agent.models import store
from agent.models.checkpoint import Floats, Weights, read_json
from agent.models.embedder import FILES
from agent.models.onnx.bert_layers import BERT, Layers
from agent.models.onnx.graph_writer import GraphWriter
from agent.models.onnx.rotated_matmul import rotated_matmul
from agent.models.onnx.sessions import open_session
from agent.models.progress import OnProgress, Progress, ignore_progress

MOST_TOKENS = 256
LONGEST_SPAN = 30  # tokens
_CLASSIFIERS = {
    "bert": ("bert.pooler.dense", "classifier"),
    "roberta": ("classifier.dense", "classifier.out_proj"),
}


class _CrossEncoder:
    def __init__(self, folder: Path) -> None:
        size = read_json(folder / "config.json")["hidden_size"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        self._words = np.memmap(folder / "words.f16", np.float16, "r").reshape(-1, size)
        self._session = open_session(folder / "model.onnx")

    @classmethod
    def load(cls, source: str, on_progress: OnProgress = ignore_progress) -> Self:
        folder = store.converted(source, "cross-encoder-v1", FILES, _convert, on_progress)
        on_progress(Progress(source, "loading"))
        model = cls(folder)
        on_progress(Progress(source, "ready"))
        return model

    def _pass(self, question: str, text: str) -> tuple[Encoding, Floats, Floats]:
        """The tokens, and each one's logits and last state. A pass is short, so urgent work waits little."""
        question, text = (part.encode(errors="replace").decode() for part in (question, text))
        pair = self._tokenizer.encode(question, text)
        inputs = {
            "words": self._words[pair.ids][None].astype(np.float32),
            "positions": np.arange(len(pair)),
            "types": np.array(pair.type_ids, np.int64),
        }
        logits, states = self._session.run(None, inputs)
        return pair, logits[0], states[0]


@dataclass(frozen=True)
class Relevance:
    logit: float  # the log odds that the text answers the question
    vector: Floats  # an embedding of the text as read with the question
    tokens: int


class Reranker(_CrossEncoder):
    def judge(self, question: str, text: str) -> Relevance:
        pair, logits, states = self._pass(question, text)
        mean = states.mean(axis=0)
        return Relevance(float(logits[0, 0]), mean / np.linalg.norm(mean), len(pair))


@dataclass(frozen=True)
class Span:
    start: int  # in code points
    end: int
    log_probability: float
    tokens: int  # that were read


class Reader(_CrossEncoder):
    def find(self, question: str, text: str, heading: str = "") -> Span:
        """The likeliest answer in `text`. The heading is read too, but is never the answer."""
        lead = f"{heading}: " if heading else ""
        pair, logits, _ = self._pass(question, lead + text)
        places = zip(pair.sequence_ids, pair.offsets, strict=True)
        inside = [
            n for n, (part, (start, end)) in enumerate(places) if part == 1 and end > max(start, len(lead))
        ]
        if not inside:
            return Span(0, 0, -np.inf, len(pair))
        # The model points at the first token when the text has no answer, so that token takes its share.
        logits = logits[[0, *inside]]
        starts, ends = (logits - np.logaddexp.reduce(logits))[1:].T
        lengths = np.arange(len(inside)) - np.arange(len(inside))[:, None]
        scores = np.where((lengths >= 0) & (lengths < LONGEST_SPAN), starts[:, None] + ends, -np.inf)
        first, last = np.unravel_index(scores.argmax(), scores.shape)
        start, end = pair.offsets[inside[first]][0] - len(lead), pair.offsets[inside[last]][1] - len(lead)
        return Span(max(start, 0), end, float(scores[first, last]), len(pair))


class _RotatedLayers(Layers):
    """A pass is about a hundred tokens wide, where this product is the fastest."""

    def linear(self, x: str, name: str) -> str:
        graph, bias = self._graph, self._weights[f"{name}.bias"]
        rows = rotated_matmul(graph, x, self._weights.pieces(f"{name}.weight"))
        return graph.op("Add", graph.reshape(rows, 1, -1, len(bias)), graph.constant(bias))


def _convert(checkpoint: Path, folder: Path) -> None:
    config, weights = read_json(checkpoint / "config.json"), Weights(checkpoint)
    if config.get("model_type") not in ("bert", "roberta", "xlm-roberta"):
        raise AgentError("%(checkpoint)s is not a BERT or RoBERTa model.", checkpoint=checkpoint)
    # RoBERTa counts positions from after its padding token.
    body, first = ("bert", 0) if config["model_type"] == "bert" else ("roberta", config["pad_token_id"] + 1)
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(checkpoint / name, folder / name)
    weights.write_float16(f"{body}.embeddings.word_embeddings.weight", folder / "words.f16")
    with (folder / "matrices.bin").open("wb") as matrices:
        graph = GraphWriter(matrices)
        layers = _RotatedLayers(graph, weights, config["num_attention_heads"], config["layer_norm_eps"])
        x = graph.input("words", TensorProto.FLOAT, 1, "tokens", config["hidden_size"])
        for name, table in {
            "positions": weights[f"{body}.embeddings.position_embeddings.weight"][first:][:MOST_TOKENS],
            "types": weights[f"{body}.embeddings.token_type_embeddings.weight"][[0, -1]],  # RoBERTa has one
        }.items():
            rows = graph.op("Gather", graph.constant(table), graph.input(name, TensorProto.INT64, "tokens"))
            x = graph.op("Add", x, rows)
        x = layers.norm(x, f"{body}.embeddings.LayerNorm")
        for index in range(config["num_hidden_layers"]):
            x = layers.layer(x, f"{body}.encoder.layer.{index}", BERT)
        if "qa_outputs.weight" in weights:
            logits = layers.linear(x, "qa_outputs")
        else:
            pooler, head = _CLASSIFIERS[body]
            logits = layers.linear(graph.op("Tanh", layers.linear(x, pooler)), head)
        graph.save(folder / "model.onnx", [logits, x])
