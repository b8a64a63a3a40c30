"""Sends a clip to the talk socket in real time, and times the reply with the client's own clock."""

import asyncio
import itertools
import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

import aiohttp
import numpy as np

from agent.audio.pcm import HEARING_RATE, SPEAKING_RATE, from_pcm, to_pcm
from agent.conversation.log import Entry
from agent.errors import AgentError
from benchmarks.manifest import Clip

FRAME = HEARING_RATE // 50
AUDIBLE = 0.01
REPLY_TIMEOUT_S = 8.0
LISTEN_S = 4.0  # how long it listens to a reply, to notice stalls
STALL_S = 0.1
ROOM_FOR_ALL = {"SPECDEMO_MAX_TALKERS": "1000", "SPECDEMO_MAX_LOCAL_TALKERS": "1000"}  # for their server


@dataclass
class Call:
    """Times are seconds from the start of the clip."""

    clip: Clip
    started: float = 0  # by time.perf_counter
    entries: list[Entry] = field(default_factory=list)
    first_sounds: list[float] = field(default_factory=list)  # when each reply was first audible
    stalled_s: float = 0  # how long the speaker had nothing to play during the last reply
    _playing_until: float | None = None

    def last(self, kind: str) -> Entry | None:
        return next((entry for entry in reversed(self.entries) if entry["type"] == kind), None)

    @property
    def speech_end_s(self) -> float:
        """As the manifest gives it, or else as the server detected it."""
        turn = self.last("turn_confirmed")
        return self.clip.speech_end_s or (turn["end_ms"] / 1000 if turn else self.clip_s)

    @property
    def clip_s(self) -> float:
        return len(self.clip.samples) / HEARING_RATE

    @property
    def gap_s(self) -> float | None:
        return next((at - self.speech_end_s for at in self.first_sounds if at > self.speech_end_s), None)

    @property
    def talked_over(self) -> bool:
        return any(at <= self.speech_end_s for at in self.first_sounds)

    @property
    def stalled(self) -> bool:
        return self.stalled_s > STALL_S

    def note(self, entry: Entry) -> None:
        self.entries.append(entry)
        if entry["type"] == "turn_confirmed":
            self._playing_until, self.stalled_s = None, 0

    def hear(self, pcm: bytes, now: float) -> None:
        samples = from_pcm(pcm)
        if self._playing_until is None:
            if not (loud := np.flatnonzero(np.abs(samples) > AUDIBLE)).size:
                return
            self.first_sounds.append(now + int(loud[0]) / SPEAKING_RATE)
            self._playing_until = now
        self.stalled_s += max(0, now - self._playing_until)
        self._playing_until = max(now, self._playing_until) + len(samples) / SPEAKING_RATE

    def is_over(self, now: float) -> bool:
        if now < (self.clip.speech_end_s or self.clip_s):
            return False
        if self.gap_s is None:
            return now > self.speech_end_s + REPLY_TIMEOUT_S
        return self._reply_finished or now > self.speech_end_s + self.gap_s + LISTEN_S

    def hang_up(self, now: float) -> None:
        if self._playing_until is not None and not self._reply_finished:
            self.stalled_s += max(0, now - self._playing_until)

    @property
    def _reply_finished(self) -> bool:
        turn, finished = self.last("turn_confirmed"), self.last("reply_finished")
        return bool(turn and finished and turn["reply"] == finished["reply"])


async def place_call(
    port: int,
    clip: Clip,
    query: Mapping[str, str],
    after_s: float = 0,
    cookies: Mapping[str, str] | None = None,
) -> Call:
    await asyncio.sleep(after_s)
    call, origin = Call(clip), f"http://127.0.0.1:{port}"
    async with (
        aiohttp.ClientSession(cookies=cookies) as session,
        session.ws_connect(f"{origin}/ws/talk/", params=query, origin=origin) as socket,
    ):
        if (first := await socket.receive_json())["type"] != "ready":
            raise AgentError(first["message"])
        started = call.started = time.perf_counter()

        async def listen() -> None:
            async for frame in socket:
                if frame.type is aiohttp.WSMsgType.BINARY:
                    call.hear(frame.data, time.perf_counter() - started)
                else:
                    call.note(json.loads(frame.data))

        listening = asyncio.create_task(listen())
        for sent in itertools.count(FRAME, FRAME):
            await asyncio.sleep(started + sent / HEARING_RATE - time.perf_counter())
            if listening.done():
                raise AgentError(f"The server hung up during {clip.name}.")
            if call.is_over(time.perf_counter() - started):
                break
            await socket.send_bytes(to_pcm(clip.samples[sent - FRAME : sent]).ljust(2 * FRAME, b"\0"))
        listening.cancel()
        call.hang_up(time.perf_counter() - started)
    return call
