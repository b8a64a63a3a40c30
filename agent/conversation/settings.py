"""What a user can change in mid-conversation."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from agent.errors import AgentError

CHOICES = {
    "mode": ("off", "llm", "llm-tts"),
    "turn_detection": ("words", "silence", "eager", "adaptive"),
    "draft_on": ("auto", "final", "interim", "prediction"),
    "lookahead": ("on", "off"),
    "rag": ("speculative", "standard"),
}
LONGEST_WAIT_MS = 10_000
RANGES = {
    "wait_ms": (0, LONGEST_WAIT_MS),
    "max_wait_ms": (0, LONGEST_WAIT_MS),
    "typed_wait_factor": (1, 10),
    "max_drafts": (0, 100),
    "llm_delay_ms": (0, 5_000),
    "min_confidence": (0, 100),
}
PRICES = ("input_price", "output_price", "tts_price")
HIGHEST_PRICE = 100_000


@dataclass(frozen=True)
class Settings:
    mode: str = "llm-tts"
    wait_ms: int = 500
    turn_detection: str = "words"
    max_wait_ms: int = 1500
    draft_on: str = "auto"
    max_drafts: int = 6
    lookahead: str = "on"
    llm_delay_ms: int = 0  # added before every LLM request, to imitate a distant model
    # For a million prompt tokens, reply tokens and voice characters, in any one currency.
    input_price: float = 0
    output_price: float = 0
    tts_price: float = 0
    rag: str = "speculative"
    min_confidence: int = 40  # in per cent: a less likely prediction gets no draft
    typed_wait_factor: int = 1  # typing is slower than speech, so the waits after it can be longer

    def changed(self, changes: Mapping[str, object]) -> Self:
        """A copy with values from outside, which are checked. Numbers may come as text."""
        return replace(self, **{name: _checked(name, value) for name, value in changes.items()})

    def after_typing(self) -> Self:
        wait_ms, max_wait_ms = (
            min(self.typed_wait_factor * ms, LONGEST_WAIT_MS) for ms in (self.wait_ms, self.max_wait_ms)
        )
        return replace(self, wait_ms=wait_ms, max_wait_ms=max_wait_ms)


def _checked(name: str, value: object) -> Any:
    shown = repr(value)[:40]
    if name in CHOICES:
        if value not in CHOICES[name]:
            raise AgentError(
                "%(name)s must be one of %(choices)s, not %(given)s.",
                name=name,
                choices=", ".join(CHOICES[name]),
                given=shown,
            )
        return value
    if name in RANGES:
        lowest, highest = RANGES[name]
        digits = str(value).removesuffix(".0")
        if not (digits.isdecimal() and len(digits) < 10 and lowest <= int(digits) <= highest):
            raise AgentError(
                "%(name)s must be a whole number from %(lowest)s to %(highest)s, not %(given)s.",
                name=name,
                lowest=lowest,
                highest=highest,
                given=shown,
            )
        return int(digits)
    if name in PRICES:
        with suppress(ValueError):
            if 0 <= (price := float(str(value))) <= HIGHEST_PRICE:
                return price
        raise AgentError(
            "%(name)s must be a number from 0 to %(most)s, not %(given)s.",
            name=name,
            most=HIGHEST_PRICE,
            given=shown,
        )
    known = ", ".join(field.name for field in fields(Settings))
    raise AgentError(
        "There is no setting %(name)s. The settings are %(known)s.", name=repr(name[:40]), known=known
    )
