"""The words that a sentence must have, or must not have, before a tool or a fact can fit it.

Examples alone cannot tell "What time is it?" from "What time is high tide?", since subjects are endless.
"""

import re
from collections.abc import Sequence

from agent.personas.facts import Fact, FactSheet
from agent.personas.slots.mention import any_of, normalised
from agent.personas.tools import Tool

_WORD = re.compile(r"[a-z]+|\w")
_FILLERS = """
    please thanks hi hello hey ok okay oh um uh so and now right just sorry excuse actually exactly again
    anyway then by the way can could would do you tell remind me i d like want need to know wonder even s
    请问 啊 呀 呢 啦
"""


class Conditions:
    def __init__(self, tools: Sequence[Tool], sheet: FactSheet) -> None:
        self._needs: dict[object, list[re.Pattern[str]]] = {
            fact: [_any_of(phrases) for phrases in fact.needs] for fact in sheet.facts
        }
        self._needs |= {tool: [*map(_any_of, sheet.needs.get(tool.name, ()))] for tool in tools}
        self._unless: dict[object, list[re.Pattern[str]]] = {
            fact: [_any_of(phrases) for phrases in (fact.unless, fact.declines and sheet.general) if phrases]
            for fact in sheet.facts
        }
        examples: dict[object, Sequence[str]] = {fact: fact.examples for fact in sheet.facts}
        examples |= {tool: [*tool.cues.examples, *tool.cues.hints] for tool in tools}
        self._vocabulary = {
            target: set(_WORD.findall(normalised(" ".join([*texts, _FILLERS]))))
            for target, texts in examples.items()
            if sheet.strict and not self._needs[target]
        }

    def allow(self, target: Tool | Fact | None, text: str) -> bool:
        if any(phrases.search(text) for phrases in self._unless.get(target, ())):
            return False
        if target in self._vocabulary:
            return self._vocabulary[target].issuperset(_WORD.findall(text))
        return all(phrases.search(text) for phrases in self._needs.get(target, ()))


def _any_of(phrases: str) -> re.Pattern[str]:
    return any_of(phrases.split(","))
