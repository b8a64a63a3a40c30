"""A recording of each format version. Every later release must open them, so they are never edited."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "version-1.specdemo.json"
OBSERVED = VERSION_1.with_name("observed.specdemo.json")  # scripted entries, through the observer's writer


def observed_turns(delays_ms: Sequence[int], turn_ms: int = 10_000) -> dict[str, Any]:
    """The observed turn, repeated. Each time, its sound comes later by one of the delays."""
    top: dict[str, Any] = json.loads(OBSERVED.read_bytes())
    ready, *turn = top["events"]
    events = [ready]
    sound_ms = next(entry["t_ms"] for entry in turn if entry["type"] == "playback")
    for index, delay_ms in enumerate(delays_ms):
        for entry in turn:
            later_ms = index * turn_ms + (delay_ms if entry["t_ms"] >= sound_ms else 0)
            steps = {name: later_ms for name in entry if name.endswith("_ms")} | {"turn": index}
            steps |= dict.fromkeys(("seq", "stretch", "reply", "request"), index * len(turn))
            events.append(entry | {name: entry[name] + step for name, step in steps.items() if name in entry})
    return top | {"events": events}
