"""What a sentence asks for: a tool, a fact or neither. It is learnt from the persona's example sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agent.personas.dialogue.classifier import ByMeaning, ByWords, Embed
from agent.personas.dialogue.conditions import Conditions
from agent.personas.dialogue.phrasing import FUNCTION_WORDS, QUESTION, SUPPOSES, blanked, places_of
from agent.personas.dialogue.said import mentions_in
from agent.personas.facts import Fact, FactSheet
from agent.personas.slots import Count
from agent.personas.slots.mention import normalised
from agent.personas.tools import Tool

LEAST_SCORE = 0.28  # below this, no examples fit
CLEAR_LEAD = 0.12  # over the next act. With less, the agent asks before it acts
FIRM_SCORE = 0.45  # from here, an act stands even against the values in the sentence
# Added to the score of a fact when the sentence has the phrases that it needs. A false refusal is worse.
NEEDS_MET, NEEDS_MET_TO_DECLINE = 0.17, 0.12
MEANING_SHARE = 0.5  # of a score. The rest comes from the words, which see a "not" that embeddings miss
WORD = re.compile(r"<\w+>|[a-z]+(?:'[a-z]+)?|[^\W\d]|[,.;?!，。；？！]")
Target = Tool | Fact | None


@dataclass(frozen=True)
class Act:
    target: Target
    score: float = 0
    sure: bool = False
    hinted: bool = False  # it is like the tool's hints, so it is no order even if its values are complete

    @property
    def firm(self) -> bool:
        return self.score >= FIRM_SCORE


class ActReader:
    """Learning the examples takes seconds with an embedder, so make one reader for each persona."""

    def __init__(
        self, tools: Sequence[Tool], sheet: FactSheet | None = None, embed: Embed | None = None
    ) -> None:
        self.tools, self.sheet = tools, sheet or FactSheet()
        examples: dict[tuple[Target, bool], Sequence[str]] = {(None, True): self.sheet.other}
        examples |= {(fact, True): fact.examples for fact in self.sheet.facts}
        for tool in tools:
            examples |= {(tool, True): tool.cues.examples, (tool, False): tool.cues.hints}
        self._labels = list(examples)  # a target, and whether the sentence is an order and not just a hint
        places = [place for place, texts in enumerate(examples.values()) for _ in texts]
        texts = [normalised(text) for texts in examples.values() for text in texts]
        patterns, targets = [self.pattern(text) for text in texts], np.eye(len(examples))[places]
        self._conditions = Conditions(tools, self.sheet)
        self._by_words = ByWords(patterns, targets)
        self._by_meaning = ByMeaning(texts, targets, embed) if embed and texts else None
        requests = (
            text
            for text, place in zip(patterns, places, strict=True)
            if isinstance(self._labels[place][0], Tool)
        )
        self._known = FUNCTION_WORDS | {word for text in requests for word in WORD.findall(text)}

    def pattern(self, text: str) -> str:
        """With each value replaced by its parameter's name, so that one example stands for all values."""
        said = [(m, p) for tool in self.tools for p, m in mentions_in(text, tool) if m.sure]
        pieces, at = [], 0
        for mention, parameter in sorted(said, key=lambda pair: (pair[0].start, -pair[0].end)):
            if mention.start >= at:
                pieces += [
                    text[at : mention.start],
                    " <n> " if isinstance(parameter.slot, Count) else f" <{parameter.name}> ",
                ]
                at = mention.end
        return re.sub(r"\d+", " <n> ", "".join([*pieces, text[at:]]))

    def has_values(self, text: str) -> bool:
        return "<" in self.pattern(text)

    def read(self, text: str) -> Act:
        if cued := self._cued(text):
            return cued
        blend = self._by_words.scores(self.pattern(text))
        if self._by_meaning:
            blend = (1 - MEANING_SHARE) * blend + MEANING_SHARE * self._by_meaning.scores(text)
        scores = dict(zip(self._labels, blend.tolist(), strict=True))
        totals: dict[Target, float] = {}
        for (target, _), score in scores.items():
            if self._conditions.allow(target, text):
                totals[target] = totals.get(target, 0) + max(0, score) + _bonus(target)
        (best, score), (_, next_score) = [*sorted(totals.items(), key=lambda pair: -pair[1]), (None, 0)][:2]
        if score < LEAST_SCORE:
            return Act(None)
        hinted = scores.get((best, False), 0) > scores[best, True]
        return Act(best, score, sure=score - next_score >= CLEAR_LEAD and not hinted, hinted=hinted)

    def is_known(self, word: str) -> bool:
        """Whether any example of a request has this word."""
        return word in self._known or word.removesuffix("s") in self._known or not word[0].isalpha()

    def _cued(self, text: str) -> Act | None:
        """For tools with `cued_by` verbs. The first verb names the act, and later ones correct it."""
        nouns = [(place, tool) for tool in self.tools for place in places_of(tool.cues.nouns, text)]
        rest = blanked(text, [place for place, _ in nouns])
        verbs = [(place, tool) for tool in self.tools for place in places_of(tool.cues.verbs, rest)]
        if not verbs and not nouns:
            return None
        tool = min(verbs or nouns, key=lambda cue: cue[0])[1]
        doubt = bool(QUESTION.search(text) or (not tool.parameters and SUPPOSES.search(text)))
        return Act(tool, 1 if verbs else LEAST_SCORE, sure=not doubt, hinted=doubt)


def _bonus(target: Target) -> float:
    if not (isinstance(target, Fact) and target.needs):
        return 0
    return NEEDS_MET_TO_DECLINE if target.declines else NEEDS_MET


def needs_embedder(tools: Sequence[Tool], sheet: FactSheet | None) -> bool:
    has_examples = sheet is not None or any(tool.cues.examples for tool in tools)
    return has_examples and not (sheet and sheet.words_only)
