"""The real beam search, on scripted sounds and with a language model that only knows a list of words."""

import math
import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, StrictBool, ValidateAs

from agent.errors import Phrase
from agent.fusion.beam import BLANK, Frame
from agent.fusion.policies import POLICIES, Fusion
from agent.fusion.search import Search, to_the_end
from agent.fusion.tracing import describe
from agent.lessons.mechanisms.beam_steps import stepped
from agent.text.fields import KnownKeys, Text, must_be, whole

KNOWN_WORD, UNKNOWN_WORD = -3, -12
LONGEST_SOUNDS = 300
_SOUND = re.compile(r"\[([a-z' ])([a-z' ])([5-9][0-9])?\]|([a-z' ])")
_LIKELIER_PERCENT = 60


def _well_formed(sounds: str) -> str:
    if _SOUND.sub("", sounds) or len(sounds) > LONGEST_SOUNDS:
        raise ValueError(
            Phrase("must be up to %(most)s small letters, spaces and pairs like [ae]", most=LONGEST_SOUNDS)
        )
    return sounds


@dataclass(frozen=True)
class ScriptedSounds(KnownKeys):
    """What the acoustic model hears in one stretch of speech, and the words that the language model knows."""

    sounds: Annotated[Text, AfterValidator(_well_formed)]
    words: Annotated[frozenset[str], ValidateAs(Text, lambda words: frozenset(words.split()))]
    width: Annotated[int, whole(10), AfterValidator(lambda width: max(1, width))]
    weight_percent: Annotated[int, whole(100)] = 50
    steps: Annotated[StrictBool, must_be(Phrase("true or false"))] = False  # also trace each pruning

    def traces(self, policy: str, duration_ms: int, said: str = "") -> list[tuple[int, dict[str, Any]]]:
        """The search's traces, each with its time in the stretch. The last one has the transcript."""
        frames, weight = self._frames(), self.weight_percent / 100
        # The bonus for a word cancels a known word's score, so only unknown words count, at any weight.
        search, traces = Search(Fusion(POLICIES[policy], weight, -KNOWN_WORD * weight, self.width), self), []
        if self.steps:
            return stepped(search, frames, " ".join(re.findall("[a-z']+", said.lower())), duration_ms)

        def trace(reported: int, text: str) -> None:
            details = describe(search.calls, reported, search.greedy[0].strip(), text)
            at_ms = duration_ms * search.frames // max(len(frames), 1)
            traces.append(
                (at_ms, details | {"calls": [{**call, "at_ms": at_ms} for call in details["calls"]]})
            )

        for frame in frames:
            reported = len(search.calls)
            to_the_end(search.advance([frame]))
            if len(search.calls) > reported:
                trace(reported, search.beam[0].text.strip())
        reported = len(search.calls)
        trace(reported, to_the_end(search.finish()))
        return traces

    def tokens_in(self, text: str) -> int:
        return len(text.split())

    def scores(self, texts: Sequence[str], *, ended: bool) -> Generator[None, None, list[float]]:
        yield
        return [
            sum(KNOWN_WORD if word in self.words else UNKNOWN_WORD for word in text.split()) for text in texts
        ]

    def _frames(self) -> list[Frame]:
        frames: list[Frame] = []
        for likelier, other, percent, certain in _SOUND.findall(self.sounds):
            chance = int(percent or _LIKELIER_PERCENT) / 100
            unclear = {likelier: math.log(chance), other: math.log(1 - chance)}
            frames += [{certain: 0} if certain else unclear, {BLANK: 0}]
        return frames
