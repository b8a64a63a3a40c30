"""How long a silence must last to end a turn.

It is longer after words that look unfinished. With `eager`, it is shorter after words that look complete.
With `adaptive`, it follows the chance that the turn is over.
"""

from typing import NamedTuple

from agent.conversation import log
from agent.conversation.commands import EstimateEnd
from agent.conversation.context import Context
from agent.conversation.events import EndEstimated
from agent.conversation.outbox import Outbox
from agent.conversation.settings import Settings
from agent.conversation.wait.chance import TYPICAL, chance_of, log_odds, reasons_for, signs_of
from agent.text.cues import UNLIKELY_END, last_word, unfinished_cue

EAGER_SHARE = 0.5  # the share of the wait that is skipped when the turn is certainly over
# `adaptive` waits `max_wait_ms` and the shortest wait at these chances of an end, and `wait_ms` at TYPICAL.
UNLIKELY, LIKELY = 0.07, 0.75
# Of `wait_ms`. A reply that comes too soon can be taken back, but an act cannot.
SHORTEST_SHARE, SHORTEST_SHARE_TO_ACT = 0.5, 0.75
ESTIMATE_DEADLINE_MS = 400


class _Length(NamedTuple):
    ms: int
    cue: str | None = None  # the words that made it longer
    confidence: float | None = None
    reasons: list[log.WaitReason] | None = None


class Wait:
    def __init__(self, out: Outbox, turn: int) -> None:
        self._out = out
        self._turn = turn
        self._logged: log.WaitStarted | None = None
        self._estimated_words: str | None = None
        self._estimate: EndEstimated | None = None
        self._estimate_due_ms = 0

    def receive(self, estimate: EndEstimated) -> None:
        if estimate.words == self._estimated_words:
            self._estimate = estimate

    def has_passed(
        self, speech_end_ms: int | None, final_words: str | None, settings: Settings, context: Context
    ) -> bool:
        """`settings` are the context's, as they apply to this turn."""
        if speech_end_ms is None:
            self._logged = None
            return False
        if not final_words or settings.turn_detection == "silence":
            length = _Length(settings.wait_ms)
        elif settings.turn_detection == "adaptive":
            length = self._by_chance(final_words, speech_end_ms, settings, context)
        else:
            length = self._by_words(final_words, settings)
        wait = log.WaitStarted(
            turn=self._turn,
            from_ms=speech_end_ms,
            until_ms=speech_end_ms + length.ms,
            cue=length.cue,
            confidence=length.confidence,
            reasons=length.reasons,
        )
        if wait != self._logged:
            self._logged = wait
            self._out.log(wait)
        return self._out.heard.reached(speech_end_ms + length.ms)

    def _by_words(self, words: str, settings: Settings) -> _Length:
        cue = unfinished_cue(words)
        estimate = None if cue else self._estimate_for(words)
        probability = estimate.probability if estimate else None
        if cue or (probability is not None and probability < UNLIKELY_END):
            return _Length(longest_ms(settings), cue or last_word(words))
        if probability is not None and settings.turn_detection == "eager":
            shorter_ms = round(settings.wait_ms * (1 - EAGER_SHARE * probability))
            return _Length(shorter_ms, None, round(probability, 2))
        return _Length(settings.wait_ms)

    def _by_chance(self, words: str, speech_end_ms: int, settings: Settings, context: Context) -> _Length:
        estimate = self._estimate_for(words)
        held_ms = min(self._estimate_due_ms - speech_end_ms, longest_ms(settings))
        if not estimate and not self._out.heard.reached(speech_end_ms + held_ms):
            return _Length(held_ms)
        signs = signs_of(estimate or EndEstimated(words, None), context.history.last_line)
        chance = chance_of(signs)
        ms = max(adaptive_ms(chance, settings, context.can_act), 0 if estimate else held_ms)
        cue = unfinished_cue(words) if ms > settings.wait_ms else None
        return _Length(ms, cue, round(chance, 2), reasons_for(signs))

    def _estimate_for(self, words: str) -> EndEstimated | None:
        if words != self._estimated_words:
            self._estimated_words, self._estimate = words, None
            self._estimate_due_ms = self._out.heard.ms + ESTIMATE_DEADLINE_MS
            self._out.send(EstimateEnd(words))
        return self._estimate


def longest_ms(settings: Settings) -> int:
    return max(settings.wait_ms, settings.max_wait_ms)


def adaptive_ms(chance: float, settings: Settings, can_act: bool) -> int:
    """Linear in the log-odds, because each further step of waiting outlasts the same share of pauses."""
    end, end_ms = (UNLIKELY, longest_ms(settings))
    if chance > TYPICAL:
        end, end_ms = LIKELY, round((SHORTEST_SHARE_TO_ACT if can_act else SHORTEST_SHARE) * settings.wait_ms)
    share = min(1, (log_odds(chance) - log_odds(TYPICAL)) / (log_odds(end) - log_odds(TYPICAL)))
    return round(settings.wait_ms + share * (end_ms - settings.wait_ms))
