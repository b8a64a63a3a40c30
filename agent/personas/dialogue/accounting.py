"""The principle: act only on what is understood whole.

Each word of a request must be a value or be in the tool's lexicon. The words that are left go into the plan
as `unknown`, and such a plan is read back before it runs.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from agent.personas.dialogue.creating import STARTS_AN_ITEM
from agent.personas.dialogue.lexicon import DENIES, MARKED, PAST, Span, blanked, clauses
from agent.personas.dialogue.plan import Plan
from agent.personas.dialogue.scene import Scene
from agent.personas.dialogue.values import values_in
from agent.personas.slots import Day
from agent.personas.tools import Tool

Planner = Callable[[str, Tool, Scene], Plan | None]
MOST_TRIES = 4  # of other ways to read a message, so that a long one costs no more
# An item ends a clause, so the size of "and a large hot chocolate" is no other drink's.
_NEXT_ITEM = re.compile(r"\b(?:and|plus) (?=an?\b|\d)|和(?=\d)")


def accounted(planner: Planner, text: str, tool: Tool, scene: Scene) -> Plan | None:
    """The plan, with its unknown words. It takes no value from a story, and few from a remark."""
    if not (plan := planner(text, tool, scene)) or not (
        unknown := scene.reader.unknown(tool, text, plan.rest)
    ):
        return plan
    quoted, stories, remarks = [], [], []
    for start, end in clauses(
        _NEXT_ITEM.sub(lambda mark: ";".ljust(len(mark[0])), text) if tool.quantity else text
    ):
        if words := [word for word in unknown if start <= word[0] < end]:
            is_a_sentence = any(MARKED.search(text, *word) for word in words) and len(words) > 1
            quoted.append(text[start:end].strip() if is_a_sentence else text[words[0][0] : words[-1][1]])
            if _is_a_story(text, (start, end), words, tool):
                stories.append((start, end))
            elif _is_a_remark(text, (start, end), words, plan):
                remarks.append((len(words), (start, end)))
    if tool.role != "cancel":
        text = blanked(text, stories)
        if not (plan := planner(text, tool, scene)) or (stories and not plan.values):
            return None
        for _, remark in sorted(remarks, reverse=True)[:MOST_TRIES]:
            if (lean := planner(blanked(text, [remark]), tool, scene)) and lean.values and lean.is_complete:
                text, plan = blanked(text, [remark]), _with_day(lean, plan)
    return replace(plan, unknown=tuple(quoted), sure=False)


def _is_a_story(text: str, clause: Span, words: list[Span], tool: Tool) -> bool:
    """It tells of the past, or denies its values: "I had a latte", "don't seat us at the bar"."""
    odd, said = " ".join(text[slice(*word)] for word in words), values_in(text[slice(*clause)], tool)
    denies = said and DENIES.search(odd) and (tool.amends or clause[0] + said[-1].start > words[0][0])
    return bool(denies or PAST.search(odd))


def _is_a_remark(text: str, clause: Span, words: list[Span], plan: Plan) -> bool:
    """It has a subject or an item of its own: "milk makes me sick", "and a large hot chocolate"."""
    opens_oddly = re.fullmatch(r"\W*(?:the\W+)?", plan.rest[clause[0] : words[0][0]])
    has_no_item = not any(each.parameter.required for each in values_in(text[slice(*clause)], plan.tool))
    return bool(
        any(MARKED.search(text, *word) for word in words)
        or (opens_oddly and (len(words) > 2 or text[clause[0] : words[0][0]].strip()))
        or (plan.tool.quantity and has_no_item and STARTS_AN_ITEM.match(text, clause[0]))
        or not plan.is_complete
    )


def _with_day(lean: Plan, full: Plan) -> Plan:
    """A day that was said is never dropped, even from a remark such as "it's my birthday on Friday"."""
    days = {p.name for p in full.tool.parameters if isinstance(p.slot, Day) and full.tool.creates}
    return lean.with_values(
        {name: full.values[name] for name in days & full.values.keys() - lean.values.keys()}
    )
