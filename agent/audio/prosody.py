"""How a voice ends. It fades at the end of a sentence, and stays loud before a hesitation."""

import numpy as np

from agent.audio.pcm import HEARING_RATE, Samples

_STEP, _FRAME = HEARING_RATE // 100, HEARING_RATE // 25
_COMPARED_SECONDS = 4
_ENDING_FRAMES = 20
_BELOW_LOUDEST_DB, _ABOVE_PAUSE_DB = 28, 3  # a frame is sound if it is louder than both


def final_fade_db(samples: Samples) -> float | None:
    """How far the last 200 ms of sound are below the loud parts of the speech. `samples` end in a pause."""
    if len(samples) < _FRAME:
        return None
    frames = np.lib.stride_tricks.sliding_window_view(samples[-_COMPARED_SECONDS * HEARING_RATE :], _FRAME)
    levels = 10 * np.log10(frames[::_STEP].var(axis=1) + 1e-10)
    loudest = np.percentile(levels, 95)
    sound = np.flatnonzero(levels > max(loudest - _BELOW_LOUDEST_DB, levels[-5:].min() + _ABOVE_PAUSE_DB))
    return float(loudest - levels[: sound[-1] + 1][-_ENDING_FRAMES:].mean()) if len(sound) else None
