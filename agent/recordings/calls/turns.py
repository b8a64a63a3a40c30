"""Finds a call's turns, given when each side spoke. `review` and `advise` both use it.

A turn lasts until the agent answers it, or until a long silence. So a hesitation ends no turn.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field

from agent.recordings.calls.speech import Span

TURN_GAP_MS = 4000  # a silence that ends a turn, even with no answer. Callers hesitate for almost as long
SHORTEST_ANSWER_MS = 700  # a caller who goes on sooner after the agent began had not finished
_SHORT_ANSWER_PAUSE_MS = 1500  # a shorter sound is an answer only in a pause this long. Otherwise, an "mm-hm"
_BREATH_MS = 1000  # the agent's silence between its own sentences is shorter
_HANDOVER_MS = 700  # no agent stops, hears a "yes" and answers it in less
_BACK_CHANNEL_MS = 1500
_MURMUR_MS, _EARLIEST_MURMUR_MS = 700, 400  # an "mm-hm" is shorter, and comes later into a reply


@dataclass
class CallTurn:
    speech: list[Span]  # the caller's
    false_starts: list[Span] = field(default_factory=list)  # the agent began, but the caller went on
    reply: list[Span] = field(default_factory=list)

    @property
    def span(self) -> Span:
        return Span(self.speech[0].start_ms, self.speech[-1].end_ms)


def find_turns(caller: list[Span], agent: list[Span], turn_gap_ms: int = TURN_GAP_MS) -> list[CallTurn]:
    """A greeting belongs to no turn, and neither does a caller's "mm-hm" while the agent speaks."""
    utterances = _utterances(agent, caller)
    turns: list[CallTurn] = []
    for said in caller:
        if turns and _goes_on(turns[-1].span, said, utterances, turn_gap_ms):
            turns[-1].speech.append(said)
        elif not _is_back_channel(said, utterances):
            turns.append(CallTurn([said]))
    for number, turn in enumerate(turns, 1):
        until_ms = turns[number].span.start_ms if number < len(turns) else None
        for utterance in _starting(utterances, turn.span.start_ms, until_ms):
            answers = utterance.end_ms > turn.span.end_ms
            (turn.reply if answers else turn.false_starts).append(utterance)
    return [turn for turn in turns if turn.reply or not _is_under(turn.span, utterances, 0)]


def _utterances(agent: list[Span], caller: list[Span]) -> list[Span]:
    """Joins the agent's sentences. Once the caller has taken over, what the agent says next is new."""
    joined: list[Span] = []
    for said in agent:
        pause = Span(joined[-1].end_ms if joined else 0, said.start_ms)
        if joined and pause.ms < (_HANDOVER_MS if _overlapping(caller, pause) else _BREATH_MS):
            joined[-1] = Span(joined[-1].start_ms, said.end_ms)
        else:
            joined.append(said)
    return joined


def _goes_on(turn: Span, said: Span, utterances: list[Span], turn_gap_ms: int) -> bool:
    pause_ms = said.start_ms - turn.end_ms
    is_murmur = said.ms < _MURMUR_MS and _is_back_channel(said, utterances)
    answer_ms = _EARLIEST_MURMUR_MS if is_murmur else SHORTEST_ANSWER_MS
    for utterance in _starting(utterances, turn.start_ms, said.start_ms)[-2:]:
        alone_ms = min(utterance.end_ms, said.start_ms) - max(utterance.start_ms, turn.end_ms)
        is_whole = turn.end_ms < utterance.end_ms <= said.start_ms
        if alone_ms >= answer_ms or (is_whole and pause_ms >= _SHORT_ANSWER_PAUSE_MS):
            return False
    return pause_ms < turn_gap_ms


def _is_back_channel(said: Span, utterances: list[Span]) -> bool:
    """An agent that is interrupted also goes on for a moment, but not for this long."""
    return _is_under(said, utterances, _BREATH_MS)


def _is_under(said: Span, utterances: list[Span], beyond_ms: int) -> bool:
    """Whether it is short, and the agent spoke from before it until `beyond_ms` after it."""
    return said.ms < _BACK_CHANNEL_MS and any(
        utterance.start_ms <= said.start_ms and said.end_ms + beyond_ms <= utterance.end_ms
        for utterance in _overlapping(utterances, said)
    )


def _starting(spans: list[Span], from_ms: int, until_ms: int | None) -> list[Span]:
    last = len(spans) if until_ms is None else bisect_left(spans, (until_ms,))
    return spans[bisect_left(spans, (from_ms,)) : last]


def _overlapping(spans: list[Span], span: Span) -> list[Span]:
    first = bisect_right(spans, span.start_ms, key=lambda other: other.end_ms)
    return spans[first : bisect_left(spans, (span.end_ms,))]
