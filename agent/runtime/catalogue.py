"""The engines that can be chosen, and how the environment chooses among them."""

import os
from dataclasses import dataclass
from typing import Any

from agent.engines.protocols import Worker
from agent.errors import AgentError
from agent.models.progress import OnProgress

KINDS = ("stt", "llm", "tts")
CHOICES = {"stt": ("whisper",), "llm": ("local",), "tts": ("piper",)}  # the first is the default


@dataclass(frozen=True)
class Spec:
    kind: str
    choice: str
    model: str


@dataclass(frozen=True)
class _Model:
    variable: str
    default: str
    megabytes: int


_MODELS = {
    ("stt", "en"): _Model("SPECDEMO_STT_MODEL", "openai/whisper-base", 290),
    ("llm", "en"): _Model("SPECDEMO_LLM_MODEL", "HuggingFaceTB/SmolLM2-360M-Instruct", 730),
    ("tts", "en"): _Model("SPECDEMO_VOICE", "en_US-ljspeech-medium", 65),
    ("llm", "zh"): _Model("SPECDEMO_LLM_MODEL_ZH", "Qwen/Qwen2.5-0.5B-Instruct", 1000),
    ("tts", "zh"): _Model("SPECDEMO_VOICE_ZH", "zh_CN-huayan-medium", 65),
}


def configured(kind: str, choice: str | None = None) -> Spec:
    variable = f"SPECDEMO_{kind.upper()}"
    chosen = choice or os.environ.get(variable) or CHOICES[kind][0]
    if chosen not in CHOICES[kind]:
        name = kind if choice else variable
        raise AgentError(f"{name} must be one of {', '.join(CHOICES[kind])}, not {chosen[:40]!r}.")
    model = _MODELS[kind, "en"]
    return Spec(kind, chosen, os.environ.get(model.variable) or model.default)


def speaker_of(language: str, instead_of: Spec) -> tuple[Spec, int]:
    """The model to use when the configured one cannot speak `language`, and its size in megabytes."""
    model = _MODELS[instead_of.kind, language]
    chosen = os.environ.get(model.variable) if language != "en" else None
    return Spec(instead_of.kind, instead_of.choice, chosen or model.default), model.megabytes


# Engines are imported on use: their libraries take seconds to load, and `simulate` needs none of them.


def is_at_hand(spec: Spec) -> bool:
    from agent.models import piper_voices, store, tree_model

    if spec.kind == "tts":
        return piper_voices.is_at_hand(spec.model)
    return store.is_fetched(spec.model, tree_model.FILES)


def load(spec: Spec, worker: Worker, on_progress: OnProgress) -> Any:
    """Blocks until the engine is warm."""
    if spec.kind == "stt":
        from agent.engines.whisper import WhisperRecogniser

        return WhisperRecogniser.load(spec.model, worker, on_progress)
    if spec.kind == "llm":
        from agent.engines.form_filling import FormFiller
        from agent.engines.local_llm import LocalModel

        return FormFiller(LocalModel.load(spec.model, worker, on_progress))
    from agent.engines.piper import PiperVoice

    return PiperVoice.load(spec.model, worker, on_progress)
