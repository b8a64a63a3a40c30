"""Smart Turn v3, an end detector that hears the turn's last 8 s and needs no words."""

import math
from collections.abc import Generator
from pathlib import Path

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor

from agent.audio.pcm import HEARING_RATE, Samples
from agent.engines.protocols import EndDetector, Job, TurnSoFar, Worker, outcome
from agent.errors import AgentError
from agent.models import store
from agent.models.onnx.sessions import open_session
from agent.models.progress import OnProgress, ignore_progress
from agent.models.speech.whisper import log_mel

FILE = "smart-turn-v3.2-cpu.onnx"
# The model is too sure of itself, so its log-odds are scaled and moved. turn_weights fits these.
SCALE, SHIFT = 0.16, -0.01
_SUREST = 0.99
_WINDOW = 8 * HEARING_RATE


class SmartTurn(EndDetector):
    most_log_odds = SCALE * math.log(_SUREST / (1 - _SUREST)) + abs(SHIFT)

    def __init__(self, file: Path, worker: Worker) -> None:
        self._session = open_session(file)
        self._filters = FeatureExtractor().mel_filters
        self._worker = worker

    async def estimate_end(self, turn: TurnSoFar, job: Job) -> float | None:
        def steps(samples: Samples) -> Generator[None, None, float]:
            yield from ()
            return self.probability(samples)

        if turn.samples is None:
            return None
        raw = min(max(await outcome(self._worker, steps(turn.samples), job), 1 - _SUREST), _SUREST)
        return 1 / (1 + math.exp(-SCALE * math.log(raw / (1 - raw)) - SHIFT))

    def probability(self, samples: Samples) -> float:
        """The model's own answer. As in its makers' code, the audio is padded in front, then normalised."""
        window = np.pad(samples[-_WINDOW:], (max(0, _WINDOW - len(samples)), 0))
        window = (window - window.mean()) / np.sqrt(window.var() + 1e-7)
        (result,) = self._session.run(None, {"input_features": log_mel(window, self._filters)[None]})
        return float(result.item())


def load(source: str, worker: Worker, on_progress: OnProgress = ignore_progress) -> SmartTurn:
    """`source` is a hub name, a folder or an .onnx file. Blocks until the model is warm."""
    file = (
        Path(source).expanduser()
        if source.endswith(".onnx")
        else store.fetch(source, [FILE], on_progress) / FILE
    )
    if not file.is_file():
        raise AgentError(
            "There is no file %(source)s: correct SPECDEMO_SMART_TURN, or remove it.", source=repr(source)
        )
    try:
        detector = SmartTurn(file, worker)
        detector.probability(np.zeros(1, np.float32))
    except Exception as error:  # ONNX Runtime's errors have no common class
        raise AgentError(
            "%(source)s is not a Smart Turn v3 model: correct SPECDEMO_SMART_TURN.", source=source
        ) from error
    return detector
