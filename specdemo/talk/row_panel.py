"""A booking or an order as the Talk page shows it, in the page's language."""

from contextlib import suppress
from typing import Any

from django.template.defaultfilters import yesno
from django.utils.translation import gettext_lazy

from agent.personas.slots import ClockTime, Day, Menu, Slot
from specdemo.models import Row
from specdemo.serving.personas import personas
from specdemo.talk.forms import interface_language

# What the built-in personas record. Other personas' names are shown as they are.
ROW_LABELS = {
    "booking": gettext_lazy("Booking"),
    "order": gettext_lazy("Order"),
    "people": gettext_lazy("people"),
    "time": gettext_lazy("time"),
    "seating": gettext_lazy("seating"),
    "day": gettext_lazy("day"),
    "name": gettext_lazy("name"),
    "quantity": gettext_lazy("quantity"),
    "drink": gettext_lazy("drink"),
    "size": gettext_lazy("size"),
    "roast": gettext_lazy("roast"),
    "shots": gettext_lazy("shots"),
    "milk": gettext_lazy("milk"),
    "sugar": gettext_lazy("sugar"),
    "decaf": gettext_lazy("decaf"),
    "iced": gettext_lazy("iced"),
    "to_go": gettext_lazy("to go"),
}


def shown(row: Row) -> dict[str, Any]:
    slots = {
        parameter.name: parameter.slot
        for persona in personas().values()
        for tool in persona.tools
        if tool.cues.about and tool.cues.about.kind == row.kind
        for parameter in tool.parameters
    }
    return {
        "kind": ROW_LABELS.get(row.kind, row.kind),
        "number": row.number,
        "cancelled": row.cancelled,
        "details": [
            (ROW_LABELS.get(name, name), _in_words(value, slots.get(name)))
            for name, value in row.details.items()
        ],
    }


def _in_words(value: Any, slot: Slot | None) -> Any:
    """Values are stored in English. The Chinese page names them as the agent does."""
    if isinstance(value, bool):
        return yesno(value)
    if interface_language() == "zh" and isinstance(value, str):
        with suppress(KeyError, ValueError):  # a tool may store something other than its argument
            match slot:
                case Menu():
                    return slot.name(value, "zh")
                case ClockTime():
                    return slot.in_chinese(value)
                case Day():
                    return slot.spoken(value, "zh")
    return value
