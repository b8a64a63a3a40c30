"""Ends a live conversation when it reaches a limit."""

import asyncio
import time
from typing import NoReturn

from django.utils.translation import gettext as _

from agent.audio.pcm import HEARING_RATE
from agent.conversation.log import Entry
from agent.engines.hosted.meter import Meter
from agent.environment import environment
from specdemo.access.refusals import Closing, Refusal
from specdemo.access.token_bucket import TokenBucket

AUDIO_SPEED = 1.1  # times real time, since a sound card's clock drifts
AUDIO_BURST_S = 15  # what a stalled network may deliver at once
LARGEST_LOG_BYTES = 40_000_000  # so that it can still be saved
CHECK_EVERY_S = 0.25


class Guard:
    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._audio = TokenBucket(AUDIO_SPEED, AUDIO_BURST_S)
        self._too_fast = False
        self._started = self._last_words = time.monotonic()
        self._log_bytes = 0

    def admits(self, pcm: bytes) -> bool:
        self._too_fast = self._too_fast or not self._audio.spend(len(pcm) / 2 / HEARING_RATE)
        return not self._too_fast

    def note(self, entry: Entry, size: int) -> None:
        self._log_bytes += size
        if entry["type"] == "transcript" and entry["text"]:
            self._last_words = time.monotonic()

    async def until_a_limit(self) -> NoReturn:
        while not self._too_fast:
            if reached := self._limit_reached():
                raise Refusal(Closing.LIMIT_REACHED, reached)
            await asyncio.sleep(CHECK_EVERY_S)
        raise Refusal(Closing.TOO_FAST, _("The audio came faster than real time, so the conversation ended."))

    def _limit_reached(self) -> str | None:
        now, chosen = time.monotonic(), environment()
        if now - self._last_words > chosen.max_idle_s:
            message = _(
                "Nothing was said for %(seconds)s s, so the conversation ended. You can start another."
            )
            return message % {"seconds": chosen.max_idle_s}
        if now - self._started > chosen.max_conversation_s or self._log_bytes > LARGEST_LOG_BYTES:
            return _(
                "The conversation reached its length limit, so it ended. You can save it, and start another."
            )
        if self._meter.exceeded:
            message = _("The conversation has used its %(count)s hosted requests, so it ended.")
            return message % {"count": chosen.max_hosted_requests}
        return None
