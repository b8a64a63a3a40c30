"""The lines that an exported lesson says aloud, each as a small MP3 file in the local voice."""

import asyncio
import io
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import av
import numpy as np

from agent.audio.pcm import SPEAKING_RATE, Samples
from agent.conversation.log import Entry
from agent.engines.selection import LOCAL, Selection, Spec, configured
from agent.lessons.lesson import Case
from agent.live.pool import EnginePool, Missing

BIT_RATE = 32_000
_SHORTEST = SPEAKING_RATE // 10  # samples: a browser cannot decode a file with no sound in it


class SpokenLine(NamedTuple):
    language: str
    text: str


def spoken_lines(entries: list[Entry], case: Case) -> Iterator[SpokenLine]:
    """The texts that static/js/lessons/spoken.js will ask for."""
    language = next((entry["language"] for entry in entries if entry["type"] == "ready"), "en")
    played = {entry["request"] for entry in entries if entry["type"] == "chunk_started"}
    by_user = [said.text for said in case.scenario.user]
    by_agent = [e["text"] for e in entries if e["type"] == "tts_requested" and e["request"] in played]
    return (SpokenLine(language, text) for text in (*by_user, *by_agent) if text)


class LocalVoices(EnginePool):
    """Loads no other model. It downloads a missing voice, where the server would ask first."""

    def mp3(self, line: SpokenLine) -> bytes:
        return mp3_bytes(asyncio.run(self.speak(line.text, Selection(line.language, tts=LOCAL["tts"]))))

    def _find(self, kind: str, selection: Selection) -> Spec:
        found = super()._find(kind, selection)
        if isinstance(found, Missing):
            return self._start(replace(configured(kind, selection), model=found.model))
        return found


def mp3_bytes(samples: Samples) -> bytes:
    samples = np.pad(samples, (0, max(0, _SHORTEST - len(samples))))
    frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], format="fltp", layout="mono")
    frame.sample_rate = SPEAKING_RATE
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="mp3") as container:
        stream = container.add_stream("mp3", rate=SPEAKING_RATE, layout="mono", bit_rate=BIT_RATE)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()
