"""The baseline: the same agent built the usual way, from each library's ordinary call."""

import time
from pathlib import Path
from typing import Any

from agent.audio.pcm import HEARING_RATE
from agent.errors import AgentError
from agent.models import defaults, store
from agent.models.llm import tree_model
from agent.models.onnx.sessions import thread_count
from agent.models.onnx.whisper_conversion import CHECKPOINT_FILES
from agent.models.progress import ignore_progress
from agent.models.speech import piper_voices
from agent.personas.persona import Persona
from agent.text.chunks import sentence_ends
from benchmarks.manifest import Clip

_WHISPER_FILES = (*CHECKPOINT_FILES, "tokenizer_config.json")
NEEDS_EXTRA = "That needs PyTorch and transformers: pip install '.[reference]'"


def stock_language_model() -> tuple[Any, Any]:
    """The default model and its tokenizer, in transformers."""
    try:
        import torch
        from transformers import AutoModelForCausalLM, AutoTokenizer, logging
    except ImportError:
        raise AgentError(NEEDS_EXTRA) from None
    logging.disable_progress_bar()
    folder = store.fetch(defaults.LANGUAGE_MODEL, tree_model.FILES)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    return model, AutoTokenizer.from_pretrained(folder)


class StockAgent:
    """To be fair to it, it decodes greedily and stops after one sentence, which needs no special code."""

    def __init__(self, persona: Persona) -> None:
        from faster_whisper import WhisperModel
        from piper import PiperVoice

        self._model, self._tokenizer = stock_language_model()
        whisper = store.converted(defaults.RECOGNISER, "ctranslate2-v1", _WHISPER_FILES, _convert_whisper)
        self._whisper = WhisperModel(str(whisper / "model"), compute_type="int8", cpu_threads=thread_count())
        self._voice = PiperVoice.load(piper_voices.find_voice(defaults.VOICE, ignore_progress))
        self._opening = [{"role": message.role, "content": message.text} for message in persona.opening("en")]

    def stages_of(self, clip: Clip, wait_ms: int) -> dict[str, int]:
        """The wait, then the milliseconds that each engine takes after it."""
        end = round(clip.speech_end_s * HEARING_RATE + 3200) if clip.speech_end_s else None
        started = time.perf_counter()
        segments, _ = self._whisper.transcribe(clip.samples[:end], language="en", beam_size=1)
        words = "".join(segment.text for segment in segments).strip()
        heard = time.perf_counter()
        sentence = self._first_sentence(words)
        written = time.perf_counter()
        next(iter(self._voice.synthesize(sentence)), None)
        seconds = {
            "transcript": heard - started,
            "first_chunk": written - heard,
            "voice": time.perf_counter() - written,
        }
        return {"idle": wait_ms, **{stage: round(1000 * spent) for stage, spent in seconds.items()}}

    def _first_sentence(self, words: str) -> str:
        messages = [*self._opening, {"role": "user", "content": words}]
        inputs = self._tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_tensors="pt"
        )

        def reply_in(tokens: Any) -> str:
            reply = tokens[0, inputs["input_ids"].shape[1] :]
            return str(self._tokenizer.decode(reply, skip_special_tokens=True))

        def has_a_sentence(tokens: Any, _scores: Any, **_more: Any) -> Any:
            return tokens.new_full((1,), bool(sentence_ends(reply_in(tokens) + " "))).bool()

        options = {"max_new_tokens": 96, "do_sample": False, "stopping_criteria": [has_a_sentence]}
        return reply_in(self._model.generate(**inputs, **options))


def _convert_whisper(checkpoint: Path, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    TransformersConverter(str(checkpoint), copy_files=["tokenizer.json"]).convert(
        str(folder / "model"), quantization="int8"
    )
