"""Accounts for the words of a request that are not values. lexicon.toml has the words themselves."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path

from agent.personas.slots.mention import any_of
from agent.personas.slots.parties import PERSON, PERSON_ZH
from agent.personas.tools import Tool
from agent.text.words import has_chinese

EVERY_WORD = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
_LEXICON = tomllib.loads(EVERY_WORD)
PLAIN_WORDS = [word for role in _LEXICON.values() for word in role.get("words", "").split()]
WORD = re.compile(r"[a-z]+(?:'[a-z]+)?|\d+|[^\W\d]")
_CLAUSE_END = re.compile(
    r"[;!?，。；！？]|[,.:](?!\d)|\b(?:so|because|since|but)\b|\band (?=(?:i|we|it|s?he|can|could|please)\b)"
    r"|因为|所以|但是|不过"
)
Span = tuple[int, int]


def pattern(*sources: str) -> re.Pattern[str]:
    return re.compile("|".join(sources).replace("{person}", PERSON).replace("{person_zh}", PERSON_ZH))


DENIES, PAST, STATES = (pattern(_LEXICON["marked"][kind]) for kind in ("denies", "past", "states"))
MARKED = pattern(*(_LEXICON["marked"][kind] for kind in ("denies", "past", "other")))
UNDO_EXAMPLES: list[str] = _LEXICON["undo"]["examples"]
ASIDE = pattern(rf"(?:(?:and|oh|sorry|um)\W+)*(?:{'|'.join(_LEXICON['asides'].values())})")


class Lexicon:
    """The words that can stand in a request for one tool."""

    def __init__(self, tool: Tool, examples: Iterable[str] = (), nouns: Iterable[str] = ()) -> None:
        """`examples` are normalised, and without their values."""
        roles = [_LEXICON[role] for role in ("any", tool.role, *["items"] * bool(tool.quantity))]
        own = [*tool.cues.verbs, *tool.cues.nouns, *tool.name.split("_"), *nouns]
        own += [word for p in tool.parameters for word in p.name.split("_") if not MARKED.search(word)]
        own += [name for p in tool.parameters for name in p.slot.names if tool.amends or has_chinese(name)]
        listed = [*own, *(word for role in roles for word in role["words"].split())]
        self._phrases = pattern(*(rf"(?<![a-z])(?:{each})" for role in roles for each in role["phrases"]))
        taught = {
            word for text in examples for word in WORD.findall(MARKED.sub(" ", text)) if not word.isdigit()
        }
        self._words = any_of({*listed, *taught, *(f"{word}s" for word in own)})

    def unknown(self, text: str, rest: str) -> list[Span]:
        """Where the words are that nothing accounts for. `rest` is `text` with its values blanked."""
        phrases = [found.span() for found in self._phrases.finditer(text)]
        stated = [
            found.span()
            for found in STATES.finditer(text)
            if not any(at[0] == found.start() for at in phrases)
        ]
        rest = blanked(rest, phrases)
        rest = blanked(rest, (found.span() for found in self._words.finditer(rest)))
        return sorted(stated + [word.span() for word in WORD.finditer(rest)])


def clauses(text: str) -> list[Span]:
    marked = _CLAUSE_END.sub(lambda end: ";" * len(end[0]), text)
    return [clause.span() for clause in re.finditer(r"[^;\s](?:[^;]*[^;\s])?", marked)]


def blanked(text: str, spans: Iterable[Span]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
