"""Other ways to run the same model. Neither is a dependency, and each is timed from its first token on."""

import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

from agent.errors import AgentError
from agent.lookahead.timing import Timed
from agent.models.llm.decoding import Decoding
from agent.models.onnx.sessions import thread_count
from benchmarks.latency.stock import stock_language_model

Method = Callable[[list[int], Decoding], Timed]
LOOKUP_TOKENS = 10  # as in the documentation of transformers


def prompt_lookup() -> Method:
    model, _ = stock_language_model()
    import torch

    def run(prompt: list[int], decoding: Decoding) -> Timed:
        passes: list[tuple[float, list[int]]] = []
        streamer = SimpleNamespace(
            put=lambda tokens: passes.append((time.perf_counter(), tokens.flatten().tolist())),
            end=lambda: None,
        )
        tokens = torch.tensor([prompt])
        model.generate(
            tokens,
            attention_mask=torch.ones_like(tokens),
            max_new_tokens=decoding.max_tokens,
            do_sample=False,
            prompt_lookup_num_tokens=LOOKUP_TOKENS,
            streamer=streamer,
        )
        return _after_the_first(passes[1:])  # a streamer is first given the prompt

    return run


def llama_cpp(gguf: Path) -> Method:
    try:
        from llama_cpp import Llama
    except ImportError:
        raise AgentError("--gguf needs llama.cpp: pip install llama-cpp-python") from None
    if not gguf.is_file():
        raise AgentError(f"{gguf} is not a file. `python -m scripts.smollm_gguf` makes one.")
    model = Llama(
        str(gguf), n_ctx=2048, n_threads=thread_count(), n_threads_batch=thread_count(), verbose=False
    )

    def run(prompt: list[int], decoding: Decoding) -> Timed:
        passes: list[tuple[float, list[int]]] = []
        for token in model.generate(prompt, temp=0, repeat_penalty=1):
            passes.append((time.perf_counter(), [token]))
            if token in decoding.stop_tokens or len(passes) == decoding.max_tokens:
                break
        return _after_the_first(passes)

    return run


def _after_the_first(passes: list[tuple[float, list[int]]]) -> Timed:
    reply = [token for _, tokens in passes[1:] for token in tokens]
    return Timed(reply, len(reply), len(passes) - 1, passes[-1][0] - passes[0][0])
