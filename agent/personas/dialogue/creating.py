"""Plans something new: a booking, or several drinks."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from agent.personas.dialogue.lexicon import Span, blanked
from agent.personas.dialogue.phrasing import CORRECTS
from agent.personas.dialogue.plan import Plan, Step
from agent.personas.dialogue.scene import Scene
from agent.personas.dialogue.values import read, values_in
from agent.personas.slots import Menu
from agent.personas.tools import Parameter, Tool
from agent.text.words import has_chinese

_SEPARATOR = re.compile(r"\b(?:and|plus|also|then|as well as)\b|[,.;&+，。；、和跟]|还有|还要|再")
STARTS_AN_ITEM = re.compile(
    r"\W*(?:(?:and|also|then|plus)\W+)?(?:an?\b|\d|another|the\b|[il]'|i |my |for |[和跟])"
)
# As in "two lattes, one with soy milk", and in "a tea and a latte, both large".
_SOME_OF_THEM = re.compile(
    r"(?:(?<=[, ，的]) ?|其中|另外?)"
    r"(?:1(?: of them)?(?!杯)|an? {3,}1|(?:the other|another)(?: 1)?|\d杯)(?!\d)"
)
_A_NEW_ONE = re.compile(r"\b(?:an?|another|more|too|as well)\b|再|还[要有]|^[和跟]")
_ALL_OF_THEM = re.compile(r"\b(?:both|all)\b|都")
_SAME = re.compile(r"\b(?:same|repeat)\b|一样|同样")
_ONE_MORE = re.compile(r"\b(?:another|more|again|second 1|1 too|1 for)\b|再")


def creation(text: str, tool: Tool, scene: Scene, asked: Parameter | None = None) -> Plan:
    if tool.quantity:
        return _items(text, tool, tool.quantity, scene, asked)
    reading = read(text, tool, asked)
    step = _like_the_last(Step(tool, reading.values, unclear=reading.unclear), text, scene)
    return Plan((step,), _without_same(reading.rest) if scene.own(tool) else reading.rest, sure=reading.sure)


def _items(text: str, tool: Tool, quantity: Parameter, scene: Scene, asked: Parameter | None) -> Plan:
    """Equal calls would run only once, so equal items become one call with a quantity."""
    item, rest, sure = tool.spoken_parameters[0], "", True
    for_all = {p.name for p in tool.parameters if getattr(p.slot, "for_all", False)}
    shared: dict[str, object] = {}
    steps: list[Step] = []
    counts: list[int] = []
    for start, end in _parts(text, tool):
        part = text[start:end]
        reading = read(part, tool, asked)
        values, rest, sure = dict(reading.values), rest + reading.rest, sure and reading.sure
        shared |= {name: values[name] for name in for_all & values.keys()}
        named = [
            at for at, step in enumerate(steps) if step.values.get(item.name) == values.get(item.name, ())
        ]
        if named and quantity.name not in values and not _A_NEW_ONE.search(reading.rest):
            steps[named[-1]] = steps[named[-1]].with_values(values)  # "…, and oat milk in the latte"
            sure = sure and len(named) == 1
        elif steps and _SAME.search(part) and item.name not in values:
            steps, counts = [*steps, steps[-1].with_values(values)], [*counts, 1]
        elif not steps or item.name in values:
            is_plural = re.search(rf"{values.get(item.name)}e?s\b", part) and quantity.name not in values
            step = _like_the_last(
                Step(tool, values, unclear=quantity if is_plural else reading.unclear), part, scene
            )
            steps, counts = [*steps, step], [*counts, step.values.pop(quantity.name, 1)]
        elif _ALL_OF_THEM.match(part):
            steps = [replace(step, values=values | step.values) for step in steps]
        else:  # some of the last item are different
            some = values.pop(quantity.name, 1)
            sure = sure and some <= counts[-1] and len({step.values.get(item.name) for step in steps}) == 1
            steps.insert(-1, replace(steps[-1], values=steps[-1].values | values))
            sure = sure and not reading.unclear
            counts[-1:] = [some, max(counts[-1] - some, 0)]
    if len(steps) > 2 and counts[0] == sum(counts[1:]) and _is_a_kind(steps[0], item):
        steps, counts, sure = steps[1:], counts[1:], False  # "two coffees: a latte and a mocha"
    totals: Counter[int] = Counter()
    steps = [replace(step, values=shared | step.values) for step in steps]
    for step, count in zip(steps, counts, strict=True):
        totals[steps.index(step)] += count
    counted = [
        steps[at].with_values({quantity.name: n} if n != 1 else {})
        for at, n in totals.items()
        if n or len(totals) == 1
    ]
    # Among several items, a correction that corrected nothing may have been meant to replace one.
    is_open = len(totals) > 1 and CORRECTS.search(re.sub(r"^\W*(?:\w+\W+)?", "", rest))
    rest = _without_same(rest) if scene.own(tool) or len(steps) > 1 else rest
    return Plan(tuple(counted), rest, sure=sure and not is_open)


def _is_a_kind(step: Step, item: Parameter) -> bool:
    """It names only a kind of item, as "coffee" does on a menu that has "drip coffee"."""
    names = item.slot.items if isinstance(item.slot, Menu) else ()
    return len(step.values) == 1 and any(name.endswith(f" {step.values.get(item.name)}") for name in names)


def _parts(text: str, tool: Tool) -> list[Span]:
    """One for each item. "A tea, no, a coffee" and "a tea or a coffee" are one."""
    said = values_in(text, tool)
    bare = blanked(text, (each.span for each in said if each.parameter is not tool.quantity))
    items = [each for each in said if each.parameter is tool.spoken_parameters[0] and not each.refused]
    cuts = []
    for one, other in pairwise(items):
        marks = [mark.start() for mark in _SEPARATOR.finditer(bare, one.end, other.start)]
        marks = marks or [
            mark.start() for mark in re.compile(r"\ban?\b|\d+").finditer(bare, one.end, other.start)
        ]
        starting = [at for at in marks if STARTS_AN_ITEM.match(bare, at)]
        between = bare[one.end : other.start]
        replaces = CORRECTS.search(between) and not re.search(r"\b(?:and|also|plus)\b|和|还[有要]", between)
        if (
            marks
            and not replaces
            and not re.search(r"\bor\b|或", between)
            and (starting or one.value != other.value)
        ):
            cuts.append((starting or marks)[-1])
    if items:
        cuts += [mark.start() for mark in _ALL_OF_THEM.finditer(bare, items[0].end)]
        cuts += [mark.start() for mark in re.compile(r"\band\b(?=.* the same)").finditer(bare, items[-1].end)]
    several = next((each for each in said if each.parameter is tool.quantity and each.value > 1), None)
    # The 1杯 of 美式1杯 is a count. That of 美式，1杯少糖 has a detail after it.
    if (
        several
        and items
        and (len(items) == 1 or (has_chinese(text) and said[-1].parameter is not tool.quantity))
    ):
        marks = [mark.start() for mark in _SOME_OF_THEM.finditer(bare, max(several.end, items[-1].end))]
        cuts += [at for at in marks if not CORRECTS.search(bare, items[-1].end, at)]
    return list(pairwise([0, *sorted(set(cuts)), len(text)]))


def _like_the_last(step: Step, text: str, scene: Scene) -> Step:
    """As in "the same again" and "one more". Only "again" repeats the quantity too."""
    rows, quantity = scene.own(step.tool), step.tool.quantity
    if not (
        rows
        and (
            _SAME.search(text)
            or (step.missing and _ONE_MORE.search(text) and (quantity or re.search("book.* again", text)))
        )
    ):
        return step
    dropped = {p.name for p in (step.unclear, None if "again" in text else quantity) if p}
    return replace(
        step, values={n: value for n, value in rows[-1].details.items() if n not in dropped} | step.values
    )


def _without_same(text: str) -> str:
    return blanked(text, (word.span() for word in _SAME.finditer(text)))
