"""A scripted user and scripted engines, in real time. It imports no framework, and nothing of ours.

Each framework gets its engines from one `Performance`, so all are delayed and counted by the same code.
"""

import asyncio
import itertools
import re
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

FRAME_MS = 10
READ, ACT = "count_free_tables", "hold_table"
PROMPT = "Answer in one short sentence."
LEVEL_STEP = 500  # of 32,768. The voice's nth text is a steady level of n steps, so a listener can name it


@dataclass(frozen=True)
class Delays:
    final_ms: int = 200  # from the end of speech to its final transcript
    first_token_ms: int = 400  # from a request to its first token, or to its tool call
    rest_ms: int = 100  # from the first token to the last
    tts_ms: int = 200  # from a text to its audio
    tool_ms: int = 200
    word_ms: int = 100  # the playing time of a word


@dataclass(frozen=True)
class Stretch:
    """Speech between two pauses. Times count from the microphone's first frame."""

    at_ms: int
    until_ms: int
    text: str


@dataclass(frozen=True)
class Call:
    name: str
    people: int


def call_for(words: str) -> Call | None:
    """The words ask for a read with "free", and for an act with "hold". Their last number counts."""
    name = ACT if "hold" in words.lower() else READ if "free" in words.lower() else None
    return Call(name, int(re.findall(r"\d+", words)[-1])) if name else None


def result_of(call: Call) -> str:
    return f"Table 7 seats {call.people} people"


def reply_to(words: str, result: str | None) -> str:
    """One sentence with no clause or phrase to cut at, so that no framework's voice can start sooner."""
    return f"{result}." if result else f"Your question took {len(words.split())} words."


class Performance:
    """One playing of a script, and what the framework asked of the engines meanwhile."""

    def __init__(self, user: Sequence[Stretch], delays: Delays) -> None:
        self.user, self.delays = user, delays
        self.llm_requests = 0
        self.tts_texts: list[str] = []
        self.tools_run: list[Call] = []
        self.first_heard: dict[str, float] = {}  # each text that was played, and when it began
        self.answered = asyncio.Event()  # a text began after the user's last word
        self._started = time.perf_counter()

    def now_ms(self) -> float:
        return 1000 * (time.perf_counter() - self._started)

    async def until(self, ms: float) -> None:
        await asyncio.sleep((ms - self.now_ms()) / 1000)

    async def microphone(self) -> AsyncIterator[Stretch | None]:
        """At the end of each frame, the stretch that was being spoken in it."""
        self._started = time.perf_counter()
        for ms in itertools.count(0, FRAME_MS):
            await self.until(ms + FRAME_MS)
            yield next((said for said in self.user if said.at_ms <= ms < said.until_ms), None)

    async def transcribe(self, said: Stretch) -> str:
        await self.until(said.until_ms + self.delays.final_ms)
        return said.text

    async def write(self, words: str, result: str | None) -> AsyncIterator[str | Call]:
        """`result` is that of a tool, if the request has one after the user's words."""
        self.llm_requests += 1
        first_ms = self.now_ms() + self.delays.first_token_ms
        call = None if result else call_for(words)
        pieces: list[str | Call] = [call] if call else re.findall(r"\s*\S+", reply_to(words, result))
        for index, piece in enumerate(pieces):
            await self.until(first_ms + self.delays.rest_ms * index / max(1, len(pieces) - 1))
            yield piece

    async def run_tool(self, call: Call) -> str:
        self.tools_run.append(call)
        await asyncio.sleep(self.delays.tool_ms / 1000)
        return result_of(call)

    async def speak(self, text: str, rate: int) -> bytes:
        """16-bit mono audio."""
        self.tts_texts.append(text.strip())
        sample = (LEVEL_STEP * len(self.tts_texts)).to_bytes(2, "little")
        await asyncio.sleep(self.delays.tts_ms / 1000)
        return sample * (len(text.split()) * self.delays.word_ms * rate // 1000)

    def hear(self, pcm: bytes) -> None:
        """Audio that starts to sound now."""
        if number := round(int.from_bytes(pcm[:2], "little", signed=True) / LEVEL_STEP):
            began_ms = self.first_heard.setdefault(self.tts_texts[number - 1], self.now_ms())
            if began_ms > self.user[-1].until_ms:
                self.answered.set()
