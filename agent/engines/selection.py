"""Chooses among the engines of table.py, by a Selection and the environment. See .env.example."""

import logging
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agent.engines.own.names import Code, code_in
from agent.engines.table import ENGINES, Model, Row
from agent.environment import environment
from agent.errors import AgentError
from agent.models import defaults
from agent.text.words import LANGUAGES

KINDS = ("stt", "llm", "tts")
LOCAL = {"stt": "whisper", "llm": "local", "tts": "piper"}  # the defaults
HOSTED = {"stt": "openai", "llm": "openai", "tts": "edge"}  # what `--hosted` chooses
CHOICES = {kind: tuple(row.choice for row in ENGINES if row.kind == kind) for kind in KINDS}
VOICES = tuple(voice for row in ENGINES for voice in row.voices)
BUILT_IN_DRAFTER = "built-in drafter"
OWN = "own"  # the choice of an engine that the user wrote. No Selection can have it
DETECTOR = "end detector"
own_hosts: dict["Spec", str] = {}  # where the user's engines send to. Known only once they have loaded
# Only the engine that the environment chooses gets these, so no service gets a local model's name.
_MODEL_VARIABLES = {
    "stt": ("SPECDEMO_STT_MODEL",),
    "llm": ("SPECDEMO_LLM_MODEL",),
    "tts": ("SPECDEMO_VOICE", "SPECDEMO_VOICE_ZH"),
}


@dataclass(frozen=True)
class Selection:
    """The engines that a conversation asks for. For a field that is None, the environment decides."""

    language: str = "en"
    stt: str | None = None
    llm: str | None = None
    tts: str | None = None
    voice: str | None = None  # of edge-tts
    documents: bool = False  # whether the models for RAG are wanted too
    examples: bool = False  # whether the persona's example sentences need the embedder
    free_text: bool = True  # whether a language model writes some of the persona's replies

    def __post_init__(self) -> None:
        for name, choices in {"language": LANGUAGES, **CHOICES, "voice": VOICES}.items():
            if getattr(self, name) is not None:
                _one_of(choices, name, getattr(self, name))

    @classmethod
    def taken_from(cls, query: dict[str, str]) -> "Selection":
        """Removes its own fields from a socket's query, and leaves the rest."""
        chosen: dict[str, Any] = {
            name: query.pop(name) for name in ("language", *KINDS, "voice") if name in query
        }
        return cls(**chosen)


@dataclass(frozen=True)
class Spec:
    """One engine with one model."""

    kind: str
    choice: str
    model: str
    code: Code | None = None  # of an engine that the user wrote

    @property
    def row(self) -> Row:
        """RAG's models use the rows of the language models. An unknown choice has an empty row."""
        kind = self.kind if self.kind in KINDS else "llm"
        rows = (row for row in ENGINES if (row.kind, row.choice) == (kind, self.choice))
        return next(rows, Row(kind, self.choice, "", ""))

    @property
    def hosted(self) -> bool:
        return self.row.host is not None

    @property
    def asks_first(self) -> bool:
        """Whether its download needs a yes. Naming it in the environment is one."""
        return self.row.asks_first and self.choice != default_choice(self.kind)


EMBEDDER = Spec("embedder", "local", defaults.EMBEDDER)
READER = Spec("reader", "local", defaults.READER)
RERANKERS = tuple(
    Spec("reranker", "local", model)
    for model in (defaults.RERANKER, defaults.MULTILINGUAL_RERANKER, defaults.JUDGE)
)


def default_choice(kind: str) -> str:
    name = _variable_of(kind)
    if own_engine(kind):
        return OWN
    if (choice := environment().text(name) or LOCAL[kind]) not in CHOICES[kind]:
        raise AgentError(
            "%(name)s must be one of %(choices)s, or name your own class as in module:Class or "
            "file.py:Class, not %(given)s.",
            name=name,
            choices=", ".join(CHOICES[kind]),
            given=repr(choice[-40:]),
        )
    return choice


def own_engine(kind: str) -> Spec | None:
    """The engine of this kind that the user wrote, if the environment names one."""
    code = code_in(_variable_of(kind))
    return Spec(kind, OWN, code.title, code) if code else None


def kinds_in_use() -> tuple[str, ...]:
    return (*KINDS, DETECTOR) if environment().end_detector else KINDS


def choose_hosted() -> None:
    """Replaces the local engines, and drops the models that were named for them."""
    for kind, choice in HOSTED.items():
        name = _variable_of(kind)
        if own_engine(kind) or Spec(kind, environment().text(name), "").hosted:
            continue
        for variable in _MODEL_VARIABLES[kind]:
            model = os.environ.get(variable, "")
            if model and (os.environ.get(name) or _is_local(kind, model)):
                del os.environ[variable]
                advice = "--hosted ignores %s, which is for a local engine unless you also set %s=%s."
                logging.getLogger(__name__).warning(advice, variable, name, choice)
        os.environ[name] = choice


def _is_local(kind: str, model: str) -> bool:
    """A local model is a hub name or a path. Every voice of edge-tts has Neural in its name."""
    return "/" in model or "\\" in model or Path(model).exists() or (kind == "tts" and "Neural" not in model)


def configured(kind: str, selection: Selection) -> Spec:
    if not getattr(selection, kind, None) and (own := own_engine(kind)):
        return own
    if kind == DETECTOR:
        raise AgentError(
            "%(variable)s must name your own class, as in module:Class or file.py:Class.",
            variable=_variable_of(kind),
        )
    spec, _ = speaker_of("en", Spec(kind, getattr(selection, kind) or default_choice(kind), ""))
    if spec.row.only_english and selection.language != "en":
        raise AgentError(spec.row.only_english)
    if selection.voice and selection.voice in spec.row.voices:
        return replace(spec, model=selection.voice)
    return spec


def drafter() -> Spec:
    """The extractive reader, unless a generative drafter is named.

    That is a local model or adapter, "openai" for the hosted model, or "openai:NAME" for another there.
    """
    if not (named := environment().drafter):
        return READER
    choice, _, model = named.partition(":")
    if choice != HOSTED["llm"]:
        return Spec("drafter", "local", named)
    return Spec("drafter", choice, model or configured("llm", Selection(llm=choice)).model)


def speaker_of(language: str, instead_of: Spec) -> tuple[Spec, int]:
    """This engine's model for `language`, and its download in megabytes."""
    if instead_of.code:
        return instead_of, 0
    models = instead_of.row.models
    model = models.get(language) or models.get("en") or Model(instead_of.choice)
    variables = _MODEL_VARIABLES[instead_of.kind]
    variable = model.variable or variables[0]
    is_anothers = variable in variables and instead_of.choice != default_choice(instead_of.kind)
    named = "" if is_anothers else environment().text(variable)
    return replace(instead_of, model=named or model.name), model.megabytes


def destination(spec: Spec) -> str | None:
    """The host that this engine sends to, or None for one that runs here."""
    return spec.row.host() if spec.row.host else own_hosts.get(spec)


def _variable_of(kind: str) -> str:
    return "SPECDEMO_" + kind.upper().replace(" ", "_")


def _one_of(choices: tuple[str, ...], name: str, value: str) -> str:
    if value not in choices:
        raise AgentError(
            "%(name)s must be one of %(choices)s, not %(given)s.",
            name=name,
            choices=", ".join(choices),
            given=repr(value[:40]),
        )
    return value
