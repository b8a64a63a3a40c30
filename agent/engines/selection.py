"""The engines that can be chosen, and how the environment chooses among them. See .env.example."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agent.engines.hosted.addresses import EDGE_HOST, OPENAI_HOST, host_of
from agent.errors import AgentError
from agent.models import defaults
from agent.text.words import LANGUAGES

KINDS = ("stt", "llm", "tts")
LOCAL = {"stt": "whisper", "llm": "local", "tts": "piper"}
HOSTED = {"stt": "openai", "llm": "openai", "tts": "edge"}
CHOICES: dict[str, tuple[str, ...]] = {kind: (LOCAL[kind], HOSTED[kind]) for kind in KINDS}
CHOICES["stt"] += ("ctc",)

EDGE_VOICES = (
    *("en-US-AriaNeural", "en-US-GuyNeural", "en-GB-SoniaNeural", "en-GB-RyanNeural"),
    *("zh-CN-XiaoxiaoNeural", "zh-CN-YunxiNeural", "zh-CN-XiaoyiNeural", "zh-CN-YunyangNeural"),
)


@dataclass(frozen=True)
class Selection:
    """What a conversation asks for. Whatever is None is as the environment says."""

    language: str = "en"
    stt: str | None = None
    llm: str | None = None
    tts: str | None = None
    voice: str | None = None  # of edge-tts
    documents: bool = False  # whether the models for RAG are wanted too

    def __post_init__(self) -> None:
        for name, choices in {"language": LANGUAGES, **CHOICES, "voice": EDGE_VOICES}.items():
            if getattr(self, name) is not None:
                _one_of(choices, name, getattr(self, name))

    @classmethod
    def taken_from(cls, query: dict[str, str]) -> "Selection":
        """Leaves the rest of a socket's query."""
        chosen: dict[str, Any] = {
            name: query.pop(name) for name in ("language", *KINDS, "voice") if name in query
        }
        return cls(**chosen)


@dataclass(frozen=True)
class Spec:
    kind: str
    choice: str
    model: str

    @property
    def hosted(self) -> bool:
        return self.choice == HOSTED.get(self.kind, HOSTED["llm"])


EMBEDDER = Spec("embedder", "local", defaults.EMBEDDER)
BUILT_IN_DRAFTER = "built-in drafter"


@dataclass(frozen=True)
class _Model:
    variable: str | None
    default: str
    megabytes: int = 0


_MODELS = {
    ("stt", "whisper", "en"): _Model(None, defaults.RECOGNISER, 290),
    ("stt", "ctc", "en"): _Model(None, defaults.ACOUSTIC_MODEL, 650),
    ("stt", "openai", "en"): _Model("SPECDEMO_OPENAI_STT_MODEL", "gpt-transcribe"),
    ("llm", "local", "en"): _Model(None, defaults.LANGUAGE_MODEL, 730),
    ("llm", "local", "zh"): _Model("SPECDEMO_LLM_MODEL_ZH", "Qwen/Qwen2.5-0.5B-Instruct", 1000),
    ("llm", "openai", "en"): _Model("SPECDEMO_OPENAI_LLM_MODEL", "gpt-5.4-mini"),
    ("tts", "piper", "en"): _Model(None, defaults.VOICE, 65),
    ("tts", "piper", "zh"): _Model("SPECDEMO_VOICE_ZH", "zh_CN-huayan-medium", 65),
    ("tts", "edge", "en"): _Model("SPECDEMO_EDGE_VOICE", "en-US-AriaNeural"),
    ("tts", "edge", "zh"): _Model("SPECDEMO_EDGE_VOICE_ZH", "zh-CN-XiaoxiaoNeural"),
}
_MODEL_VARIABLES = {"stt": "SPECDEMO_STT_MODEL", "llm": "SPECDEMO_LLM_MODEL", "tts": "SPECDEMO_VOICE"}


def variable(name: str | None, default: str = "") -> str:
    return os.environ.get(name or "", "").strip() or default


def default_choice(kind: str) -> str:
    name = f"SPECDEMO_{kind.upper()}"
    return _one_of(CHOICES[kind], name, variable(name, LOCAL[kind]))


def choose_hosted() -> None:
    """A model that was named for a local engine is dropped, so that its name is sent to no service."""
    for kind, choice in HOSTED.items():
        name = f"SPECDEMO_{kind.upper()}"
        chosen, model = variable(name), variable(_MODEL_VARIABLES[kind])
        if chosen != choice and (chosen or _could_be_local(kind, model)):
            os.environ.pop(_MODEL_VARIABLES[kind], None)
        os.environ[name] = choice


def _could_be_local(kind: str, model: str) -> bool:
    """A local model is a path or a hub name, owner/model. Every voice of edge-tts has Neural in its name."""
    return "/" in model or "\\" in model or Path(model).exists() or (kind == "tts" and "Neural" not in model)


def configured(kind: str, selection: Selection) -> Spec:
    spec, _ = speaker_of("en", Spec(kind, getattr(selection, kind) or default_choice(kind), ""))
    if spec.choice == "ctc" and selection.language != "en":
        raise AgentError("The ctc recogniser hears only English. Choose Whisper, or speak English.")
    if spec.choice == "edge" and selection.voice:
        return replace(spec, model=selection.voice)
    # A model's name is meant for the engine chosen beside it, not for one chosen on the page.
    if spec.choice == default_choice(kind):
        return replace(spec, model=variable(_MODEL_VARIABLES[kind], spec.model))
    return spec


def drafter() -> Spec:
    """A local model or adapter, "openai" for the hosted model, or "openai:NAME" for another on its server."""
    named = variable("SPECDEMO_DRAFTER", BUILT_IN_DRAFTER)
    choice, _, model = named.partition(":")
    if choice != HOSTED["llm"]:
        return Spec("drafter", "local", named)
    return Spec("drafter", choice, model or configured("llm", Selection(llm=choice)).model)


def speaker_of(language: str, instead_of: Spec) -> tuple[Spec, int]:
    """The model to use when the configured one cannot speak `language`, and its download in megabytes."""
    model = _MODELS[instead_of.kind, instead_of.choice, language]
    return replace(instead_of, model=variable(model.variable, model.default)), model.megabytes


def address_of(kind: str) -> tuple[str, str, str]:
    """A hosted engine's address, and the variables for it and for its key. A key goes to no other address."""
    own = ("SPECDEMO_STT_BASE_URL", "SPECDEMO_STT_API_KEY")
    url, key = own if kind == "stt" and any(map(variable, own)) else ("OPENAI_BASE_URL", "OPENAI_API_KEY")
    return variable(url, f"https://{OPENAI_HOST}/v1"), url, key


def destination(spec: Spec) -> str | None:
    """The host that this engine sends to, or None for one that runs here."""
    if not spec.hosted:
        return None
    return EDGE_HOST if spec.kind == "tts" else host_of(*address_of(spec.kind)[:2])


def _one_of(choices: tuple[str, ...], name: str, value: str) -> str:
    if value not in choices:
        raise AgentError(f"{name} must be one of {', '.join(choices)}, not {value[:40]!r}.")
    return value
