"""Reads a call's channels, and says which of them is the caller's."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from agent.audio.files import read_channels
from agent.audio.levels import SILENCE_DB
from agent.errors import AgentError
from agent.recordings.calls.loudness import Levels, Pcm, echo_db, is_copy, levels_of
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
    sides = []
    for index, channels in copies.items():
        echo = np.full_like(levels[index], SILENCE_DB)
        for other in copies.keys() - {index}:
            echo = np.maximum(echo, echo_db(levels[other], levels[index]))
        speech = speech_in(pcm[index], levels[index], echo)
        sides.append(Side(channels, pcm[index], levels[index], echo, speech))
    return sides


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
