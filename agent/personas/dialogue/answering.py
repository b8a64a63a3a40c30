"""What a message asks or tells besides an act: questions that the fact sheet answers, and asides."""

import re
from collections.abc import Mapping

from agent.personas.dialogue.acts import Act, ActReader, Target
from agent.personas.dialogue.lexicon import ASIDE, blanked, clauses
from agent.personas.dialogue.phrasing import QUESTION
from agent.personas.facts import Fact
from agent.personas.tools import Tool

ALLERGY = {
    "en": "I cannot tell what is safe with an allergy, so please ask the staff.",
    "zh": "过敏的问题我无法判断，请向店员确认。",
}
_OF_AN_ALLERGY = re.compile(r"allerg|intoleran|co?eliac|过敏|不耐")
_ITS_SUBJECT = re.compile(r"\b(?:i'm|i am|i have|i've|we're|we have|s?he's|they're|my|1 of)\b|[我他她有]")
_POLITE_REQUEST = re.compile(r".*(?:能|可以)[帮给替]我.+吗")  # its 吗 asks no question
_MOST_CLAUSES = 8  # that are read one by one, each with a pass of the embedder


def answer_to(text: str, act: Act, reader: ActReader) -> Target:
    """For a strict sheet, a question may follow some small talk."""
    *earlier, last = [text[start:end] for start, end in clauses(text)] or [""]
    if act.target or not (earlier and reader.sheet.strict):
        return None if act.hinted and isinstance(act.target, Tool) and act.target.read_only else act.target
    ending = reader.read(last.strip())
    sets_a_scene = re.search(r"\d|\b(?:if|when|in|which|who)\b|如果", "".join(earlier))
    return ending.target if ending.firm and not ending.hinted and not sets_a_scene else None


def without_asides(text: str, reader: ActReader) -> tuple[str, list[Mapping[str, str]]]:
    """The text with its asides blanked, and what the agent says about them."""
    spans, parts = [], clauses(text) if reader.acting else []
    remarks: list[Mapping[str, str]] = []
    for start, end in parts[:_MOST_CLAUSES]:
        clause = text[start:end].strip()
        if allergy := _OF_AN_ALLERGY.search(text, start, end):
            subjects = list(_ITS_SUBJECT.finditer(text, start, allergy.start()))
            spans.append((subjects[-1].start() if subjects and not QUESTION.search(clause) else start, end))
            remarks.append(ALLERGY)
        elif ASIDE.fullmatch(clause):
            fact = reader.read(clause).target
            spans.append((start, end))
            remarks += [fact.answer] if isinstance(fact, Fact) and not fact.courtesy else []
        elif len(parts) > 1 and reader.is_courtesy(clause):
            spans.append((start, end))
        elif _POLITE_REQUEST.fullmatch(clause) and isinstance(reader.read(clause).target, Tool):
            spans.append((end - 1, end))
        elif QUESTION.search(clause) and reader.has_values(blanked(text, [(start, end)])):
            act = reader.read(clause)
            if act.firm and not isinstance(act.target, Tool):
                spans.append((start, end))
                remarks.append(act.target.answer if act.target else reader.sheet.unknown)
    rest = blanked(text, spans)
    # With nothing else to it, "sorry, we can't come" is the message itself.
    return (
        rest if remarks or re.search(r"\w", re.sub("sorry|oh|抱歉|不好意思", "", rest)) else text
    ), remarks
