"""Tries one engine once. Each check says what it saw, or raises an AgentError that says what is wrong."""

import time

from agent.audio.pcm import SPEAKING_RATE, Samples
from agent.engines.protocols import Chat, Job, LanguageModel, Recogniser, Speech, Voice, prepare
from agent.errors import AgentError
from agent.personas.assistant import PERSONA
from agent.text.chat import Message

_QUESTION = {"en": "What is the capital of France?", "zh": "法国的首都是哪里？"}


async def check_recogniser(recogniser: Recogniser, question: Samples) -> str:
    """`question` is a recording of the English question."""
    started = time.perf_counter()
    text = await recogniser.transcribe(Speech(question), Job())
    if "france" not in text.lower():
        raise AgentError(
            f"It heard {text!r} for {_QUESTION['en']!r}. Choose another with SPECDEMO_STT_MODEL."
        )
    return f"transcript in {_ms_since(started)} ms: {text}"


async def check_llm(llm: LanguageModel, language: str) -> str:
    chat = Chat((*PERSONA.opening(language), Message("user", _QUESTION[language])), language=language)
    await prepare(llm, Chat(PERSONA.opening(language)), Job())
    started = time.perf_counter()
    pieces = [(str(piece), _ms_since(started)) async for piece in llm.generate(chat, Job())]
    if not (reply := " ".join("".join(text for text, _ in pieces).split())):
        raise AgentError("It gave an empty reply. Choose another with SPECDEMO_LLM_MODEL.")
    exact = f"; {_check_exactness(llm.is_bit_exact())}" if hasattr(llm, "is_bit_exact") else ""
    return f"first token in {pieces[0][1]} ms{exact}: {reply[:80]}"


async def check_voice(voice: Voice, language: str) -> str:
    started = time.perf_counter()
    sounds = [
        (len(sound.samples), _ms_since(started))
        async for sound in voice.speak(_QUESTION[language], language, Job())
    ]
    if not sounds:
        raise AgentError("It gave no audio. Choose another with SPECDEMO_VOICE.")
    seconds = sum(length for length, _ in sounds) / SPEAKING_RATE
    return f"first audio in {sounds[0][1]} ms, {seconds:.1f} s in all"


def _check_exactness(is_bit_exact: bool) -> str:
    if not is_bit_exact:
        raise AgentError(
            "It is not bit-exact on this processor, so a kept draft may be worded differently from an "
            "ordinary reply. It is still usable. Try another version of onnxruntime."
        )
    return "bit-exact on this processor"


def _ms_since(started: float) -> int:
    return round(1000 * (time.perf_counter() - started))
