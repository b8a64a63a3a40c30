"""Microsoft Edge's voices, through edge-tts. The MP3 is decoded as it streams.

A chunk that fails is asked for once more, and goes on from where its audio stopped.
"""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from urllib.parse import urlsplit

import aiohttp
import av
import edge_tts
import numpy as np
from edge_tts.exceptions import EdgeTTSException, NoAudioReceived

from agent.audio.mp3 import Mp3Stream
from agent.audio.pcm import SPEAKING_RATE
from agent.audio.trimming import Trimmer
from agent.engines.addresses import EDGE_HOST, host_of
from agent.engines.hosted.meter import count_request
from agent.engines.hosted.stalls import Silence, without_stalls
from agent.engines.protocols import Job, Sound
from agent.environment import environment
from agent.errors import AgentError, Phrase
from agent.models.proxies import proxy_for
from agent.text.words import has_words, word_ends

_TICKS_PER_MS = 10_000
_SAMPLES_PER_MS = SPEAKING_RATE // 1000
_SECOND_STALL_S = 4  # so that both tries fit in a chunk's deadline
_OWN_PROXY = "SPECDEMO_EDGE_PROXY"


class _Halfway(Exception):
    """The connection was lost in mid-audio."""


_FAULTS = (_Halfway, TimeoutError, aiohttp.ClientError, OSError, EdgeTTSException, av.FFmpegError)


def load(model: str, *_: object) -> "EdgeVoice":
    name, proxy = _proxy()
    if proxy.lower().startswith("socks"):
        raise AgentError(
            "edge-tts cannot use the SOCKS proxy in %(name)s. "
            "Set SPECDEMO_EDGE_PROXY to an http:// proxy, or add %(host)s to NO_PROXY.",
            name=name,
            host=EDGE_HOST,
        )
    if proxy:
        host_of(proxy, name)  # raises if it is not an address
    return EdgeVoice(model, proxy or None, environment().stall_s, name)


def _proxy() -> tuple[str, str]:
    """The variable that names the proxy, and its address. edge-tts itself looks only for WSS_PROXY."""
    address = edge_tts.communicate.WSS_URL  # type: ignore[attr-defined]
    if not environment().edge_proxy and (proxy := proxy_for(f"https://{urlsplit(address).netloc}")):
        return proxy.variable, str(proxy.url)
    return _OWN_PROXY, environment().edge_proxy


class EdgeVoice:
    def __init__(
        self, name: str, proxy: str | None, stall_s: float, proxy_variable: str = _OWN_PROXY
    ) -> None:
        try:
            edge_tts.Communicate("", name)
        except ValueError:
            raise AgentError(
                "%(name)s is no edge-tts voice. `edge-tts --list-voices` lists them.", name=repr(name)
            ) from None
        self.languages = frozenset({"en", "zh"} if "Multilingual" in name else {name.partition("-")[0]})
        self._name = name
        self._proxy, self._proxy_variable = proxy, proxy_variable
        self._stall_s = stall_s
        self._silence = Silence()
        self._failed_text = ""

    async def speak(self, text: str, language: str, job: Job) -> AsyncGenerator[Sound]:
        if not has_words(text):
            return
        # The machine also asks again for a reply that has made no sound. That is already a further try.
        asked_again, self._failed_text = text == self._failed_text, ""
        splice = _Splice()
        for stall_s, is_last in (self._stall_s, False), (min(self._stall_s, _SECOND_STALL_S), True):
            try:
                async with aclosing(self._sounds(text, stall_s)) as sounds:
                    async for sound in sounds:
                        self._silence.end()
                        if new := splice.new_part_of(sound):
                            yield new
                return
            except _FAULTS as fault:
                silent_s = self._silence.extend(stall_s) if isinstance(fault, TimeoutError) else 0
                if is_last or (asked_again and not splice.given):
                    self._failed_text = text
                    raise AgentError(self._explain(fault, silent_s)) from None
                splice.start_again()

    async def _sounds(self, text: str, stall_s: float) -> AsyncGenerator[Sound]:
        count_request()
        mp3, timing, trimmer = Mp3Stream(), _WordTiming(text), Trimmer()
        request = edge_tts.Communicate(text, self._name, boundary="WordBoundary", proxy=self._proxy)
        async with aclosing(request.stream()) as stream:
            async for message in without_stalls(stream, stall_s):  # edge-tts never times out itself
                if message["type"] == "WordBoundary":
                    timing.add(message["text"], (message["offset"] + message["duration"]) / _TICKS_PER_MS)
                elif len(samples := trimmer.add(mp3.decode(message.get("data", b"")))):
                    yield Sound(samples, timing.take(trimmer.skipped_ms))
        # edge-tts treats a lost connection as the end. Only a real end resets this count.
        if request.state["chunk_audio_bytes"]:
            raise _Halfway
        last = trimmer.add(mp3.finish())
        if not trimmer.started:
            raise NoAudioReceived
        yield Sound(np.concatenate([last, trimmer.pause_after(text)]), timing.take(trimmer.skipped_ms))

    def _explain(self, fault: BaseException, silent_s: float) -> str:
        match fault:
            case _Halfway():
                return Phrase("The audio from %(host)s stopped halfway.", host=EDGE_HOST)
            case TimeoutError():
                return Phrase(
                    "%(host)s sent nothing for %(seconds)s s.", host=EDGE_HOST, seconds=f"{silent_s:g}"
                )
            case NoAudioReceived():
                return Phrase(
                    "%(host)s gave no audio. Check that %(name)s speaks this language.",
                    host=EDGE_HOST,
                    name=self._name,
                )
            case aiohttp.ClientHttpProxyError(status=status):
                return Phrase(
                    "The proxy refused the connection (%(status)s). Check %(variable)s.",
                    status=status,
                    variable=self._proxy_variable,
                )
            case aiohttp.ClientResponseError(status=status):
                return Phrase(
                    "%(host)s refused the request (%(status)s). Try again, or update edge-tts.",
                    host=EDGE_HOST,
                    status=status,
                )
            case EdgeTTSException() | av.FFmpegError():
                return Phrase(
                    "%(host)s sent something that is not speech. Try again, or update edge-tts.",
                    host=EDGE_HOST,
                )
        return Phrase(
            "Could not connect to %(host)s. Check the network and %(variable)s.",
            host=EDGE_HOST,
            variable=self._proxy_variable,
        )


class _Splice:
    """Joins a second try's audio to the first's. Word times show the place, even if the pace differs."""

    def __init__(self) -> None:
        self.given = 0  # samples, of both tries
        self._given_ends: dict[int, float] = {}
        self.start_again()

    def start_again(self) -> None:
        self._received = 0
        self._ends: dict[int, float] = {}
        self._joined = not self.given

    def new_part_of(self, sound: Sound) -> Sound | None:
        """None if all of it has been given before."""
        self._ends.update(sound.word_ends)
        repeated = 0 if self._joined else max(0, self._place() - self._received)
        self._received += len(sound.samples)
        if repeated > len(sound.samples):
            return None
        self._joined = True
        self.given += len(sound.samples) - repeated
        shift_ms, last = (self.given - self._received) / _SAMPLES_PER_MS, max(self._given_ends, default=0)
        ends = tuple(
            (characters, ms + shift_ms) for characters, ms in self._ends.items() if characters > last
        )
        self._given_ends.update(ends)
        return Sound(sound.samples[repeated:], ends)

    def _place(self) -> int:
        """The sample of this try that follows the last one given."""
        shared = sorted(self._ends.keys() & self._given_ends.keys())
        before = [0, *(self._given_ends[word] for word in shared)]
        now = [0, *(self._ends[word] for word in shared)]
        given_ms = self.given / _SAMPLES_PER_MS
        return round(
            _SAMPLES_PER_MS * (float(np.interp(given_ms, before, now)) + max(0, given_ms - before[-1]))
        )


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
