"""The converted models against transformers in float32. What differs is the cost of 8 bits."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from agent.models.checkpoint import Floats
from agent.models.defaults import LANGUAGE_MODEL
from agent.models.llm.tokenizer import ChatTokenizer
from agent.models.llm.tree import Tree
from agent.models.llm.tree_model import FILES, TreeModel, converted_model
from agent.models.store import fetch
from agent.text.chat import Message

pytestmark = pytest.mark.on_demand

MESSAGES = [
    Message("system", "You are the host of a small restaurant. Answer in one or two short sentences."),
    Message("user", "  Book a table for 2 at 8:30 pm,\nby the window. 谢谢!"),
    Message("assistant", "Certainly. I have booked a table for two at half past eight, by the window."),
    Message("user", "What is the capital of France, and which river runs through it?"),
    Message("assistant", "The capital of France is Paris, and the river that runs through it is the Seine."),
    Message("user", "Thank you very much. Could you remind me what time my table is booked for?"),
]


def logits_of_both(checkpoint: Path, folder: Path) -> tuple[Floats, Floats]:
    """Ours and theirs after each token of the conversation, which both must tokenise alike."""
    import torch
    from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast

    tokens = ChatTokenizer(folder).prompt(MESSAGES)
    lines = [{"role": message.role, "content": message.text} for message in MESSAGES]
    theirs = PreTrainedTokenizerFast.from_pretrained(checkpoint)
    assert tokens == theirs.apply_chat_template(lines, add_generation_prompt=True, return_dict=False)
    with torch.no_grad():
        reference = AutoModelForCausalLM.from_pretrained(checkpoint, dtype=torch.float32)
        expected = reference(torch.tensor([tokens])).logits[0].numpy()
    model = TreeModel(folder)
    cache = model.new_cache()
    first = model.forward(cache, Tree(tokens[:50]))
    cache.accept(49)
    return np.concatenate([first, model.forward(cache, Tree(tokens[50:]))]), expected


def log_softmax(logits: Floats) -> Any:
    return logits - np.logaddexp.reduce(logits.astype(np.float64), axis=1, keepdims=True)


def test_the_default_model_agrees() -> None:
    ours, theirs = map(
        log_softmax, logits_of_both(fetch(LANGUAGE_MODEL, FILES), converted_model(LANGUAGE_MODEL))
    )
    divergence = (np.exp(theirs) * (theirs - ours)).sum(axis=1)
    assert divergence.mean() < 0.015  # nats
    assert np.mean(ours.argmax(axis=1) == theirs.argmax(axis=1)) >= 0.9


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("qwen2", {"tie_word_embeddings": True}),
        ("qwen2", {"tie_word_embeddings": False, "intermediate_size": 80}),
        ("qwen3", {"tie_word_embeddings": True, "head_dim": 32}),
        ("qwen3", {"tie_word_embeddings": False, "head_dim": 128}),
        ("llama", {"num_key_value_heads": 4, "attention_bias": True, "mlp_bias": True}),
    ],
)
def test_a_tiny_random_model_agrees(
    family: str, settings: dict[str, Any], small_folder: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    monkeypatch.setenv("SPECDEMO_CACHE", str(tmp_path / "cache"))
    shape = {
        "vocab_size": 49152,
        "hidden_size": 64,
        "intermediate_size": 128,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "rope_parameters": {"rope_type": "default", "rope_theta": 500.0},
    }
    torch.manual_seed(0)
    config = AutoConfig.for_model(family, **shape | settings)
    model = AutoModelForCausalLM.from_config(config)  # type: ignore[no-untyped-call]
    # A new model's biases are all 0 and its gains all 1, which would hide a graph that ignored them.
    for name, parameter in model.named_parameters():
        parameter.data.normal_(*((1, 0.3) if "norm" in name else (0, 0.12)))
    checkpoint = tmp_path / family
    model.save_pretrained(checkpoint, max_shard_size="200KB")
    assert len(list(checkpoint.glob("*.safetensors"))) > 1
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(small_folder / name, checkpoint)

    ours, theirs = logits_of_both(checkpoint, converted_model(str(checkpoint)))
    assert np.linalg.norm(ours - theirs) < 0.04 * np.linalg.norm(theirs)
