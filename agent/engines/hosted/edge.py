"""Microsoft Edge's voices, through edge-tts. The MP3 is decoded as it streams."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

import aiohttp
import av
import edge_tts
import numpy as np
from edge_tts.exceptions import EdgeTTSException, NoAudioReceived
from edge_tts.typing import TTSChunk

from agent.audio.mp3 import Mp3Stream
from agent.audio.pcm import SPEAKING_RATE, Samples
from agent.engines.environment import EDGE_HOST, host_of, variable
from agent.engines.hosted.meter import count_request
from agent.engines.hosted.stalls import stall_limit_s, without_stalls
from agent.engines.protocols import Job, Sound
from agent.errors import AgentError
from agent.text.words import has_words, word_ends

_TICKS_PER_MS = 10_000
_AUDIBLE = 0.01
_SENTENCE_PAUSE, _PHRASE_PAUSE = SPEAKING_RATE // 4, SPEAKING_RATE // 12


def load(model: str, *_: object) -> "EdgeVoice":
    if proxy := variable("SPECDEMO_EDGE_PROXY"):
        host_of(proxy, "SPECDEMO_EDGE_PROXY")  # raises if it is not an address
    return EdgeVoice(model, proxy or None, stall_limit_s())


class EdgeVoice:
    def __init__(self, name: str, proxy: str | None, stall_s: float) -> None:
        try:
            edge_tts.Communicate("", name)
        except ValueError:
            raise AgentError(f"{name!r} is no edge-tts voice. `edge-tts --list-voices` lists them.") from None
        self.languages = frozenset({"en", "zh"} if "Multilingual" in name else {name.partition("-")[0]})
        self._name = name
        self._proxy = proxy
        self._stall_s = stall_s

    async def speak(self, text: str, language: str, job: Job) -> AsyncGenerator[Sound]:
        if not has_words(text):
            return
        mp3, timing, trimmer = Mp3Stream(), _WordTiming(text), _Trimmer()
        try:
            async with aclosing(self._messages(text)) as messages:
                async for message in messages:
                    if message["type"] == "WordBoundary":
                        timing.add(message["text"], (message["offset"] + message["duration"]) / _TICKS_PER_MS)
                    elif len(samples := trimmer.add(mp3.decode(message.get("data", b"")))):
                        yield Sound(samples, timing.take(trimmer.skipped_ms))
            last = trimmer.add(mp3.finish())
        except TimeoutError:
            raise AgentError(f"{EDGE_HOST} sent nothing for {self._stall_s:g} s.") from None
        except NoAudioReceived:
            raise AgentError(
                f"{EDGE_HOST} gave no audio. Check that {self._name} speaks this language."
            ) from None
        except aiohttp.ClientResponseError as error:
            raise AgentError(
                f"{EDGE_HOST} refused the request ({error.status}). Try again, or update edge-tts."
            ) from None
        except (aiohttp.ClientError, OSError):
            raise AgentError(
                f"Could not connect to {EDGE_HOST}. Check the network and SPECDEMO_EDGE_PROXY."
            ) from None
        except (EdgeTTSException, av.FFmpegError):
            raise AgentError(
                f"{EDGE_HOST} sent something that is not speech. Try again, or update edge-tts."
            ) from None
        if trimmer.started:
            pause = _SENTENCE_PAUSE if text.rstrip().endswith(tuple(".!?。！？")) else _PHRASE_PAUSE
            yield Sound(np.concatenate([last, trimmer.tail[:pause]]), timing.take(trimmer.skipped_ms))

    async def _messages(self, text: str) -> AsyncGenerator[TTSChunk]:
        count_request()
        request = edge_tts.Communicate(text, self._name, boundary="WordBoundary", proxy=self._proxy)
        async with aclosing(request.stream()) as stream:
            async for message in without_stalls(stream, self._stall_s):  # edge-tts never times out itself
                yield message
        # edge-tts treats a lost connection as the end. Only a real end resets this count.
        if request.state["chunk_audio_bytes"]:
            raise AgentError(f"The audio from {EDGE_HOST} stopped halfway.")


class _Trimmer:
    """Drops the silence before the speech, and holds back silence that may turn out to be its end."""

    def __init__(self) -> None:
        self.started = False
        self.skipped_ms = 0.0
        self.tail: Samples = np.zeros(0, np.float32)

    def add(self, samples: Samples) -> Samples:
        samples = np.concatenate([self.tail, samples])
        audible = np.flatnonzero(np.abs(samples) > _AUDIBLE)
        start, end = (0 if self.started else audible[0], audible[-1] + 1) if len(audible) else (0, 0)
        self.started |= len(audible) > 0
        self.skipped_ms += 1000 * int(start) / SPEAKING_RATE
        self.tail = samples[end:]
        return samples[start:end]


class _WordTiming:
    """Finds the service's words in the text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        self._ends: list[tuple[int, float]] = []

    def add(self, word: str, end_ms: float) -> None:
        if (start := self._text.find(word, self._position)) >= 0:
            self._position = start + len(word)
            whole = (end for end in word_ends(self._text) if not has_words(self._text[self._position : end]))
            if (end := max(whole, default=0)) > start:
                self._ends.append((end, end_ms))

    def take(self, skipped_ms: float) -> tuple[tuple[int, float], ...]:
        ends, self._ends = self._ends, []
        return tuple((characters, ms - skipped_ms) for characters, ms in ends)
