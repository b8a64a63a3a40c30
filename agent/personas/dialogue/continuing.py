"""What a message means while a plan is open: an answer, a yes, a no, or something else."""

from dataclasses import replace

from agent.personas.dialogue.accounting import accounted
from agent.personas.dialogue.choosing import PLANNERS
from agent.personas.dialogue.creating import creation
from agent.personas.dialogue.lexicon import MARKED, blanked
from agent.personas.dialogue.phrasing import ADDS, AGREES, DECLINES, QUESTION
from agent.personas.dialogue.plan import Plan, Step
from agent.personas.dialogue.rows import referred, row_values
from agent.personas.dialogue.scene import Scene
from agent.personas.dialogue.values import read
from agent.personas.facts import Fact
from agent.personas.slots import ListOf, YesNo
from agent.personas.tools import Parameter, Tool

LEFT_IT = Fact({"en": "All right, I have done nothing.", "zh": "好的，没有做任何改动。"}, (), courtesy=True)
Meaning = Plan | Fact | None


def continued(plan: Plan, text: str, alone: Meaning, was_heard: bool, scene: Scene) -> Meaning:
    """`alone` is what the text would mean with no open plan. `was_heard`: the user heard its question."""
    other = alone if isinstance(alone, Plan) and not alone.is_harmless else None
    if plan.choices:
        return (
            other
            if other and other.is_ready and other.tool is not plan.tool
            else _chosen(plan, text, scene) or alone
        )
    answer = (DECLINES.match(text) or AGREES.match(text)) if was_heard and plan.is_complete else None
    agrees, rest = bool(answer and answer.re is AGREES), blanked(text, [answer.span()] if answer else [])
    has_values = scene.reader.has_values(text)
    cancels = other and other.tool.role == "cancel" and not has_values
    if plan.tool.role == "cancel":
        insists = agrees or (was_heard and cancels and not answer)
        if insists and not has_values and not scene.reader.unknown(plan.tool, rest, rest):
            return replace(plan, sure=True, unknown=())
        return LEFT_IT if answer and not (other and has_values) else alone
    asked = plan.open_step.missing if was_heard else None
    wants_none = asked and isinstance(asked.slot, YesNo | ListOf) and DECLINES.fullmatch(text)
    if not wants_none and (scene.reader.gives_up(text) or (cancels and plan.tool.creates)):
        return LEFT_IT
    added = _addition(plan.open_step, rest, asked, scene)
    if (other and other.tool is not plan.tool and not other.unknown and added.unknown) or (
        isinstance(alone, Fact) and QUESTION.search(text)
    ):
        return alone
    if added.values or added.steps[0].unclear or agrees:
        sure = added.sure and (plan.sure or agrees or not plan.open_step.values)
        return replace(plan, steps=_merged(plan, added, rest), unknown=added.unknown, sure=sure)
    if answer:
        return LEFT_IT
    asks_again = not (alone or plan.is_complete or QUESTION.search(text)) and scene.reader.sheet.unknown
    return replace(plan, unknown=()) if asks_again else alone


def _chosen(plan: Plan, answer: str, scene: Scene) -> Plan | None:
    """After "Which do you mean?", the request is read again as if only the chosen row stood."""
    among = replace(scene, rows=plan.choices)
    reference = referred(answer, plan.tool, among, row_values(answer, plan.tool, among))
    scenes = [replace(scene, rows=[row], in_focus=True) for row in reference.rows if reference.is_named]
    plans = [
        each for one in scenes if (each := accounted(PLANNERS[plan.tool.role], plan.text, plan.tool, one))
    ]
    is_clear = not MARKED.search(answer) and all(each.is_ready for each in plans)
    return Plan(tuple(step for each in plans for step in each.steps), sure=is_clear) if plans else None


def _addition(step: Step, text: str, asked: Parameter | None, scene: Scene) -> Plan:
    def planner(text: str, tool: Tool, scene: Scene) -> Plan:
        if tool.quantity and tool.creates and asked is not tool.quantity:
            return creation(text, tool, scene, asked)
        reading = read(text, tool, asked, (step.row.details if step.row else {}) | step.values)
        return Plan((Step(tool, reading.values, unclear=reading.unclear),), reading.rest, sure=reading.sure)

    return accounted(planner, text, step.tool, scene) or Plan((Step(step.tool, {}),), unknown=(text.strip(),))


def _merged(plan: Plan, added: Plan, text: str) -> tuple[Step, ...]:
    step, (first, *more) = plan.open_step, added.steps
    if (
        step.tool.quantity
        and step.tool.creates
        and ADDS.search(text)
        and plan.is_complete
        and added.is_complete
    ):
        return plan.steps + added.steps
    doubted = first.unclear.name if first.unclear else ""
    earlier = {name: value for name, value in step.values.items() if name != doubted}
    merged = replace(step, values=earlier | first.values, unclear=first.unclear or step.unclear)
    return (*(merged if each is step else each for each in plan.steps), *more)
