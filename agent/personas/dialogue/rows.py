"""Finds which of the user's rows a change or a cancellation is about."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agent.personas.desk import Record
from agent.personas.dialogue.changing import NAMES_AFTER, change_request, has, removals
from agent.personas.dialogue.phrasing import AGREES, blanked, is_refused, places_of
from agent.personas.dialogue.requests import Request, quantity_of
from agent.personas.dialogue.said import mentions_in
from agent.personas.slots import ClockTime
from agent.personas.slots.mention import Mention
from agent.personas.slots.times import minutes_of
from agent.personas.tools import Tool

# Before a value, these words show that it names a row and is not the new value: "the 7 pm one", "from 8".
_NAMES_BEFORE = re.compile(
    r"(?:(?<!to )(?<!by )(?<!near )\b(?:the|my|our|that|those|from)(?: \S+)?"
    r"|\b(?:booking|reservation|table|the 1)(?: (?:at|for|on|under))?"
    r"|\b(?:change|swap|switch|replace|move|cancel))\s*$|把[^改换]*$"
)
_ALL = re.compile(r"\b(?:all|both|everything|whole|entire|bookings|reservations|orders|them)\b|都|全|所有")
_SOME = re.compile(
    r"\b(\d) of (?:the|them|those|my)|\b(?:cancel|remove|drop) (\d)\b|(?:其中|取消|退|少)(\d)"
    r"|\btake (\d) (?:off|away)|\b(\d) (?:less|fewer)\b"
)
_SPARES_BEFORE = re.compile(
    r"(?:\b(?:except|but|apart from|other than|keep|leave)\b|除了|保留)[^,.;，。]{0,16}$"
)
_SPARES_AFTER = re.compile(r"(?: 1| booking)? (?:is (?:fine|ok|good)|stays|can stay)|的?(?:留着|保留)")
_BY_AGE = {
    r"\bfirst\b|第1": 0,
    r"\bsecond\b|第2": 1,
    r"\bthird\b|第3": 2,
    r"\b(?:last|latest|new\w*)\b|最后|刚才": -1,
}
_BY_TIME = {r"\bthe (?:earl\w+|lunch)|早的": 0, r"\bthe (?:later?|dinner|evening)\b|晚的": -1}


class Rows:
    """`rows` end with the one that was written last. `just_written` is how many the last act wrote."""

    def __init__(self, tools: Sequence[Tool], rows: Sequence[Record], just_written: int) -> None:
        self._tools, self._rows, self.just_written = tools, rows, just_written
        self.exist = bool(rows or just_written)

    def of(self, tool: Tool) -> list[Record]:
        return [row for row in self._rows if tool.cues.about and row.kind == tool.cues.about.kind]

    def creator(self, tool: Tool) -> Tool | None:
        return next(
            (other for other in self._tools if other.cues.about is tool.cues.about and other.creates), None
        )

    def changer(self, tool: Tool) -> Tool | None:
        return next(
            (other for other in self._tools if other.cues.about is tool.cues.about and other.amends), None
        )

    def request(self, text: str, tool: Tool, chosen: Sequence[Record] = ()) -> Request:
        """For a tool that changes or cancels. `chosen` are the rows, if the user has been asked for them."""
        changer = self.changer(tool)
        if tool.cues.about and changer and removals(text, changer, None):
            tool = changer  # "cancel the window seat" cancels no booking
        rows, basket = self.of(tool), bool(changer and quantity_of(changer))
        named, naming = self.named(text, tool, rows, any_value=not tool.amends)
        if named and not tool.amends and not chosen and (request := self._all_but(text, tool)):
            return request
        about = list(chosen or named or rows)
        every = (
            chosen
            or (_ALL.search(text) and not _SOME.search(text))
            or (not tool.amends and len(naming) == len(about))
        )
        if not (chosen or named or every) and tool.amends and self.just_written == 1:
            about = about if places_of([row.kind for row in rows] + ["reservation"], text) else about[-1:]
        several = len(about) > 1 and not every
        # "Cancel my order" is offered for all its drinks, but "cancel my booking" is for one table.
        if (several and (tool.amends or named or not basket)) or (named == [] and rows and not chosen):
            return Request(tool, {}, rows=tuple(about), undecided=text)
        request = (
            change_request(text, tool, next(iter(about), None), naming) if tool.amends else Request(tool, {})
        )
        request = replace(request, rows=tuple(about), sure=request.sure and not several)
        return self._for_some(request, text, changer) if changer else request

    def _all_but(self, text: str, tool: Tool) -> Request | None:
        """For "cancel everything except the 6 pm". It asks, so the user hears which rows would go."""
        rows = self.of(tool)
        if not (
            said := [(p, m) for p, m in mentions_in(text, self.creator(tool) or tool) if _spares(text, m)]
        ):
            return None
        rest = blanked(text, [(m.start, m.end) for _, m in said])
        others = [row for row in rows if not any(has(row, p, m.value) for p, m in said)]
        about = self.named(rest, tool, others, any_value=True)[0] or others
        return Request(tool, {}, sure=False, rows=tuple(about or rows), undecided="" if about else rest)

    def decided(self, request: Request, answer: str) -> Request | None:
        """The request, if `answer` says which of its rows was meant."""
        if _ALL.search(answer) or (len(request.rows) == 1 and AGREES.search(answer)):
            return self.request(request.undecided, request.tool, request.rows)
        rows, _ = self.named(answer, request.tool, request.rows, any_value=True)
        return self.request(request.undecided, request.tool, rows) if rows and len(rows) == 1 else None

    def named(
        self, text: str, tool: Tool, rows: Sequence[Record], *, any_value: bool
    ) -> tuple[list[Record] | None, list[Mention]]:
        """The rows that fit the text best, or None if it names none; and the mentions that name them.

        With `any_value`, each value that is said names a row, as in a cancellation.
        """
        said = mentions_in(text, self.creator(tool) or tool)
        naming = [
            (p, m)
            for p, m in said
            if (m.sure or isinstance(p.slot, ClockTime))
            and (
                any_value
                or _NAMES_BEFORE.search(text[: m.start])
                or NAMES_AFTER.match(text, m.end)
                or is_refused(text, m.start, m.end)
            )
        ]
        scores = [sum(has(row, p, m.value) for p, m in naming) for row in rows]
        if any(scores):
            best = [row for row, score in zip(rows, scores, strict=True) if score == max(scores)]
            return best, [m for p, m in naming if any(has(row, p, m.value) for row in best)]
        if any(m.sure and (any_value or NAMES_AFTER.match(text, m.end)) for _, m in naming):
            return [], []
        for places, order in ((_BY_AGE, lambda row: row.number), (_BY_TIME, _day_and_time)):
            for words, place in places.items():
                if re.search(words, text) and max(place, 0) < len(rows):
                    return [sorted(rows, key=order)[place]], []
        return None, []

    def _for_some(self, request: Request, text: str, changer: Tool) -> Request:
        """Cancelling one of three lattes lowers a quantity. Changing one also orders it anew."""
        quantity, some, creator = quantity_of(changer), _SOME.search(text), self.creator(changer)
        if not (quantity and some and creator and len(request.rows) == 1):
            return request
        details, count = request.rows[0].details, int(next(filter(None, some.groups())))
        if (left := details.get(quantity.name, 1) - count) < 1:
            return request
        changes = {name: said for name, said in request.values.items() if name != quantity.name}
        changed = {name: [value] for name, value in details.items()} | changes | {quantity.name: [count]}
        then = Request(creator, changed) if changes else None
        return replace(request, tool=changer, values={quantity.name: [left]}, then=then)


def _spares(text: str, mention: Mention) -> bool:
    before = _SPARES_BEFORE.search(text[: mention.start])
    reopened = before and re.search(r"cancel|remove|lose|drop|取消", before[0])
    return bool((before and not reopened) or _SPARES_AFTER.match(text, mention.end))


def _day_and_time(row: Record) -> Any:
    return row.details.get("day", ""), minutes_of(row.details.get("time", "12 pm"))
