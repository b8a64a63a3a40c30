"""How long a silence must last to end a turn: longer after words that look unfinished."""

from agent.conversation.commands import EstimateEnd
from agent.conversation.events import EndEstimated
from agent.conversation.outbox import Outbox
from agent.conversation.settings import Settings
from agent.text.cues import UNLIKELY_END, last_word, unfinished_cue


class Wait:
    def __init__(self, out: Outbox, turn: int) -> None:
        self._out = out
        self._turn = turn
        self._logged: dict[str, object] | None = None
        self._estimated_words: str | None = None
        self._model_expects_more = False

    def receive(self, estimate: EndEstimated) -> None:
        if estimate.words == self._estimated_words:
            self._model_expects_more = estimate.probability < UNLIKELY_END

    def has_passed(self, speech_end_ms: int | None, final_words: str | None, settings: Settings) -> bool:
        if speech_end_ms is None:
            self._logged = None
            return False
        cue = self._cue_in(final_words) if final_words and settings.turn_detection == "words" else None
        until_ms = speech_end_ms + (max(settings.wait_ms, settings.max_wait_ms) if cue else settings.wait_ms)
        wait: dict[str, object] = {"from_ms": speech_end_ms, "until_ms": until_ms, "cue": cue}
        if wait != self._logged:
            self._logged = wait
            self._out.log("wait_started", turn=self._turn, **wait)
        return self._out.heard.reached(until_ms)

    def _cue_in(self, words: str) -> str | None:
        if cue := unfinished_cue(words):
            return cue
        if words != self._estimated_words:
            self._estimated_words, self._model_expects_more = words, False
            self._out.send(EstimateEnd(words))
        return last_word(words) if self._model_expects_more else None
