"""The user's side of the log: speech, its words, and the waits."""

from dataclasses import dataclass

from specdemo_observer.recording import LONGEST_TEXT, Recording


@dataclass
class _Stretch:
    id: int
    end_ms: int | None = None
    noticed_ms: int = 0  # when its end was detected
    settled: str = ""  # its final transcripts so far
    shown: str = ""  # those, and any interim transcript after them
    final: bool = False


class Turn:
    """One turn, until it is confirmed. LiveKit ties no words to a stretch, so they go to the latest."""

    def __init__(self, recording: Recording, before: "Turn | None" = None) -> None:
        self._recording = recording
        self.number: int = before.number + 1 if before else 1
        self.drafts = 0
        self.drafted = False  # since the last words
        self._stretches: list[_Stretch] = []
        self._latest: _Stretch | None = before._latest if before else None
        if self._latest and self._latest.end_ms is None:  # the user has gone on speaking
            self._stretches.append(self._latest)

    @property
    def begun(self) -> bool:
        return bool(self._stretches)

    @property
    def words(self) -> str:
        return " ".join(stretch.shown for stretch in self._stretches if stretch.shown)

    def start_speech(self, at_ms: int) -> None:
        self._latest = _Stretch(self._recording.new_id())
        self._stretches.append(self._latest)
        self._recording.add("speech_started", stretch=self._latest.id, at_ms=at_ms)

    def end_speech(self, at_ms: int, wait_ms: int) -> None:
        if not (stretch := self._latest) or stretch.end_ms is not None:
            return
        stretch.end_ms, stretch.noticed_ms = at_ms, self._recording.now_ms()
        self._recording.add("speech_ended", stretch=stretch.id, at_ms=at_ms)
        self._recording.add(
            "wait_started", inferred=True, turn=self.number, from_ms=at_ms, until_ms=at_ms + wait_ms, cue=None
        )

    def hear(self, text: str, final: bool) -> None:
        if not self._stretches:  # no speech was detected, so only the time of the words is known
            now_ms = self._recording.now_ms()
            self._latest = _Stretch(self._recording.new_id(), now_ms, now_ms)
            self._stretches.append(self._latest)
            for kind in ("speech_started", "speech_ended"):
                self._recording.add(kind, inferred=True, stretch=self._latest.id, at_ms=now_ms)
        self.drafted = False
        self.revise(text, final)

    def revise(self, text: str, final: bool) -> None:
        """Adds words to the latest stretch, which may be in the turn before."""
        if stretch := self._latest:
            room = LONGEST_TEXT // 2 - sum(len(other.shown) for other in self._stretches if other != stretch)
            stretch.shown, stretch.final = f"{stretch.settled} {text}".strip()[: max(0, room)], final
            if final:
                stretch.settled = stretch.shown
            self._recording.add("transcript", stretch=stretch.id, text=stretch.shown, final=final, aside=None)

    def confirm(self, reply: int, t_ms: int) -> None:
        ended = [stretch for stretch in self._stretches if stretch.end_ms is not None]
        worded = [stretch for stretch in ended if stretch.shown]
        for stretch in ended if worded else ():
            if not stretch.final:  # a noise, or its words came during a later stretch
                fields = {"stretch": stretch.id, "text": stretch.shown, "final": True, "aside": None}
                when_ms = t_ms if stretch.shown else stretch.noticed_ms
                self._recording.add("transcript", t_ms=when_ms, inferred=True, **fields)
        end_ms = (worded or ended)[-1].end_ms if ended else t_ms
        fields = {"turn": self.number, "reply": reply, "text": self.words, "end_ms": end_ms}
        self._recording.add("turn_confirmed", t_ms=t_ms, inferred=not ended, **fields)
