"""Which part of a long conversation the model gets to read.

It depends only on the messages, never on what is cached, so the same request always gets the same reply.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent.errors import AgentError
from agent.models.llm.tokenizer import ChatTokenizer
from agent.text.chat import Message

_TEMPLATE_TOKENS = 5  # about what a chat template adds to a message


def fit(messages: Sequence[Message], tokenizer: ChatTokenizer, limit: int, stride: int) -> list[Message]:
    """The system prompt and the latest turns, within `limit` tokens.

    Dropping a turn invalidates the cache after it, so turns are dropped about `stride` tokens at a time.
    """
    if len(tokenizer.prompt(messages)) <= limit:
        return list(messages)
    system = list(messages[:1]) if messages[0].role == "system" else []
    history = messages[len(system) :]
    lengths = [len(tokenizer.encode(message.text)) for message in history]
    for start in _cuts(history, lengths, stride):
        kept = [*system, *history[start:]]
        if sum(lengths[start:]) <= limit and len(tokenizer.prompt(kept)) <= limit:
            return kept
    for last in history[-1:]:
        tokens = tokenizer.encode(last.text)[-limit:]
        while tokens:
            kept = [*system, replace(last, text=tokenizer.decode(tokens))]
            excess = len(tokenizer.prompt(kept)) - limit
            if excess <= 0:
                return kept
            del tokens[:excess]
    raise AgentError(
        "The system prompt fills the language model's %(limit)s tokens of prompt: shorten it.", limit=limit
    )


def _cuts(history: Sequence[Message], lengths: Sequence[int], stride: int) -> Iterator[int]:
    """The turns at which the history may be cut. They do not move as the history grows."""
    since_cut = 0
    turns = [index for index, message in enumerate(history) if message.role == "user"]
    for index, message in enumerate(history):
        if message.role == "user" and (since_cut >= stride or index == turns[-1]):
            yield index
            since_cut = 0
        since_cut += lengths[index] + _TEMPLATE_TOKENS
