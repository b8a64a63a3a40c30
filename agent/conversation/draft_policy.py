"""When a draft may start, and why a pause got none."""

from agent.conversation import log
from agent.conversation.context import Context
from agent.conversation.outbox import Outbox
from agent.conversation.turn import Turn

SHORTEST_REST_MS = 30_000


class DraftPolicy:
    def __init__(self, out: Outbox, context: Context) -> None:
        self._out = out
        self._context = context
        self._rest_until_ms = 0

    def obstacle(self, turn: Turn) -> log.SkipReason | None:
        """Why no draft may start now, or None if one may."""
        settings = self._context.settings
        if settings.mode == "off":
            return "off"
        if not self._out.now.reached(self._rest_until_ms):
            return "rate_limit"
        if turn.drafts >= settings.max_drafts:
            return "budget"
        if turn.forecast.prediction:  # half of the budget is kept for the pauses
            return "budget" if turn.drafts >= settings.max_drafts // 2 else None
        if not turn.words or not (turn.transcribed or settings.draft_on == "interim" or self.is_ahead(turn)):
            return "late_transcript"
        return None

    def is_ahead(self, turn: Turn) -> bool:
        """Whether a draft would be work ahead on an interim, which a model that can repair does for free."""
        settings = self._context.settings
        is_near = self._context.reuse.tokens and not settings.llm_delay_ms  # which imitates a hosted model
        return settings.draft_on == "auto" and is_near and not turn.transcribed

    def may_follow_up(self, turn: Turn) -> bool:
        """Whether a draft may go past its calls. No service is asked about words that nobody has said."""
        return not turn.forecast.prediction and self._out.now.reached(self._rest_until_ms)

    def explain_pause(self, turn: Turn) -> None:
        """Log why a pause ended with no draft. If nothing prevents one now, the transcript came late."""
        if turn.speech_end_ms is not None:
            self._out.log(log.DraftSkipped(reason=self.obstacle(turn) or "late_transcript"))

    def rest(self, retry_after_ms: int) -> None:
        """Start no drafts for a while, so that confirmed requests get all that the rate limit allows."""
        rest_ms = max(retry_after_ms, SHORTEST_REST_MS)
        self._rest_until_ms = max(self._rest_until_ms, self._out.now.ms + rest_ms)
        self._out.log(log.Notice(kind="drafting_rests", ms=rest_ms))
