"""What `review` prints for a person: each call's turns, and a summary of them all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from agent.conversation.ledger.gap import STAGES
from agent.recordings.review import ReviewedTurn, gap_parts, slowest

_STAGE_NAMES = {
    "pause": "detecting the pause",
    "transcript": "final transcript",
    "idle": "waiting with no draft",
    "first_token": "first token",
    "first_chunk": "first phrase",
    "voice": "making the audio",
    "ready_early": "waiting with a draft ready",
    "tool": "tool",
    "failed": "failed request",
    "held": "held by a sound",
    "playback": "starting playback",
}


def table(turns: Sequence[ReviewedTurn]) -> Iterator[str]:
    yield f"{'turn':>6}  {'ends at':>9}  {'gap, ms':>7}"
    for turn in turns:
        gap = "–" if turn.gap_ms is None else f"{turn.gap_ms:.0f}"
        yield f"{turn.turn:>6}  {_clock(turn.end_ms):>9}  {gap:>7}  {'; '.join(_remarks(turn))}".rstrip()


def summary(calls: dict[str, list[ReviewedTurn]]) -> Iterator[str]:
    """`calls` has each file's turns."""
    turns = [turn for call in calls.values() for turn in call]
    unanswered = sum(turn.gap_ms is None for turn in turns)
    talk_overs = sum(turn.talked_over for turn in turns)
    yield f"Calls: {len(calls)}. Turns: {len(turns)}. Talked over: {talk_overs}. Unanswered: {unanswered}."
    if timed := [turn for turn in turns if turn.gap_ms is not None and not turn.talked_over]:
        median, p90 = np.percentile([turn.gap_ms or 0 for turn in timed], [50, 90])
        without = ", without the turns that were talked over" if talk_overs else ""
        yield f"Gap: median {median:.0f} ms, p90 {p90:.0f} ms{without}."
    if split := [parts for turn in timed if (parts := gap_parts(turn))]:
        totals = sum(split, Counter[str]())
        means = {stage: totals[stage] / len(split) for stage in STAGES if stage in totals}
        yield f"Parts of the mean gap, in ms: {_parts(means)}."
    if any(turn.has_work for turn in turns):
        yield from _speculation([turn for turn in turns if turn.has_work])
    files = {id(turn): file for file, call in calls.items() for turn in call}
    if slow := slowest(turns):
        yield "Slowest turns:"
    for turn in slow:
        yield f"{turn.gap_ms:>8.0f} ms  at {_clock(turn.end_ms)}, turn {turn.turn} of {files[id(turn)]}"


def _speculation(turns: Sequence[ReviewedTurn]) -> Iterator[str]:
    def total(name: str) -> Any:
        return sum(turn.figures.get(name, 0) for turn in turns)

    def wasted(name: str) -> str:
        return f"{total(f'wasted_{name}')} of {total(f'wasted_{name}') + total(f'used_{name}')}"

    saved_ms = total("saved_ms")
    yield f"Drafts: {total('drafts')}. They saved {saved_ms:.0f} ms, {saved_ms / len(turns):.0f} ms a turn."
    yield (
        f"Wasted: {wasted('requests')} requests, {wasted('prompt_tokens')} prompt tokens, "
        f"{wasted('tokens')} reply tokens and {wasted('tts_characters')} voice characters."
    )
    if any(turn.figures.get(f"{use}_cost_estimated") for turn in turns for use in ("used", "wasted")):
        yield "Some requests reported no token counts, so the true counts may be higher."


def _remarks(turn: ReviewedTurn) -> Iterator[str]:
    if turn.talked_over:
        yield "talked over"
    if turn.gap_ms is None:
        yield "unanswered"
    if parts := gap_parts(turn):
        yield _parts(dict(parts))
    if saved_ms := turn.figures.get("saved_ms"):
        yield f"saved {saved_ms:.0f}"
    if requests := turn.figures.get("wasted_requests"):
        yield f"requests wasted: {requests}"


def _parts(parts: dict[str, float]) -> str:
    return ", ".join(f"{_STAGE_NAMES[stage]} {ms:.0f}" for stage, ms in parts.items())


def _clock(ms: float) -> str:
    minutes, tenths = divmod(round(max(0, ms) / 100), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
