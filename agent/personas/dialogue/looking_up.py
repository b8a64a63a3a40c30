"""Plans a read that takes values. It changes nothing, so it need not account for every word."""

from dataclasses import replace

from agent.personas.dialogue.open_text import open_values
from agent.personas.dialogue.phrasing import CORRECTS, FOLLOWS_UP
from agent.personas.dialogue.plan import Plan, Step
from agent.personas.dialogue.values import read
from agent.personas.slots.from_schema import OpenText
from agent.personas.slots.mention import normalised
from agent.personas.tools import Tool


def lookup(said: str, tool: Tool | None, last: Plan | None) -> Plan | None:
    """`tool` is the read that the words ask for. `last` is the read before, whose values still hold."""
    text = normalised(said)
    if last and (FOLLOWS_UP.search(text) or CORRECTS.match(text)):  # "And in Mumbai?"
        first = next((each.name for each in last.tool.parameters if isinstance(each.slot, OpenText)), "")
        values = read(text, last.tool).values | open_values(said, last.tool, first)
        if values and tool in (None, last.tool):
            return last.with_values(values)
    if not tool:
        return None
    held = {
        p.name: last.values[p.name] for p in tool.parameters if last and p.required and p.name in last.values
    }
    return Plan((Step(tool, held | read(text, tool).values | open_values(said, tool)),), is_harmless=True)


def with_open_text(plan: Plan, said: str, earlier: Plan | None) -> Plan | None:
    """`earlier` is the plan that this message went on with. An answer to its question is no guess."""
    asked = earlier.steps[0].missing if earlier and earlier.tool is plan.tool else None
    if asked and isinstance(asked.slot, OpenText):
        others = {name: value for name, value in plan.values.items() if name != asked.name}
        values = others | open_values(said, plan.tool, asked.name)
        is_no_answer = earlier and values == earlier.values  # as "Who are you?" is
        return None if is_no_answer else replace(plan, steps=(replace(plan.steps[0], values=values),))
    if plan.is_harmless or not (values := open_values(said, plan.tool)):
        return plan
    return replace(plan.with_values(values), unknown=(), sure=False)
