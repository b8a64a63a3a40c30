"""Tries one engine. Each check says what it saw, or raises an AgentError that says what is wrong.

A check adds the delays that it measures to `timings`. Each `sample` has a question of its own, so that no
cache answers it.
"""

import time
from dataclasses import replace

from agent.audio.pcm import SPEAKING_RATE, Samples
from agent.engines.protocols import (
    Chat,
    EndDetector,
    Job,
    LanguageModel,
    Recogniser,
    Speech,
    TurnSoFar,
    Voice,
    prepare,
)
from agent.errors import AgentError
from agent.personas import restaurant
from agent.personas.assistant import PERSONA
from agent.text.chat import Message, ToolCall

Timings = dict[str, list[int]]
_QUESTIONS = {
    "en": (
        *("What is the capital of France?", "Why is the sky blue?", "Who wrote Hamlet?"),
        *("How do bees make honey?", "Which ocean is the largest?", "What should I cook tonight?"),
        *("Can you name a fast animal?", "Where do penguins live?", "Is coffee good for me?"),
        "When does spring begin in Japan?",
    ),
    "zh": (
        *("法国的首都是哪里？", "天空为什么是蓝的？", "红楼梦是谁写的？", "蜜蜂怎么酿蜜？", "哪个大洋最大？"),
        *(
            "今晚做什么菜好？",
            "说一种跑得快的动物吧。",
            "企鹅住在哪里？",
            "喝咖啡对身体好吗？",
            "春天什么时候开始？",
        ),
    ),
}
_BOOKING = {
    "en": ("Book a table for two people at 8 pm.", "Your table is booked, for 2 at 8 pm."),
    "zh": ("订一张晚上八点的两人桌。", "订好了，2位，晚上8点。"),
}


async def check_recogniser(recogniser: Recogniser, question: Samples, timings: Timings, sample: int) -> str:
    """In sample 0, `question` is a recording of the first English question. Later ones are only timed."""
    started = time.perf_counter()
    text = await recogniser.transcribe(Speech(question), Job())
    _add(timings, final_ms=(ms := _ms_since(started)))
    if not sample and "france" not in text.lower():
        raise AgentError(
            f"It heard {text!r} for {_question('en', 0)!r}. Choose another with SPECDEMO_STT_MODEL."
        )
    return f"transcript in {ms} ms: {text}"


async def check_llm(llm: LanguageModel, language: str, timings: Timings, sample: int) -> str:
    question = Message("user", _question(language, sample))
    chat = Chat((*PERSONA.opening(language), question), language=language)
    await prepare(llm, Chat(PERSONA.opening(language)), Job())
    started = time.perf_counter()
    pieces = [(str(piece), time.perf_counter() - started) async for piece in llm.generate(chat, Job())]
    if not (reply := " ".join("".join(text for text, _ in pieces).split())):
        raise AgentError("It gave an empty reply. Choose another with SPECDEMO_LLM_MODEL.")
    first_s, last_s = pieces[0][1], pieces[-1][1]
    _add(timings, first_token_ms=(ms := round(1000 * first_s)))
    if last_s > first_s:
        _add(timings, tokens_per_s=max(1, round((len(pieces) - 1) / (last_s - first_s))))
    exact = f"; {_check_exactness(llm.is_bit_exact())}" if not sample and hasattr(llm, "is_bit_exact") else ""
    return f"first token in {ms} ms{exact}: {reply[:80]}"


async def check_tools(llm: LanguageModel, language: str) -> ToolCall | None:
    """Asks for a booking. If a call comes, its result is sent back too, which some servers refuse."""
    request, result = _BOOKING[language]
    chat = restaurant.PERSONA.chat(language, (Message("user", request),))
    calls = [piece async for piece in llm.generate(chat, Job()) if isinstance(piece, ToolCall)]
    if not calls:
        return None
    answered = (*chat.messages, Message("assistant", "", call=calls[0]), Message("tool", result))
    async for _ in llm.generate(replace(chat, messages=answered), Job()):
        pass
    return calls[0]


async def check_voice(voice: Voice, language: str, timings: Timings, sample: int) -> str:
    started = time.perf_counter()
    sounds = [
        (len(sound.samples), _ms_since(started))
        async for sound in voice.speak(_question(language, sample), language, Job())
    ]
    if not sounds:
        raise AgentError("It gave no audio. Choose another with SPECDEMO_VOICE.")
    _add(timings, tts_ms=sounds[0][1])
    seconds = sum(length for length, _ in sounds) / SPEAKING_RATE
    return f"first audio in {sounds[0][1]} ms, {seconds:.1f} s in all"


async def check_detector(detector: EndDetector, question: Samples) -> str:
    """`question` is a recording of the first English question, which is a finished turn."""
    chat = PERSONA.chat("en", (Message("user", _question("en", 0)),))
    started = time.perf_counter()
    chance = await detector.estimate_end(TurnSoFar(chat, question), Job())
    answer = "it cannot tell" if chance is None else f"{chance:.0%} that a whole question has ended"
    return f"estimate in {_ms_since(started)} ms: {answer}"


def _question(language: str, sample: int) -> str:
    return _QUESTIONS[language][sample % len(_QUESTIONS[language])]


def _add(timings: Timings, **measured: int) -> None:
    for name, value in measured.items():
        timings.setdefault(name, []).append(value)


def _check_exactness(is_bit_exact: bool) -> str:
    if not is_bit_exact:
        raise AgentError(
            "It is not bit-exact on this processor, so a kept draft may be worded differently from an "
            "ordinary reply. It is still usable. Try another version of onnxruntime."
        )
    return "bit-exact on this processor"


def _ms_since(started: float) -> int:
    return round(1000 * (time.perf_counter() - started))
