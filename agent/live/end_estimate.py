"""Asks the engines whether the user has finished."""

import math
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace

from agent.audio.prosody import final_fade_db
from agent.conversation import log
from agent.conversation.driver import Driver
from agent.conversation.events import EndEstimated
from agent.conversation.wait.chance import chance_of, log_odds, signs_of
from agent.conversation.wait.length import LIKELY
from agent.engines.protocols import EndDetector, Engines, Job, TurnSoFar, end_probability
from agent.errors import AgentError


async def estimate_end(words: str, turn: TurnSoFar, engines: Engines, job: Job) -> EndEstimated:
    """For `words` and `eager`, which use the end detector in place of the language model."""
    if detector := engines.end_detector:
        return EndEstimated(words, await _or_none(_ask(detector, turn, job)))
    return EndEstimated(words, await _or_none(end_probability(engines.llm, turn.chat, job)))


async def gather_signs(
    words: str, turn: TurnSoFar, engines: Engines, detector: EndDetector | None, job: Job
) -> EndEstimated:
    """For `adaptive`, which uses both, and the sound."""
    probability = await _or_none(end_probability(engines.llm, turn.chat, job))
    fade_db = None if turn.samples is None else final_fade_db(turn.samples)
    estimate = EndEstimated(words, probability, fade_db=fade_db, closing=turn.closing)
    # A detector's run delays the draft, so it is left out when the wait would be the shortest anyway.
    margin = log_odds(chance_of(signs_of(estimate, turn.last_line))) - log_odds(LIKELY)
    if detector and margin < getattr(detector, "most_log_odds", math.inf):
        return replace(estimate, detector=await _or_none(_ask(detector, turn, job)))
    return estimate


async def _ask(detector: EndDetector, turn: TurnSoFar, job: Job) -> float | None:
    """No other request goes to a detector, so its failure would be seen nowhere else."""
    try:
        return await detector.estimate_end(turn, job)
    except AgentError as error:
        if isinstance(job.owner, Driver):
            job.owner.emit(log.Error(message=str(error)))
        return None


async def _or_none(estimate: Awaitable[float | None]) -> float | None:
    """An engine's failure only leaves the wait to the other signs."""
    with suppress(Exception):
        if (probability := await estimate) is not None and 0 <= probability <= 1:
            return float(probability)
    return None
