"""The voice of one reply: its chunks, from text through synthesis to what was heard."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from agent.conversation import events, log
from agent.conversation.commands import Cancel, Hold, Play, Playback, Promote, Synthesise
from agent.conversation.outbox import Outbox
from agent.errors import Phrase
from agent.text.chunks import chunk_end, sentence_ends
from agent.text.words import has_words, word_ends

TTS_DEADLINE_MS = 15_000


class Volume(IntEnum):
    FULL = 0
    DUCKED = 1
    PAUSED = 2


_ACTIONS: tuple[Literal["resume", "duck", "pause"], ...] = ("resume", "duck", "pause")


@dataclass
class Chunk:
    start: int  # in the reply's text
    text: str
    request: int | None = None
    ready: bool = False
    held: bool = False
    queued: bool = False
    played: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Speaker:
    def __init__(self, out: Outbox, reply: int) -> None:
        self.chunks: list[Chunk] = []
        self.started = False
        self.volume = Volume.FULL
        self.failure: str | None = None
        self._out = out
        self._reply = reply
        self._text = ""
        self._complete = False
        self._heard_characters = 0
        self._synthesising: Chunk | None = None
        self._deadline_ms = 0

    @property
    def heard(self) -> str:
        return self._text[: self._heard_characters]

    @property
    def sounded(self) -> str:
        """What was heard, and the word that is being played."""
        ends = [end for end in word_ends(self._text) if end > self._heard_characters]
        return self._text[: ends[0]] if ends else self._text

    @property
    def at_closing_question(self) -> bool:
        asks = self._complete and self._text.rstrip().endswith(("?", "？"))
        return asks and self._heard_characters >= max(sentence_ends(self._text.rstrip()), default=0)

    @property
    def queued_any(self) -> bool:
        return any(chunk.queued for chunk in self.chunks)

    @property
    def voiced(self) -> Chunk | None:
        """The first chunk, if its audio is made or being made, and has not gone to be played."""
        first = self.chunks[0] if self.chunks else None
        return first if first and first.request and not (first.queued or self.failure) else None

    @property
    def drained(self) -> bool:
        """True when every chunk that can be played has been played."""
        return all(chunk.played or (self.failure and not chunk.queued) for chunk in self.chunks)

    def read(self, text: str, *, at_rest: bool, complete: bool) -> None:
        """Cut new chunks from the reply's text so far. `at_rest`: no more is coming for now."""
        self._text, self._complete = text, complete
        start = self.chunks[-1].end if self.chunks else 0
        while has_words(text[start:]):
            start = len(text) - len(text[start:].lstrip())
            length = chunk_end(text[start:], first=not self.chunks, complete=at_rest)
            if length is None:
                break
            self.chunks.append(Chunk(start, text[start : start + length].rstrip()))
            start += length

    def take_over(self, other: "Speaker") -> None:
        """Its first chunk replaces this one's, with the audio that it has or is waiting for."""
        self.chunks[:1], self.failure = [other.chunks.pop(0)], None
        self._synthesising, other._synthesising = other._synthesising, None

    def synthesise(self, *, hidden: bool, ahead: bool = False) -> None:
        """Request one chunk at a time, in order. A draft gets only its first chunk."""
        waiting = [chunk for chunk in self.chunks[: 1 if hidden else None] if chunk.request is None]
        if waiting and not self._synthesising and not self.failure:
            chunk = self._synthesising = waiting[0]
            chunk.request = request = self._out.new_id()
            self._deadline_ms = self._out.now.ms + TTS_DEADLINE_MS
            self._out.log(
                log.TtsRequested(request=request, reply=self._reply, text=chunk.text, hidden=hidden)
            )
            self._out.send(Synthesise(request, chunk.text, hidden, ahead))

    def check_deadline(self) -> None:
        if self._synthesising and not self._synthesising.held and self._out.now.reached(self._deadline_ms):
            self._fail(
                Phrase("The voice did not finish within %(seconds)s s.", seconds=TTS_DEADLINE_MS // 1000)
            )

    def play(self, until: float) -> None:
        """The text from `until` on is not yet known to be true."""
        for chunk in self.chunks:
            if chunk.request and chunk.ready and not chunk.queued and chunk.end <= until:
                if not self.queued_any:
                    self._out.send(Playback(self._reply, "start"))
                chunk.queued = True
                self._out.send(Play(self._reply, chunk.request))

    def set_volume(self, volume: Volume) -> None:
        if volume != self.volume:
            self.volume = volume
            self._out.send(Playback(self._reply, _ACTIONS[volume]))

    def hold(self) -> None:
        if (chunk := self._synthesising) and chunk.request and not chunk.held:
            chunk.held = True
            self._out.send(Hold(chunk.request))

    def promote(self, *, hidden: bool, ahead: bool = False) -> None:
        if (chunk := self._synthesising) and chunk.request:
            if chunk.held:
                chunk.held, self._deadline_ms = False, self._out.now.ms + TTS_DEADLINE_MS
            self._out.send(Promote(chunk.request, hidden, ahead))

    def receive(self, event: events.Result) -> None:
        chunk = next((chunk for chunk in self.chunks if chunk.request == event.request), None)
        if chunk is None:
            return
        running = chunk is self._synthesising
        match event:
            case events.AudioReady() if running and not chunk.ready:
                chunk.ready = True
                self._out.log(log.TtsReady(request=event.request))
            case events.RequestFinished() if running and chunk.ready:
                self._end_request("finished")
            case events.RequestFinished() if running:
                self._fail(Phrase("The voice gave no audio."))
            case events.RequestFailed() if running:
                self._fail(event.message)
            case events.ChunkStarted() if chunk.queued:
                self.started = True
                self._out.log(log.ChunkStarted(reply=self._reply, request=event.request, at_ms=event.at_ms))
            case events.WordPlayed() if chunk.queued:
                self._heard_characters = chunk.start + event.characters
                self._out.log(log.WordPlayed(reply=self._reply, characters=self._heard_characters))
            case events.ChunkFinished() if chunk.queued:
                chunk.played = True
                self._out.log(log.ChunkFinished(reply=self._reply, request=event.request))

    def stop(self) -> None:
        """Cancel the synthesis and drop all audio that has not been played."""
        self._end_request("cancelled")
        if any(chunk.queued and not chunk.played for chunk in self.chunks):
            self._out.send(Playback(self._reply, "flush"))
        for chunk in self.chunks:
            if chunk.request:
                self._out.send(Cancel(chunk.request))

    def take_back(self, start: int) -> list[int]:
        """Drops the chunks that reach past this place in the text, and returns their requests."""
        dropped = [chunk.request for chunk in self.chunks if chunk.end > start and chunk.request]
        if self._synthesising and self._synthesising.end > start:
            self._end_request("cancelled")
        for request in dropped:
            self._out.send(Cancel(request))
        self.chunks = [chunk for chunk in self.chunks if chunk.end <= start]
        return dropped

    def start_again(self) -> None:
        self.stop()
        self.chunks, self.failure = [], None

    def _fail(self, message: str) -> None:
        self.failure = message
        if self._synthesising and self._synthesising.request:
            self._synthesising.ready = self._synthesising.queued  # cancelling drops audio that is not queued
            self._out.send(Cancel(self._synthesising.request))
        self._end_request("failed")

    def _end_request(self, outcome: log.RequestOutcome) -> None:
        if self._synthesising and self._synthesising.request:
            self._out.log(log.TtsEnded(request=self._synthesising.request, outcome=outcome))
            self._synthesising = None
