"""The sliders and figures of the lessons on Lookahead, Speculative RAG and Delayed Fusion."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from agent.conversation.log import Entry
from agent.lessons.mechanisms.sampled_rag import SampledRag
from agent.lessons.mechanisms.scenario import Guessing, Scenario
from agent.lessons.mechanisms.scripted_fusion import ScriptedSounds

RANGES = {  # each slider's lowest value, highest value and step
    "guess_length": (0, 10, 1),
    "repeat_percent": (0, 100, 25),
    "rag_drafts": (1, 6, 1),
    "beam_width": (1, 10, 1),
    "lm_weight_percent": (0, 100, 10),
}
KEYS = {  # the key of the scenario that each slider moves
    "guess_length": "guessing.guess_length",
    "repeat_percent": "guessing.repeat_percent",
    "rag_drafts": "rag.subsets",
    "beam_width": "hearing.width",
    "lm_weight_percent": "hearing.weight_percent",
}
_FIELDS: dict[type, dict[str, str]] = {  # and the field that holds it, once the scenario is read
    Guessing: {"guess_length": "guess_length", "repeat_percent": "repeat_percent"},
    SampledRag: {"rag_drafts": "count"},
    ScriptedSounds: {"beam_width": "width", "lm_weight_percent": "weight_percent"},
}
_READERS = {"small_read": "drafter", "large_read": "verifier"}
_FUSED = ("lm_calls", "lm_scored")
COLUMNS = ("passes", "guessed", "accepted", *_READERS, *_FUSED)
NAMES = (*COLUMNS, "writing_ms", "answer", "favourite", "cited", "place", "lost")
EVENT_FIELDS = (  # what a caption on a trace can read from its details
    *("match", "guessed", "accepted", "branches", "generated", "last", "cost_ms"),
    *("stage", "favourite", "answer"),
    *("likelier", "other", "kept", "pruned", "scored", "place", "place_before", "lost"),
)


def positions(scenario: Scenario) -> dict[str, Any]:
    """A slider's value is None if the scenario has nothing for it to move."""
    values: dict[str, Any] = dict.fromkeys(RANGES)
    parts = [*(reply.rag for reply in scenario.replies), *(said.hearing for said in scenario.user)]
    for part in (scenario.guessing, *parts):
        values |= {slider: getattr(part, field) for slider, field in _FIELDS.get(type(part), {}).items()}
    return values


def moved(scenario: Scenario, values: Mapping[str, int]) -> Scenario:
    def changed(part: Any) -> Any:
        fields = _FIELDS.get(type(part), {})
        changes = {field: values[slider] for slider, field in fields.items() if slider in values}
        return replace(part, **changes) if changes else part

    guessing = changed(scenario.guessing)
    replies = (replace(reply, rag=changed(reply.rag)) for reply in scenario.replies)
    user = (replace(said, hearing=changed(said.hearing)) for said in scenario.user)
    return replace(scenario, guessing=guessing, replies=tuple(replies), user=tuple(user))


def taught_in(scenario: Scenario) -> set[str]:
    """The techniques whose traces have every step, for a lesson's larger panels."""
    taught = {
        "lookahead": scenario.guessing is not None,
        "rag": any(isinstance(reply.rag, SampledRag) for reply in scenario.replies),
        "fusion": any(said.hearing and said.hearing.steps for said in scenario.user),
    }
    return {name for name, is_taught in taught.items() if is_taught}


def figures_in(entries: Sequence[Entry]) -> dict[str, Any]:
    passes, reads, rags, steps = (
        [entry["details"] for entry in entries if entry.get("kind") == kind]
        for kind in ("pass", "read", "rag", "beam")
    )
    guesses = [guess["accepted"] for made in passes for guess in made["guesses"]]
    beams = {entry["stretch"]: entry["details"] for entry in entries if entry.get("kind") == "beam"}
    found = rags[-1] if rags else {}
    return {
        **{name: sum(beam[name] for beam in beams.values()) for name in _FUSED},
        **{name: sum(read["tokens"] for read in reads if read["by"] == by) for name, by in _READERS.items()},
        **{"passes": len(passes), "guessed": len(guesses), "accepted": sum(guesses)},
        "writing_ms": sum(made.get("cost_ms", 0) for made in passes) or None,
        **{name: found.get(name) for name in ("answer", "favourite")},
        "cited": 0 if found.get("cited") is None else found["cited"] + 1,
        "place": steps[-1].get("place") if steps else None,
        "lost": next((step["lost"] for step in steps if step.get("lost")), ""),
    }
