"""A beam search step by step, with what each step prunes. docs/scenarios.md has the fields."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from agent.fusion.beam import Frame, Hypothesis
from agent.fusion.search import Search, to_the_end

SHOWN_PRUNED = 3


@dataclass(frozen=True)
class _Step:
    frame: float
    stage: str  # "sound" for an unclear one, "call" for the language model's, or "end"
    kept: Sequence[Hypothesis]
    pruned: Sequence[Hypothesis] = ()
    scored: int = 0
    letters: Sequence[str] = ("", "")


def stepped(
    search: Search, frames: Sequence[Frame], said: str, duration_ms: int
) -> list[tuple[int, dict[str, Any]]]:
    """A trace for each step, with its time. A hypothesis is right if `said` starts with it."""

    def is_right(hypothesis: Hypothesis) -> bool:
        return f"{said} ".startswith(hypothesis.text)

    def place_of_right(beam: Sequence[Hypothesis]) -> int:
        return next((place for place, each in enumerate(beam, 1) if is_right(each)), 0)

    traces: list[tuple[int, dict[str, Any]]] = []
    before: Sequence[Hypothesis] = search.beam
    calls = scored = 0
    for number, step in enumerate(_steps(search, frames)):
        at_ms = round(duration_ms * step.frame / max(len(frames), 1))
        calls, scored = calls + bool(step.scored), scored + step.scored
        rows = [
            _row(each, rank, before) | {"right": is_right(each)}
            for rank, each in enumerate([*step.kept, *step.pruned])
            if rank < len(step.kept) + SHOWN_PRUNED or is_right(each)
        ]
        likelier, other = (letter.replace(" ", "␣") for letter in step.letters)
        about = {"stage": step.stage, "likelier": likelier, "other": other, "scored": step.scored}
        about |= {"kept": len(step.kept), "pruned": len(step.pruned)}
        details = {
            **about,
            "first": number,
            "calls": [{"at_ms": at_ms, **about, "hypotheses": rows}],
            "greedy": search.greedy[0].strip(),
            "text": step.kept[0].text.strip(),
            "lm_calls": calls,
            "lm_scored": scored,
            "place": place_of_right(step.kept),
            "place_before": place_of_right(before),
            "lost": next((each.text.strip() for each in step.pruned if is_right(each)), ""),
        }
        traces.append((at_ms, details))
        before = step.kept
    return [(at_ms, details | {"steps": len(traces)}) for at_ms, details in traces]


def _steps(search: Search, frames: Sequence[Frame]) -> Iterator[_Step]:
    """A clear sound changes no score and prunes nothing, so it is not a step."""
    for frame in frames:
        reported = len(search.calls)
        to_the_end(search.advance([frame]))
        call = search.calls[-1] if len(search.calls) > reported else None
        if len(frame) > 1 and search.fusion.policy.before_pruning:
            scored = call.scored if call else 0
            yield _Step(search.frames, "sound", search.beam, search.pruned, scored, list(frame))
            continue
        if len(frame) > 1:
            kept = call.before if call else search.beam
            yield _Step(search.frames, "sound", kept, search.pruned, 0, list(frame))
        if call:  # half a frame later, so that a lesson can stop between the pruning and the call
            yield _Step(min(search.frames + 0.5, len(frames)), "call", search.beam, (), call.scored)
    reported = len(search.calls)
    to_the_end(search.finish())
    yield _Step(search.frames, "end", search.beam, (), sum(call.scored for call in search.calls[reported:]))


def _row(hypothesis: Hypothesis, rank: int, before: Sequence[Hypothesis]) -> dict[str, Any]:
    """`was` is the rank, one step earlier, of the hypothesis that this one grew from."""
    parents = [place for place, old in enumerate(before) if hypothesis.text.startswith(old.text)]
    return {
        "text": hypothesis.text,
        "acoustic": round(hypothesis.acoustic, 2),
        "fused": round(hypothesis.fused, 2),
        "rank": rank,
        "was": max(parents, key=lambda place: len(before[place].text)),
    }
