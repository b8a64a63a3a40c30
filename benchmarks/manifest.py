"""Reads a manifest. Each line is a JSON object with an audio `file` and, where known, `speech_end_s`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from django.conf import settings
from pydantic import BaseModel

from agent.audio.files import read_audio
from agent.audio.pcm import HEARING_RATE, Samples
from agent.errors import AgentError
from agent.text.fields import Text, number
from agent.text.json_lines import read_json_lines, spread

LONGEST_S = 120
LEAD_IN_S = 0.5


@dataclass(frozen=True)
class Clip:
    name: str
    samples: Samples
    speech_end_s: float | None
    speech_start_s: float | None = None


class _Line(BaseModel):
    file: Text
    speech_start_s: Annotated[float, number(LONGEST_S)] | None = None
    speech_end_s: Annotated[float, number(LONGEST_S)] | None = None


def bundled_manifest() -> Path:
    return Path(settings.BUNDLED) / "static" / "samples" / "manifest.jsonl"


def joined(clips: Sequence[Clip], every_s: int) -> Clip:
    """One long clip in which a turn starts every `every_s` seconds. It ends after the last reply."""
    length = every_s * HEARING_RATE
    turns = [np.pad(clip.samples[:length], (0, max(0, length - len(clip.samples)))) for clip in clips]
    return Clip("a long conversation", np.concatenate(turns), every_s * len(clips))


def read_manifest(file: Path, limit: int | None = None) -> list[Clip]:
    """With a limit, the clips are spread over the whole manifest."""

    def clip(line: _Line) -> Clip:
        name, start_s, end_s = line.file, line.speech_start_s, line.speech_end_s
        samples = read_audio(file.parent / name, name, LONGEST_S)
        seconds = len(samples) / HEARING_RATE
        if not (start_s or 0) < (seconds if end_s is None else end_s) <= seconds + 0.05:
            raise AgentError(f"the speech must start before it ends, within the {seconds:.2f} s of {name}.")
        skipped_s = max(0, (start_s or 0) - LEAD_IN_S)
        kept = samples[round(skipped_s * HEARING_RATE) :]
        return Clip(name, kept, end_s and end_s - skipped_s, start_s and start_s - skipped_s)

    return spread(read_json_lines(file, _Line, clip), limit)
