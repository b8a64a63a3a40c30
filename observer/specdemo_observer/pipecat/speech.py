"""The user's side: stretches of speech, their words, and the waits after them.

Pipecat does not say which stretch a transcript belongs to, or how long it means to wait. Without a voice
detector, it does not say when speech ends either.
"""

import re
from dataclasses import dataclass, field

from specdemo_observer.pipecat.log import Log
from specdemo_observer.recording import LONGEST_TEXT

_LONGEST_TURN = LONGEST_TEXT // 2  # in characters. Revised words count twice for a moment
_WORD = re.compile(r"\s*(?:[\u3040-\u9fff][^\w\s]*|[^\s\u3040-\u9fff]+)")  # Chinese has no spaces


@dataclass
class _Stretch:
    id: int
    turn: int
    detected: bool  # if not, it is known only from its words
    words_ms: int  # when they last changed
    end_ms: int | None = None
    noticed_ms: int = 0  # when its end was noticed
    guessed_end: bool = False
    committed: str = ""
    guessed: list[str] = field(default_factory=list)  # later words, which the recogniser may still change
    logged: tuple[str, bool] = ("", False)  # its last transcript, and whether that was final

    @property
    def text(self) -> str:
        return f"{self.committed} {''.join(self.guessed).strip()}".strip()


class Speech:
    def __init__(self, log: Log) -> None:
        self._log = log
        self.turn = 1  # the open one
        self.began_ms: int | None = None  # when Pipecat opened it
        self._stretches: list[_Stretch] = []  # of this turn and the one before
        self._waiting: _Stretch | None = None

    @property
    def in_turn(self) -> list[_Stretch]:
        return [stretch for stretch in self._stretches if stretch.turn == self.turn]

    @property
    def words(self) -> str:
        return " ".join(stretch.text for stretch in self.in_turn if stretch.text)

    @property
    def sounding(self) -> bool:
        """The voice detector hears speech."""
        return any(stretch.detected and stretch.end_ms is None for stretch in self._stretches)

    @property
    def full(self) -> bool:
        """This turn and the one before are too long to be one."""
        return sum(len(stretch.text) for stretch in self._stretches) > _LONGEST_TURN

    def start(self, at_ms: int, *, detected: bool = True) -> None:
        if self._stretches and self._stretches[-1].end_ms is None:  # its first words came before the detector
            self._stretches[-1].detected = detected
            return
        self._end_wait(at_ms)
        self._stretches.append(_Stretch(self._log.new_id(), self.turn, detected, self._log.now_ms))
        self._log.add("speech_started", stretch=self._stretches[-1].id, at_ms=at_ms, inferred=not detected)

    def end(self, at_ms: int, *, inferred: bool = False) -> None:
        if self._stretches and (last := self._stretches[-1]).end_ms is None:
            last.end_ms, last.guessed_end = at_ms, inferred
            last.noticed_ms = max(at_ms, last.words_ms) if inferred else self._log.now_ms
            self._log.add(
                "speech_ended", t_ms=last.noticed_ms, stretch=last.id, at_ms=at_ms, inferred=inferred
            )
            self._waiting = last

    def transcribe(self, text: str, *, final: bool, committed: bool, may_be_late: bool) -> None:
        """`text` is all that the recogniser has heard since it last committed to any words."""
        if not text.strip():
            return
        # Late words belong to the turn that was just confirmed. A speech-to-speech model's always are.
        stretches = self.in_turn or [
            last for last in self._stretches[-1:] if not last.text or (may_be_late and last.detected)
        ]
        if not stretches:
            self.start(self._log.now_ms if self.began_ms is None else self.began_ms, detected=False)
            stretches = self.in_turn
        *earlier, last = stretches
        if committed and last.end_ms is None and not last.text and earlier and not earlier[-1].text:
            *earlier, last = earlier  # a slow recogniser is still answering for the stretch before
        used = sum(len(other.committed) + 2 for other in self._stretches if other.turn == last.turn)
        words = _WORD.findall(text[: max(0, _LONGEST_TURN - used)])
        for stretch in earlier:
            if count := len(stretch.guessed):
                self._revise(stretch, words[:count], final=final, committed=committed)
                del words[:count]
        self._revise(last, words, final=final, committed=committed)

    def confirm(self) -> tuple[int, bool]:
        """Closes the turn. Returns the end of its speech, and whether that is inferred."""
        stretches = self.in_turn
        self.end(self._log.now_ms if self.sounding else stretches[-1].words_ms, inferred=True)
        self._end_wait(self._log.now_ms)
        for stretch in stretches:
            if not stretch.logged[1]:  # Pipecat went on without a final transcript
                self._write(
                    stretch, final=True, inferred=True, t_ms=max(stretch.words_ms, stretch.noticed_ms)
                )
            stretch.committed, stretch.guessed = stretch.text, []
        self._stretches, self.turn, self.began_ms = stretches, self.turn + 1, None
        last = next((stretch for stretch in reversed(stretches) if stretch.text), stretches[-1])
        return last.end_ms or 0, last.guessed_end

    def reopen(self) -> None:
        self.turn -= 1
        for stretch in self._stretches:
            stretch.turn = min(stretch.turn, self.turn)

    def _revise(self, stretch: _Stretch, words: list[str], *, final: bool, committed: bool) -> None:
        before, stretch.guessed = stretch.text, words
        if committed:
            stretch.committed, stretch.guessed = stretch.text, []
        if _letters(stretch.text) != _letters(before):
            stretch.words_ms = self._log.now_ms
        if _letters(stretch.text) != _letters(stretch.logged[0]) or (final and not stretch.logged[1]):
            self._write(stretch, final=final, inferred=final and not committed, t_ms=self._log.now_ms)

    def _write(self, stretch: _Stretch, *, final: bool, inferred: bool, t_ms: int) -> None:
        stretch.logged = (stretch.text, final)
        fields = {"stretch": stretch.id, "text": stretch.text, "final": final, "aside": None}
        self._log.add("transcript", t_ms=t_ms, inferred=inferred, **fields)

    def _end_wait(self, until_ms: int) -> None:
        """A wait is logged once it is over, since only then is its length known."""
        if stretch := self._waiting:
            fields = {"turn": stretch.turn, "from_ms": stretch.end_ms, "until_ms": until_ms, "cue": None}
            self._log.add("wait_started", t_ms=stretch.noticed_ms, inferred=True, **fields)
        self._waiting = None


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()
