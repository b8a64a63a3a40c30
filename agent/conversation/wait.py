"""How long a silence must last to end a turn.

It is longer after words that look unfinished. With `eager`, it is shorter after words that look complete.
"""

from agent.conversation import log
from agent.conversation.commands import EstimateEnd
from agent.conversation.events import EndEstimated
from agent.conversation.outbox import Outbox
from agent.conversation.settings import Settings
from agent.text.cues import UNLIKELY_END, last_word, unfinished_cue

EAGER_SHARE = 0.5  # the share of the wait that is skipped when the turn is certainly over


class Wait:
    def __init__(self, out: Outbox, turn: int) -> None:
        self._out = out
        self._turn = turn
        self._logged: log.WaitStarted | None = None
        self._estimated_words: str | None = None
        self._end_probability: float | None = None

    def receive(self, estimate: EndEstimated) -> None:
        if estimate.words == self._estimated_words:
            self._end_probability = estimate.probability

    def has_passed(self, speech_end_ms: int | None, final_words: str | None, settings: Settings) -> bool:
        if speech_end_ms is None:
            self._logged = None
            return False
        length_ms, cue, confidence = self._length(final_words, settings)
        until_ms = speech_end_ms + length_ms
        wait = log.WaitStarted(
            turn=self._turn, from_ms=speech_end_ms, until_ms=until_ms, cue=cue, confidence=confidence
        )
        if wait != self._logged:
            self._logged = wait
            self._out.log(wait)
        return self._out.heard.reached(until_ms)

    def _length(self, words: str | None, settings: Settings) -> tuple[int, str | None, float | None]:
        """The length, the words that made it longer, and the probability that made it shorter."""
        if not words or settings.turn_detection == "silence":
            return settings.wait_ms, None, None
        cue = unfinished_cue(words)
        probability = None if cue else self._estimate(words)
        if cue or (probability is not None and probability < UNLIKELY_END):
            return max(settings.wait_ms, settings.max_wait_ms), cue or last_word(words), None
        if probability is not None and settings.turn_detection == "eager":
            return round(settings.wait_ms * (1 - EAGER_SHARE * probability)), None, round(probability, 2)
        return settings.wait_ms, None, None

    def _estimate(self, words: str) -> float | None:
        if words != self._estimated_words:
            self._estimated_words, self._end_probability = words, None
            self._out.send(EstimateEnd(words))
        return self._end_probability
