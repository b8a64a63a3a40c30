"""One draft or reply: its requests to the model and the voice, and its playback.

Pipecat holds back a draft's text before observers see it. So a discarded draft's text is never known, and a
kept one's comes all at once. The time of its first token is known from the model's metrics.
"""

from dataclasses import dataclass

from specdemo_observer.pipecat.log import Log


@dataclass
class Request:
    """To the language model."""

    id: int
    hidden: bool
    text: str = ""
    first_ms: int | None = None  # of its first token
    done_ms: int | None = None  # when the model had written all of it
    ended: bool = False


@dataclass
class _Chunk:
    id: int
    text: str
    ready: bool = False


class Reply:
    def __init__(self, log: Log, turn: int) -> None:
        self._log = log
        self.id, self.turn = log.new_id(), turn
        self.text = ""
        self.request: Request | None = None  # the latest
        self.calls: set[int] = set()  # those that have no result yet
        self.acted = self.heard = self.sounding = self._failed = False
        self._kept: Request | None = None  # a kept draft's, until it is known when that was ready
        self._kept_ms = self._stopped_ms = self._heard_characters = 0
        self._chunks: list[_Chunk] = []
        self._voicing: list[_Chunk] = []
        self._unplayed: _Chunk | None = None  # the first whose audio has come, and has not begun to sound
        self._playing = 0

    @property
    def busy(self) -> bool:
        """More sound was on its way."""
        writing = not self.request.ended if self.request else not self.heard
        return bool(writing or self.calls or self._voicing or self._unplayed or self.sounding)

    def ask(self, *, hidden: bool) -> Request:
        self.end_request("cancelled")
        self.request = Request(self._log.new_id(), hidden)
        self._log.add("llm_requested", request=self.request.id, reply=self.id, hidden=hidden)
        return self.request

    def keep(self) -> None:
        self._log.add("draft_kept", reply=self.id)
        self._kept, self._kept_ms = self.request, self._log.now_ms

    def write(self, text: str) -> None:
        if (request := self.request) and not request.ended:
            if request.first_ms is None and not request.hidden:
                request.first_ms = self._log.now_ms
            self.text += text if request.text or not self.text else f" {text.lstrip()}"
            request.text += text

    def end_request(self, outcome: str) -> None:
        if not (request := self.request) or request.ended:
            return
        request.ended, end_ms = True, self._log.now_ms
        if outcome == "failed":
            self._failed = True
        elif request.done_ms is not None and request.done_ms <= end_ms:
            outcome, end_ms = "finished", request.done_ms
        if request.first_ms is not None or request.text:
            first_ms = end_ms if request.first_ms is None else min(request.first_ms, end_ms)
            inferred = request.first_ms is None
            self._log.add(
                "llm_token", t_ms=first_ms, request=request.id, text=request.text, inferred=inferred
            )
        self._log.add("llm_ended", t_ms=end_ms, request=request.id, outcome=outcome)

    def voice(self, text: str) -> None:
        self._infer_ready(text)
        if self._voicing and self._voicing[-1].ready:  # audio does not say which sentence it belongs to
            self.end_voice("finished", inferred=True)
        self._voicing.append(_Chunk(self._log.new_id(), text.strip()))
        self._chunks.append(self._voicing[-1])
        self._log.add("tts_requested", request=self._voicing[-1].id, reply=self.id, text=text, hidden=False)

    def start_voice(self) -> None:
        """A voice that is fed token by token tells of its sentences only later."""
        if not self._voicing:
            self.voice("")

    def receive_audio(self) -> None:
        if self._voicing and not self._voicing[-1].ready:
            if not (first := self._voicing[0]).ready:
                self._log.add("tts_ready", request=first.id, inferred=self.heard)
                if not self.sounding:
                    self._unplayed = self._unplayed or first
            for chunk in self._voicing:
                chunk.ready = True

    def end_voice(self, outcome: str, *, inferred: bool = False) -> None:
        self._failed |= outcome == "failed"
        for chunk in self._voicing:
            self._log.add("tts_ended", request=chunk.id, outcome=outcome, inferred=inferred)
        self._voicing = []

    def start_sound(self) -> None:
        if self.sounding:
            return
        voiced = self._unplayed is not None or self.heard
        self._playing = self._unplayed.id if self._unplayed else self._playing or self._log.new_id()
        if not voiced:  # a speech-to-speech model has no voice requests, but the log needs one
            request = self._playing
            self._log.add(
                "tts_requested", inferred=True, request=request, reply=self.id, text="", hidden=False
            )
        if not self.heard:
            self._log.add("playback", reply=self.id, action="start")
        self._log.add("chunk_started", reply=self.id, request=self._playing, at_ms=self._log.now_ms)
        if not voiced:
            self._log.add("tts_ended", request=self._playing, outcome="finished", inferred=True)
        self._unplayed, self.heard, self.sounding = None, True, True

    def play(self, text: str) -> None:
        """The speaker has passed this word or sentence. If that ends a chunk, the next one starts."""
        if (start := self.text.find(text.strip(), self._heard_characters)) >= 0:
            self._heard_characters = start + len(text.strip())
        following = next((chunk for chunk in self._chunks if chunk.id > self._playing), None)
        if not (self.sounding and following and following.ready and following.text):
            return
        if self.text[self._heard_characters :].lstrip().startswith(following.text):
            self._log.add("chunk_finished", inferred=True, reply=self.id, request=self._playing)
            self._playing, at_ms = following.id, self._log.now_ms
            self._log.add("chunk_started", inferred=True, reply=self.id, request=following.id, at_ms=at_ms)

    def stop_sound(self) -> None:
        if self.sounding:
            self.sounding, self._stopped_ms = False, self._log.now_ms
            self._log.add("chunk_finished", reply=self.id, request=self._playing)

    def finish(self, cut_short: str) -> None:
        """Only what follows shows that a reply was over: it may fall silent while a tool runs."""
        outcome, end_ms, heard = cut_short, self._log.now_ms, self.text[: self._heard_characters]
        if self.sounding:
            self._log.add("playback", reply=self.id, action="flush")
        elif self._failed and not self.heard:
            outcome = "failed"
        elif self.heard and not self.busy:
            outcome, end_ms, heard = "played", self._stopped_ms, self.text
        self.end_request("cancelled")
        self.end_voice("cancelled")
        self._log.add(
            "reply_finished", t_ms=end_ms, reply=self.id, text=self.text, heard=heard, outcome=outcome
        )

    def _infer_ready(self, first_chunk: str) -> None:
        """A draft was ready when it had its first chunk. This takes its text to have come at an even pace."""
        request, self._kept = self._kept, None
        if not request or not request.text:
            return
        end_ms = min(self._log.now_ms, request.done_ms or self._log.now_ms)
        first_ms = end_ms if request.first_ms is None else request.first_ms
        ready_ms = first_ms + round(
            (end_ms - first_ms) * min(1, len(first_chunk) / len(request.text.strip() or " "))
        )
        if ready_ms < self._kept_ms:
            self._log.add("draft_ready", t_ms=ready_ms, reply=self.id, inferred=True)
