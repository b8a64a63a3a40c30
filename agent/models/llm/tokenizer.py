"""From messages to tokens by the checkpoint's own chat template, and from tokens back to text."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from agent.errors import AgentError
from agent.models.checkpoint import read_json
from agent.text.chat import Message

# Unicode keeps these two code points for a program's own use.
_BREAK = "\ufdd0"  # put inside a control token's spelling, so that it stays text
_CURSOR = "\ufdd1"  # marks where an unfinished message stops
_NOT_TEXT = re.compile(f"[{_BREAK}{_CURSOR}\ud800-\udfff]")
_BROKEN_CHARACTER = "\ufffd"


class ChatTokenizer:
    """Only the template can write a control token. One that is spelt in a message stays plain text."""

    def __init__(self, folder: Path) -> None:
        vocabulary, config = read_json(folder / "tokenizer.json"), read_json(folder / "tokenizer_config.json")
        added = vocabulary.get("added_tokens", [])
        self._controls: dict[str, int] = {token["content"]: token["id"] for token in added}
        self._names = {name: _spelling(config.get(name)) for name in ("bos_token", "eos_token")}
        if self._names["eos_token"] not in self._controls:
            raise AgentError("The language model's tokenizer names no end token: choose an Instruct model.")
        self.end_token = self._controls[self._names["eos_token"]]
        # A reply that opens another message, or ends the document, is over too.
        self.stop_tokens = frozenset({self.end_token} | {token["id"] for token in added if token["special"]})
        spellings = "|".join(map(re.escape, sorted(self._controls, key=len, reverse=True)))
        self._control = re.compile(f"({spellings})")
        self._start_of_control = re.compile(f"(?={spellings}).", re.DOTALL)
        vocabulary.update(added_tokens=[], truncation=None, padding=None)
        self._plain = Tokenizer.from_str(json.dumps(vocabulary))
        # Every request repeats the messages of the one before.
        self._encode_piece = lru_cache(maxsize=256)(self.encode)
        try:
            self._template = _environment().from_string(_template_source(folder, config))
        except TemplateError as error:
            raise AgentError(
                "The chat template does not parse (%(cause)s): choose another model.", cause=error
            ) from error

    def encode(self, text: str) -> list[int]:
        """`text` as plain text."""
        return list(self._plain.encode(_NOT_TEXT.sub("", text), add_special_tokens=False).ids)

    def decode(self, tokens: Sequence[int]) -> str:
        """The whole characters that `tokens` spell."""
        return str(self._plain.decode(list(tokens))).replace(_BROKEN_CHARACTER, "")

    def spell(self, token: int) -> str:
        """One token, for display. A control token is ∎, and part of a character is the replacement mark."""
        return "∎" if token in self._controls.values() else str(self._plain.decode([token]))

    def prompt(self, messages: Sequence[Message], opening: str = "") -> list[int]:
        """The messages, and the start of the assistant's reply as far as `opening`."""
        texts = [self._as_text(message.text) for message in messages]
        return self._tokens(self._render(messages, texts) + self._as_text(opening))

    def unfinished(self, messages: Sequence[Message]) -> list[int]:
        """The messages as far as the last one's last character, as if more of it might follow."""
        texts = [self._as_text(message.text) for message in messages]
        texts[-1] += _CURSOR
        return self._tokens(self._render(messages, texts).partition(_CURSOR)[0])

    def _as_text(self, text: str) -> str:
        return self._start_of_control.sub(rf"\g<0>{_BREAK}", _NOT_TEXT.sub("", text))

    def _render(self, messages: Sequence[Message], texts: list[str]) -> str:
        lines = [
            {"role": message.role, "content": text} for message, text in zip(messages, texts, strict=True)
        ]
        try:
            return self._template.render(
                messages=lines, add_generation_prompt=True, enable_thinking=False, **self._names
            )
        except TemplateError as error:
            raise AgentError(
                "The chat template refused the conversation (%(cause)s): choose another model.", cause=error
            ) from error

    def _tokens(self, rendered: str) -> list[int]:
        tokens = []
        for piece in self._control.split(rendered):
            tokens += [self._controls[piece]] if piece in self._controls else self._encode_piece(piece)
        return tokens


class TextStream:
    """Turns a reply's tokens into text as they come. A character spread over tokens waits for its last."""

    def __init__(self, tokenizer: ChatTokenizer) -> None:
        self._tokenizer = tokenizer
        self._tokens: list[int] = []
        self._sent = 0

    def add(self, token: int) -> str:
        self._tokens.append(token)
        text = self._tokenizer.decode(self._tokens)[self._sent :]
        self._sent += len(text)
        return text


def _spelling(token: str | dict[str, Any] | None) -> str:
    return str(token["content"]) if isinstance(token, dict) else token or ""


def _template_source(folder: Path, config: dict[str, Any]) -> str:
    if (file := folder / "chat_template.jinja").is_file():
        return file.read_text(encoding="utf-8")
    source = config.get("chat_template")
    if isinstance(source, list):
        source = next((entry["template"] for entry in source if entry["name"] == "default"), None)
    if not source:
        raise AgentError("The language model has no chat template: choose its Instruct version.")
    return str(source)


def _environment() -> ImmutableSandboxedEnvironment:
    """Set up as transformers does it. The sandbox is there because a template is untrusted code."""

    def raise_exception(message: str) -> NoReturn:
        raise TemplateError(message)

    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    environment.globals["raise_exception"] = raise_exception
    return environment
