"""Typed input, alone or beside a microphone. Typing counts as speech, and a pause in typing as silence."""

import asyncio
import re
from os.path import commonprefix

from agent.conversation import events
from agent.conversation.driver import Driver
from agent.engines.protocols import Job, Recogniser, Speech
from agent.errors import AgentError

PAUSE_MS = 600  # longer than the time between two keys
LONGEST_TURN = 2000
_OPEN_WORD = re.compile(r"\S*\Z")


class Typist:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._stretch = 0
        self._finals: dict[int, str] = {}  # the turn's earlier stretches, exactly as typed
        self._text = ""  # of the open stretch
        self._after_speech = 0  # the characters that were typed before the turn's last spoken words
        self._last_key_ms = 0
        self._timer: asyncio.TimerHandle | None = None

    def type(self, erase: int, text: str) -> None:
        """Take `erase` characters off the end of the turn's typed text, then add `text`."""
        if not self._timer:
            self._follow_turn()
        before = "".join(self._finals.values()) + self._text
        after = before[: max(0, len(before) - erase)] + text
        if len(after) > LONGEST_TURN:
            raise AgentError("A typed turn can have at most %(most)s characters.", most=LONGEST_TURN)
        self._note_key()
        unchanged = self._unchanged(before, after)
        self._after_speech = min(self._after_speech, unchanged)
        self._text = after[self._cut_finals_to(unchanged) :]
        self._driver.feed(events.Transcript(self._stretch, self._text, final=False))

    def pause(self) -> None:
        if self._timer:
            self.close()
            self._finals[self._stretch], self._text = self._text, ""
            self._driver.feed(events.SpeechEnded(self._stretch, self._last_key_ms))
            self._driver.feed(events.Transcript(self._stretch, self._finals[self._stretch], final=True))

    def end_turn(self) -> None:
        self.pause()
        self._driver.feed(events.TurnEnded())

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    def _follow_turn(self) -> None:
        """During a pause in the typing, the turn may have ended, or gone on in speech."""
        stretches = self._driver.status.stretches
        if not {stretch.id for stretch in stretches} & self._finals.keys():
            self._finals, self._after_speech = {}, 0
        if any(stretch.text and stretch.id > self._stretch for stretch in stretches):
            self._after_speech = sum(map(len, self._finals.values()))

    def _note_key(self) -> None:
        self._last_key_ms = self._driver.now_ms()
        if not self._timer:
            self._stretch = self._driver.new_stretch()
            self._driver.feed(events.SpeechStarted(self._stretch, self._last_key_ms, typed=True))
        self.close()
        self._timer = asyncio.get_running_loop().call_later(PAUSE_MS / 1000, self.pause)

    def _unchanged(self, before: str, after: str) -> int:
        """How many characters stay in their stretches. Spaces join those, so none may end inside a word."""
        shared = commonprefix([before, after])  # noqa: RUF071 (characters are meant)
        same = min(len(shared), sum(map(len, self._finals.values())))
        if self._driver.language == "zh" or not after[same : same + 1].strip():
            return same
        return max(len(_OPEN_WORD.sub("", after[:same])), min(self._after_speech, same))

    def _cut_finals_to(self, length: int) -> int:
        start = 0
        for stretch, text in self._finals.items():
            kept = self._finals[stretch] = text[: length - start]
            start += len(kept)
            if kept != text:
                self._driver.feed(events.Corrected(stretch, kept))
        return start


class NoRecogniser(Recogniser):
    async def transcribe(self, speech: Speech, job: Job) -> str:
        raise AgentError("A typed conversation has no recogniser.")
