"""The kinds of argument that a tool can take."""

from agent.personas.slots.clock_time import ClockTime
from agent.personas.slots.count import Count
from agent.personas.slots.day import Day
from agent.personas.slots.list_of import ListOf
from agent.personas.slots.menu import Menu
from agent.personas.slots.name import Name
from agent.personas.slots.number import Number
from agent.personas.slots.quantity import Quantity
from agent.personas.slots.row import RowOf
from agent.personas.slots.slot import Slot
from agent.personas.slots.text import Text
from agent.personas.slots.yes_no import YesNo

__all__ = [
    "ClockTime",
    "Count",
    "Day",
    "ListOf",
    "Menu",
    "Name",
    "Number",
    "Quantity",
    "RowOf",
    "Slot",
    "Text",
    "YesNo",
]
