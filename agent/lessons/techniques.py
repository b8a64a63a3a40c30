"""The sliders and figures of the lessons on Lookahead, Speculative RAG and Delayed Fusion."""

from collections.abc import Mapping, Sequence
from typing import Any

from agent.conversation.log import Entry
from agent.simulation.scenario import Scenario

RANGES: dict[str, tuple[int, int, int]] = {}  # each slider's lowest value, highest value and step
_READERS = {"small_read": "drafter", "large_read": "verifier"}
_FUSED = ("lm_calls", "lm_scored")
COLUMNS = ("passes", "guessed", "accepted", *_READERS, *_FUSED)
NAMES = COLUMNS
EVENT_FIELDS: tuple[str, ...] = ()  # what a caption on a trace can read from its details


def positions(scenario: Scenario) -> dict[str, int]:
    return {}


def moved(scenario: Scenario, values: Mapping[str, int]) -> Scenario:
    return scenario


def figures_in(entries: Sequence[Entry]) -> dict[str, Any]:
    passes = [entry["details"] for entry in entries if entry.get("kind") == "pass"]
    guesses = [guess["accepted"] for made in passes for guess in made["guesses"]]
    reads = [entry["details"] for entry in entries if entry.get("kind") == "read"]
    beams = {entry["stretch"]: entry["details"] for entry in entries if entry.get("kind") == "beam"}
    return {
        **{name: sum(beam[name] for beam in beams.values()) for name in _FUSED},
        **{name: sum(read["tokens"] for read in reads if read["by"] == by) for name, by in _READERS.items()},
        **{"passes": len(passes), "guessed": len(guesses), "accepted": sum(guesses)},
    }
