"""What a sentence asks for: a tool, a fact or neither. It is learnt from the persona's example sentences."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from agent.personas.dialogue.classifier import ByMeaning, ByWords, Embed
from agent.personas.dialogue.conditions import Conditions
from agent.personas.dialogue.homophones import Homophones
from agent.personas.dialogue.lexicon import (
    ASIDE,
    EVERY_WORD,
    UNDO_EXAMPLES,
    WORD,
    Lexicon,
    Span,
    blanked,
    clauses,
)
from agent.personas.dialogue.mishearing import SoundAlikes
from agent.personas.dialogue.phrasing import GIVES_UP, QUESTION
from agent.personas.dialogue.values import mentioned, values_in
from agent.personas.facts import Fact, FactSheet
from agent.personas.slots import Count, Menu
from agent.personas.slots.mention import any_of, normalised
from agent.personas.tools import Tool

LEAST_SCORE = 0.28  # below this, no examples fit
CLEAR_LEAD = 0.12  # over the next act. With less, the agent asks before it acts
FIRM_SCORE = 0.45  # from here, an act stands even against the values in the sentence
# Added to the score of a fact when the sentence has the phrases that it needs. A false refusal is worse.
NEEDS_MET, NEEDS_MET_TO_DECLINE = 0.17, 0.12
MEANING_SHARE = 0.5  # of a score. The rest comes from the words, which see a "not" that embeddings miss
Target = Tool | Fact | None
UNDO = Fact(
    {"en": "There is nothing to take back.", "zh": "没有可以撤销的操作。"}, UNDO_EXAMPLES, courtesy=True
)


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
        for limit in self.sheet.limits:
            limit.compile()
        examples: dict[tuple[Target, bool], Sequence[str]] = {(None, True): self.sheet.other}
        facts = [*self.sheet.facts, *[UNDO] * any(tool.cues.about for tool in tools)]
        examples |= {(fact, True): fact.examples for fact in facts}
        for tool in tools:
            examples |= {(tool, True): tool.cues.examples, (tool, False): tool.cues.hints}
        self._labels = list(examples)  # a target, and whether the sentence is an order and not just a hint
        places = [place for place, texts in enumerate(examples.values()) for _ in texts]
        texts = [normalised(text) for texts in examples.values() for text in texts]
        patterns, targets = [self.pattern(text) for text in texts], np.eye(len(examples))[places]
        self._conditions = Conditions(tools, self.sheet)
        self._by_words = ByWords(patterns, targets)
        self._by_meaning = ByMeaning(texts, targets, embed) if embed and texts else None
        self.acting = [tool for tool in tools if not tool.read_only]
        self._lexicons = {
            tool: self._lexicon_of(tool) for tool in tools if tool in self.acting or tool.spoken_parameters
        }
        menus = [p.slot for tool in self.acting for p in tool.parameters if isinstance(p.slot, Menu)]
        phrases = [phrase for menu in menus for phrase in menu.phrases]
        requests = [
            self.pattern(normalised(text))
            for tool in self.acting
            if tool.creates
            for text in tool.cues.examples
        ]
        self.sound_alikes = SoundAlikes(requests, phrases, [*texts, *phrases, EVERY_WORD])
        self.homophones = Homophones(self.acting, (text for each in examples.values() for text in each))
        self._courtesies = {
            _words(text) for fact in self.sheet.facts if fact.courtesy for text in fact.examples
        }

    def unknown(self, tool: Tool, text: str, rest: str) -> list[Span]:
        return self._lexicons[tool].unknown(text, rest)

    def gives_up(self, text: str) -> str:
        """The text up to its last "never mind", if it ends so. With values after it, that is a correction."""
        end = max((mark.end() for mark in GIVES_UP.finditer(text)), default=0)
        return "" if self.has_values(text[end:]) else text[:end]

    def is_courtesy(self, text: str) -> bool:
        """Not a bare yes or no, which may answer or correct something."""
        return (
            _words(text) in self._courtesies
            and len(_words(text)) > 1
            and not re.search(r"\bno|不", text)
            and not self.has_values(text)
        )

    def pattern(self, text: str) -> str:
        """With each value replaced by its parameter's name, so that one example stands for all values."""
        said = [each for tool in self.tools if tool.creates or tool.amends for each in mentioned(text, tool)]
        pieces, at = [], 0
        for each in sorted(said, key=lambda each: (each.start, -each.end)):
            if each.start >= at:
                name = "n" if isinstance(each.parameter.slot, Count) else each.parameter.name
                pieces += [text[at : each.start], f" <{name}> "]
                at = each.end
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
        if (not best or score < LEAST_SCORE) and (named := self._named(text, totals)):
            return Act(max(named, key=totals.__getitem__), LEAST_SCORE)
        if score < LEAST_SCORE:
            return Act(None)
        hinted = scores.get((best, False), 0) > scores[best, True]
        return Act(best, score, sure=score - next_score >= CLEAR_LEAD and not hinted, hinted=hinted)

    def _named(self, text: str, allowed: Container[Target]) -> list[Tool]:
        """The tools with one of their nouns in the text. A few examples can miss what a noun still shows."""
        return [tool for tool in self.tools if tool in allowed and any_of(tool.cues.nouns).search(text)]

    def _lexicon_of(self, tool: Tool) -> Lexicon:
        """Its examples teach it their words, apart from those of values and asides."""
        taught = []
        for text in map(normalised, tool.cues.examples):
            said = [each for other in self.acting for each in values_in(text, other)]
            asides = [span for span in clauses(text) if ASIDE.fullmatch(text[span[0] : span[1]].strip())]
            taught.append(blanked(text, [*asides, *(each.span for each in said)]))
        return Lexicon(tool, taught, [tool.cues.about.kind] if tool.cues.about else [])

    def _cued(self, text: str) -> Act | None:
        """For tools with `cued_by` verbs. The first verb names the act."""
        for cues, score in (("verbs", 1), ("nouns", LEAST_SCORE)):
            said = [
                (found.start(), place)
                for place, tool in enumerate(self.tools)
                if (cues == "verbs" or not tool.cues.examples)
                and (found := any_of(getattr(tool.cues, cues)).search(text))
            ]
            if said:
                tool = self.tools[min(said)[1]]
                doubt = (
                    bool(QUESTION.search(text)) and not tool.read_only
                )  # a question is how one asks for a read
                return Act(tool, score, sure=not doubt, hinted=doubt)
        return None


def _words(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(normalised(text)))


def _bonus(target: Target) -> float:
    if not (isinstance(target, Fact) and target.needs):
        return 0
    return NEEDS_MET_TO_DECLINE if target.declines else NEEDS_MET


def needs_embedder(tools: Sequence[Tool], sheet: FactSheet | None) -> bool:
    has_examples = sheet is not None or any(tool.cues.examples for tool in tools)
    return has_examples and not (sheet and sheet.words_only)
