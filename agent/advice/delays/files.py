"""Reads delays from exported recordings, `replay --json`, `doctor --json` and tables."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Annotated, Any

from pydantic import BaseModel

from agent.advice.delays.logs import samples_in
from agent.advice.delays.samples import BOUNDS, Measured, Sample
from agent.advice.delays.table import read_table
from agent.audio.voice_activity import FRAME_MS, SILENT_PAUSE_FRAMES
from agent.errors import AgentError
from agent.live.transcriber import EARLY_FINAL_FRAMES
from agent.recordings import file as recording
from agent.recordings.field_check import check_version
from agent.recordings.log_check import checked_log
from agent.text.fields import number
from agent.text.files import read_text
from agent.text.validation import validated

SUFFIXES = (".csv", ".tsv", ".json", ".jsonl")
_SPACE = re.compile(r"[\s\ufeff]*")


class _DoctorLine(BaseModel):
    host: str | None = None
    timings: dict[str, list[Annotated[float, number(10**9)]]]


def read_delays(
    paths: Sequence[Path], unit: str | None = None, columns: Mapping[str, str] | None = None
) -> Measured:
    """`unit` and `columns` are for tables: see `read_table`."""
    measured = Measured()
    for path in (file for given in paths for file in _files_in(given)):
        text = read_text(path, recording.LARGEST_FILE_BYTES)
        try:
            is_json = re.match(r"[\s\ufeff]*(\{|\[\s*\{)", text)
            found = Measured(_read_json(text)) if is_json else read_table(text, unit, columns or {})
            found.notes += _check_bounds(found)
        except AgentError as error:
            raise AgentError(f"{path}: {error}") from None
        if not found.samples:
            found.notes.append("it has no delays. A turn counts only if it was answered, without a tool.")
        measured.samples += found.samples
        measured.notes += [f"{path}: {note}" for note in found.notes]
    if paths and not measured.samples:
        raise AgentError(measured.notes[-1])
    return measured


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = [file for file in sorted(path.glob("[!.]*")) if file.suffix.lower() in SUFFIXES]
    if not found:
        raise AgentError(f"{path} holds no files of delays ({', '.join(SUFFIXES)}).")
    return found


def _read_json(text: str) -> list[Sample]:
    samples = []
    for line, value in _json_values(text):
        try:
            for item in value if isinstance(value, list) else [value]:
                samples += _samples_of(item)
        except AgentError as error:
            raise AgentError(f"line {line}: {error}") from None
    return samples


def _json_values(text: str) -> Iterator[tuple[int, Any]]:
    """Each with its first line. A recording is one value over many lines, and a report takes one line."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line, start = line + text.count("\n", start, space.end()), space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise AgentError(f"line {error.lineno} is not valid JSON: {error.msg}.") from None
        except (RecursionError, ValueError):
            raise AgentError(f"line {line} is nested too deeply, or has a number that is too long.") from None
        yield line, value


def _samples_of(item: Any) -> list[Sample]:
    if not isinstance(item, dict) or not item.keys() & {"events", "timings"}:
        raise AgentError("this is not an exported recording, or from `replay --json` or `doctor --json`.")
    if "events" not in item:
        return _doctors_samples(validated(_DoctorLine, item))
    if item.get("kind") == recording.KIND:
        check_version(item, "version", recording.VERSION)
    entries = checked_log(item["events"])
    if entries[0].get("simulated"):
        raise AgentError("this conversation was simulated, so its delays were not measured.")
    return samples_in(entries)


def _doctors_samples(line: _DoctorLine) -> list[Sample]:
    timings = {name: values for name, values in line.timings.items() if name in BOUNDS and values}
    if "final_ms" in timings:
        # `doctor` times the recogniser alone. In a conversation the pause must be noticed too.
        # A hosted recogniser is asked only then, and a local one at the first sign of a pause.
        pause_ms = FRAME_MS * SILENT_PAUSE_FRAMES
        asked_ms = pause_ms if line.host else FRAME_MS * EARLY_FINAL_FRAMES
        timings["final_ms"] = [max(pause_ms, asked_ms + ms) for ms in timings["final_ms"]]
    if len({len(values) for values in timings.values()}) > 1:  # so it is not known which belong together
        return [{name: value} for name, values in timings.items() for value in values]
    return [dict(zip(timings, values, strict=True)) for values in zip(*timings.values(), strict=True)]


def _check_bounds(found: Measured) -> Iterator[str]:
    for name, (_, highest) in BOUNDS.items():
        values = found.values(name)
        if values and (middle := median(values)) > highest:
            raise AgentError(
                f"the median of {name} is {middle:,.0f}, and at most {highest:,} can be simulated. "
                "Check its unit."
            )
        if count := sum(value > highest for value in values):
            yield f"{count} of the values of {name} are over {highest:,}, and count as that."
