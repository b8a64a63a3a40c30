"""Reads a call's channels, and says which of them is the caller's."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from agent.audio.files import read_channels
from agent.errors import AgentError
from agent.recordings.calls.echo import remove_echoes
from agent.recordings.calls.loudness import Levels, Pcm, is_copy, levels_of
from agent.recordings.calls.speech import Span, speech_in

LONGEST_S = 3 * 3600
MOST_CHANNELS = 8


@dataclass(frozen=True)
class Side:
    channels: list[int]  # counted from 1. There are several if they have the same sound
    pcm: Pcm
    levels: Levels
    echo_db: Levels  # up to what level each frame may be only the other side's echo
    speech: list[Span]


def read_sides(source: Path | BinaryIO, name: str) -> list[Side]:
    """One side for each different sound among the channels. A mono recording has one, however it is saved."""
    pcm = read_channels(source, name, LONGEST_S)
    if len(pcm) > MOST_CHANNELS:
        raise AgentError(
            "%(name)s has %(count)s channels. Keep only the caller's and the agent's.",
            name=name,
            count=len(pcm),
        )
    levels = [levels_of(channel) for channel in pcm]
    copies: dict[int, list[int]] = {}
    for index in range(len(pcm)):
        original = next((other for other in copies if is_copy(levels[other], levels[index])), index)
        copies.setdefault(original, []).append(index + 1)
    sounds = [pcm[index] for index in copies]
    heard = remove_echoes(sounds, [levels[index] for index in copies])
    return [
        Side(channels, sound, own_levels, echo_db, speech_in(sound, own_levels, echo_db))
        for channels, sound, (own_levels, echo_db) in zip(copies.values(), sounds, heard, strict=True)
    ]


def split(sides: list[Side], channel: int, name: str) -> tuple[Side, Side | None]:
    """The caller's side, and the agent's: the other one with the most speech."""
    caller = next((side for side in sides if channel in side.channels), None)
    if not caller:
        raise AgentError(
            "%(name)s has no channel %(channel)s: it has %(count)s, counted from 1.",
            name=name,
            channel=channel,
            count=sum(len(side.channels) for side in sides),
        )
    others = [side for side in sides if side is not caller]
    return caller, max(others, key=lambda side: sum(span.ms for span in side.speech), default=None)
