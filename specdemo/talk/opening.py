"""The template tag that gives a page the recording to open with. scripts/make_opening.py makes its files."""

import json
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from django.template import Library

from agent.conversation.ledger.accounts import Ledger
from agent.live.no_model import NoModel
from specdemo.serving.static import assets
from specdemo.talk.forms import interface_language

register = Library()


@register.simple_tag
def opening_recording() -> dict[str, Any]:
    """A language with no recording of its own gets the English one."""
    name = f"opening/{interface_language()}"
    return _described(name if f"{name}.json" in assets().files else "opening/en")


@cache
def _described(name: str) -> dict[str, Any]:
    runs = json.loads(assets().files[f"{name}.json"])
    off, on = (Ledger(run["events"]).turn(1) for run in runs)
    models = [runs[0]["events"][0]["engines"][kind] for kind in ("stt", "llm", "tts")]
    return {
        "logs": f"{name}.json",
        "sound": f"{name}.mp3",
        "off": off,
        "on": on,
        "repeats": len(runs[0]["gaps_ms"]),
        "engines": ", ".join(PurePosixPath(each).name for each in models if each != NoModel.name),
    }
