"""Chooses the act. A request is read once for each tool, and the plan that accounts for every word wins.

If none does, the likeliest is offered.
"""

import re
from dataclasses import replace

from agent.personas.dialogue.accounting import MOST_TRIES, Planner, accounted
from agent.personas.dialogue.acts import UNDO, Act
from agent.personas.dialogue.changing import cancellation, change
from agent.personas.dialogue.creating import creation
from agent.personas.dialogue.phrasing import ADDS, AMENDS, CANCELS, QUESTION, REPLACES
from agent.personas.dialogue.plan import Plan
from agent.personas.dialogue.scene import Scene
from agent.personas.dialogue.undoing import undoing

PLANNERS: dict[str, Planner] = {"create": creation, "change": change, "cancel": cancellation}
_NEXT_ACT = re.compile(r"(?:[,.]? (?:and )?then |[,.]? and |[.,] |[，。](?:然后)?)(?=\w)")


def plan_for(text: str, act: Act, scene: Scene) -> Plan | None:
    """None if the text asks for no act. `act` is what the persona's examples make of it."""
    undo = undoing(text, scene, is_hinted=act.target is UNDO)
    if undo and undo.sure and not scene.reader.unknown(undo.tool, text, undo.rest):
        return undo
    plans, is_question = _plans(text, scene), bool(QUESTION.search(text))
    if undo and not any(plan.tool.amends and plan.values for plan in plans):
        return undo.doubted(True)
    whole = _whole(plans, text, act, scene)
    is_no_act = act.firm and act.target not in scene.reader.acting
    if is_no_act and (
        is_question or not (whole or (scene.in_focus and not act.target)) or scene.reader.is_courtesy(text)
    ):
        return None
    both = None if whole and whole.is_ready else _two_acts(text, scene)
    if both and not (whole and whole.is_complete and all(step.tool is whole.tool for step in both.steps)):
        return both
    if whole:
        plan = whole.doubted(is_no_act or is_question or (act.hinted and whole.tool.creates))
    elif likeliest := _likeliest(plans, text, act, scene):
        plan = likeliest.doubted(is_question or not act.sure or likeliest.tool.role == "cancel")
    else:
        return None
    return _beside_other_rows(plan, text, scene) if plan.tool.creates else plan


def _plans(text: str, scene: Scene) -> list[Plan]:
    plans = (accounted(PLANNERS[tool.role], text, tool, scene) for tool in scene.reader.acting)
    return [plan for plan in plans if plan]


def _whole(plans: list[Plan], text: str, act: Act, scene: Scene) -> Plan | None:
    whole = [plan for plan in plans if not plan.unknown and _asks_for_it(plan, text)]
    whole.sort(key=lambda plan: plan.tool is not act.target)
    new, changed = (next((p for p in whole if p.tool.role == role), None) for role in ("create", "change"))
    if new and changed and (plan := _new_or_changed(new, changed, text, act, scene)):
        return plan
    may_be_new = changed and ADDS.search(text) and any(p.tool.creates and p.is_complete for p in plans)
    return whole[0].doubted(may_be_new or any(p.steps != whole[0].steps for p in whole)) if whole else None


def _asks_for_it(plan: Plan, text: str) -> bool:
    """Every tool accounts for "yes, please", which asks for none of them."""
    cancels = bool(CANCELS.search(text))
    return (
        cancels
        if plan.tool.role == "cancel"
        else bool(plan.values or (plan.steps[0].unclear and not cancels))
    )


def _new_or_changed(new: Plan, changed: Plan, text: str, act: Act, scene: Scene) -> Plan | None:
    """Both account for "a large mocha", and for "four people at 9". None if nothing tells them apart."""
    has_items, adds = bool(new.tool.quantity), ADDS.search(text)
    is_same_item = has_items and new.tool.spoken_parameters[0].name not in changed.values
    if not (scene.in_focus or act.target is changed.tool):
        return new
    if not new.is_complete:
        return (
            new
            if act.target is new.tool and act.sure and not (has_items or _amends(text, scene))
            else changed
        )
    if _amends(text, scene) or (is_same_item and not adds and re.search(r"\b(?:the|my) ", text)):
        return changed.doubted(has_items and not REPLACES.search(text))  # "actually, a mocha" may be one more
    return new.doubted(is_same_item and not adds) if adds or has_items else None


def _likeliest(plans: list[Plan], text: str, act: Act, scene: Scene) -> Plan | None:
    """One that can be answered with a yes comes before one that needs another question."""
    likely = [plan for plan in plans if plan.tool is act.target]
    others = [] if QUESTION.search(text) else plans
    offers = [plan for plan in others if plan.is_complete and plan.values]
    ranked = [plan for plan in offers if plan.tool.amends and _amends(text, scene)]
    ranked += [plan for plan in likely if plan.is_complete]
    ranked += offers if scene.in_focus or not likely else []
    ranked += likely + [plan for plan in others if len(plan.values) > 1]
    ranked += [plan for plan in others if plan.tool.role == "cancel" and CANCELS.search(text)]
    return next(iter(ranked), None)


def _amends(text: str, scene: Scene) -> bool:
    return scene.in_focus and bool(AMENDS.search(text)) and not ADDS.search(text)


def _beside_other_rows(plan: Plan, text: str, scene: Scene) -> Plan:
    """A new row is offered first if it may have been meant as the last one, repeated or corrected."""
    if not (scene.own(plan.tool) if plan.tool.cues.about else scene.last_calls):
        return plan
    last = [call.arguments for call in scene.last_calls]
    repeats = plan.is_complete and not ADDS.search(text) and any(s.arguments in last for s in plan.steps)
    return replace(plan.doubted(repeats or _amends(text, scene)), adds_a_second_row=True)


def _two_acts(text: str, scene: Scene) -> Plan | None:
    """As in "cancel the tea and add a mocha". Each half must be understood whole."""
    for cut in list(_NEXT_ACT.finditer(text))[:MOST_TRIES]:
        halves = (text[: cut.start()], text[cut.end() :].replace(" instead", ""))
        one, other = (_whole(_plans(half, scene), half, Act(None), scene) for half in halves)
        if one and other and one.is_complete and other.is_complete:
            rows = [step.row.number for step in one.steps + other.steps if step.row]
            if len(rows) == len(set(rows)):
                return Plan(one.steps + other.steps, sure=one.sure and other.sure and not one.tool.creates)
    return None
