"""Sentence embeddings from a BERT checkpoint: the mean of its last states, scaled to length one."""

import shutil
from pathlib import Path

import numpy as np
from onnx import TensorProto
from tokenizers import Tokenizer

from agent.errors import AgentError
from agent.models import defaults, store
from agent.models.checkpoint import Floats, Weights, read_json
from agent.models.onnx.bert_layers import BERT, Layers
from agent.models.onnx.graph_writer import GraphWriter
from agent.models.onnx.sessions import open_session
from agent.models.progress import OnProgress, Progress, ignore_progress

FILES = ("config.json", "model.safetensors", "tokenizer.json")
MOST_TOKENS = 128  # what the default model was trained on


class Embedder:
    def __init__(self, folder: Path) -> None:
        self.size: int = read_json(folder / "config.json")["hidden_size"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        self._words = np.memmap(folder / "words.f16", np.float16, "r").reshape(-1, self.size)
        self._session = open_session(folder / "model.onnx")

    @classmethod
    def load(cls, source: str = defaults.EMBEDDER, on_progress: OnProgress = ignore_progress) -> "Embedder":
        folder = store.converted(source, "embedder-v1", FILES, _convert, on_progress)
        on_progress(Progress(source, "loading"))
        embedder = cls(folder)
        on_progress(Progress(source, "ready"))
        return embedder

    def embed(self, text: str) -> Floats:
        """Takes one text: on a CPU a batch is no faster, and would keep urgent work waiting."""
        tokens = self._tokenizer.encode(text.encode(errors="replace").decode()).ids
        inputs = {"words": self._words[tokens][None].astype(np.float32), "positions": np.arange(len(tokens))}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))


def _convert(checkpoint: Path, folder: Path) -> None:
    config, weights = read_json(checkpoint / "config.json"), Weights(checkpoint)
    if config.get("model_type") != "bert":
        raise AgentError(
            "%(checkpoint)s is not a BERT model. Use one such as %(example)s.",
            checkpoint=checkpoint,
            example=defaults.EMBEDDER,
        )
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(checkpoint / name, folder / name)
    weights.write_float16("embeddings.word_embeddings.weight", folder / "words.f16")
    with (folder / "matrices.bin").open("wb") as matrices:
        graph = GraphWriter(matrices)
        layers = Layers(graph, weights, config["num_attention_heads"], config["layer_norm_eps"])
        by_position = weights["embeddings.position_embeddings.weight"][:MOST_TOKENS]
        table = graph.constant(by_position + weights["embeddings.token_type_embeddings.weight"][0])
        x = graph.input("words", TensorProto.FLOAT, 1, "tokens", config["hidden_size"])
        positions = graph.input("positions", TensorProto.INT64, "tokens")
        x = layers.norm(graph.op("Add", x, graph.op("Gather", table, positions)), "embeddings.LayerNorm")
        for index in range(config["num_hidden_layers"]):
            x = layers.layer(x, f"encoder.layer.{index}", BERT)
        graph.save(folder / "model.onnx", [x])
