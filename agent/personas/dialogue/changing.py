"""Plans a change or a cancellation."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agent.personas.desk import Record
from agent.personas.dialogue.lexicon import blanked
from agent.personas.dialogue.plan import Plan, Step
from agent.personas.dialogue.rows import ROW, referred, row_values
from agent.personas.dialogue.scene import Scene
from agent.personas.dialogue.values import Details, Value, read
from agent.personas.slots import Menu, Name
from agent.personas.slots.mention import any_of
from agent.personas.tools import Tool

# Around a value, these words show that it names a row: "the 7 pm booking", "Monday's", "the latte".
_NAMES_AFTER = re.compile(r"(?<='s)| (?:booking|reservation|order|1\b)|的?那?[个桌杯]?(?:预订|订单)?[改换]")
_THE_ITEM = re.compile(r"\b(?:the|my|her|his)(?: \w+){0,2} $|给$")
# These do so only if a row has that value: "the table for two", "from 8".
_MAY_NAME = re.compile(
    r"(?:(?<!to )(?<!by )(?<!on )(?<!at )\b(?:the|my|our|that|those|from)(?: \w+)?|\b(?:change|swap|switch"
    r"|replace|move)"
    r"|\b(?:booking|reservation|table|the 1)(?: (?:at|for|on|under))?)\s*$|把[^改换]*$"
)
_SPARES = re.compile(
    r"(?:\b(?:except|but|keep)\b|除了|保留)(?:(?!cancel|remove|lose|drop|取消)[^,.;，。]){0,16}$"
)
_HINTS = re.compile(r"forget|mind|算了|不[要订用]了")


def change(text: str, tool: Tool, scene: Scene) -> Plan | None:
    if not tool.cues.about:  # it changes whatever the last call made
        return _changed(text, tool, None, scene.last_calls[-1].arguments, []) if scene.last_calls else None
    said, standing = row_values(text, tool, scene), scene.of(tool)
    naming = [each for each in said if _names_a_row(each, text, tool, standing)]
    reference = referred(text, tool, scene, naming)
    for_all = len(said) == 1 and getattr(said[0].parameter.slot, "for_all", False) and not reference.is_named
    rows = tuple(scene.own(tool)) if for_all and scene.own(tool) else reference.rows
    if not (plans := [_changed(reference.rest, tool, row, row.details, naming) for row in rows]):
        return None
    plans = [plan for plan in plans if plan.values] or plans[:1]
    if len(rows) > 1 and not (reference.is_named or for_all):
        return replace(plans[0], choices=rows, text=text)
    steps = _for_some(plans[0].steps[0], reference.some, scene) or tuple(plan.steps[0] for plan in plans)
    # A row that was named and not found is a doubt too.
    return replace(plans[0], steps=steps).doubted(not all(_names_any(each, standing) for each in naming))


def cancellation(text: str, tool: Tool, scene: Scene) -> Plan | None:
    """It is sure only if its object is plainly the row."""
    if not tool.cues.about:
        return Plan((Step(tool, {}),), text, sure=scene.in_focus or not re.search(r"\b(?:it|that)\b", text))
    said = row_values(text, tool, scene)
    details = [
        v for v in said if v.refused and isinstance(v.parameter.slot, Menu) and v.parameter.slot.removable
    ]
    if said and said == details and not ROW.search(text, said[-1].end):
        return None  # "cancel the window seat" is a change
    spared = [each for each in said if _SPARES.search(text[: each.start])]
    reference = referred(text, tool, scene, [each for each in said if each not in spared])
    if not (rows := tuple(row for row in reference.rows if not any(v.names(row.details) for v in spared))):
        return None
    rest = blanked(reference.rest, (each.span for each in said if each in spared or _names_any(each, rows)))
    steps, changer = tuple(Step(tool, {}, row) for row in rows), scene.sibling(tool, "change")
    if len(rows) > 1 and not (reference.is_named or spared):
        return Plan(steps[:1], rest, choices=rows, text=text)
    fewer = _for_some(Step(changer, {}, rows[0]), reference.some, scene) if changer else ()
    is_plain = reference.is_named or (
        not said and (ROW.search(text) or (scene.in_focus and not _HINTS.search(text)))
    )
    is_one_of_several = (
        not fewer
        and rows[0].details.get("quantity", 1) > 1
        and any(re.search("[a-rt-z]$", text[: each.end]) for each in said)
    )
    return Plan(fewer or steps, rest).doubted(not is_plain or spared or is_one_of_several)


def _changed(text: str, tool: Tool, row: Record | None, held: Details, naming: list[Value]) -> Plan:
    # A loose name for the row, as "the tea" is for a green tea, is no new value.
    loose = [
        v
        for v in naming
        if not v.refused
        and (
            isinstance(v.parameter.slot, Name) or v.parameter.canonical(v.value) != held.get(v.parameter.name)
        )
    ]
    reading = read(blanked(text, (each.span for each in loose)), tool, held=held)
    old = {p.name: held.get(p.name, p.absent) for p in tool.parameters}
    new = {name: value for name, value in reading.values.items() if value != old[name]}
    topics = [p for p in tool.spoken_parameters if any_of([p.name, *p.slot.names]).search(reading.rest)]
    topics += [each.parameter for each in naming if each.refused]
    step = Step(tool, new, row, reading.unclear or next(iter(() if new else topics), None))
    return Plan((step,), reading.rest, sure=reading.sure)


def _names_a_row(value: Value, text: str, tool: Tool, rows: Sequence[Record]) -> bool:
    before = text[: value.start]
    is_the_item = tool.quantity and value.parameter.required and _THE_ITEM.search(before)
    may_name = value.refused or isinstance(value.parameter.slot, Name) or _MAY_NAME.search(before)
    return bool(is_the_item or _NAMES_AFTER.match(text, value.end) or (may_name and _names_any(value, rows)))


def _names_any(value: Value, rows: Sequence[Record]) -> bool:
    return any(value.names(row.details) for row in rows)


def _for_some(step: Step, count: int, scene: Scene) -> tuple[Step, ...]:
    """Cancelling one of three lattes lowers a quantity. Changing one also orders it anew."""
    quantity, creator = step.tool.quantity, scene.sibling(step.tool, "create")
    if not (quantity and creator and step.row and 0 < count < step.row.details.get(quantity.name, 1)):
        return ()
    left = Step(step.tool, {quantity.name: step.row.details[quantity.name] - count}, step.row)
    anew = Step(creator, step.row.details | step.values | {quantity.name: count})
    return (left, anew) if step.values else (left,)
