"""What every kind of argument can do: check a value, and find the values that a user really said."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from agent.personas.slots.mention import Mention

NONE = "none"
NUMERALS = "一二三四五六七八九十两"


@dataclass(frozen=True, kw_only=True, eq=False)  # hashed by identity, as Annotated needs
class Slot(ABC):
    ask: Mapping[str, str] = field(default_factory=dict)  # the question for a missing value, by language
    removable: bool = False  # the value NONE takes it off a row, as "no sugar after all" does
    names: ClassVar[tuple[str, ...]] = ()  # what users call it, as in "change the date"

    @abstractmethod
    def schema(self) -> dict[str, Any]: ...

    @abstractmethod
    def checked(self, value: Any) -> Any:
        """The value as the tool gets it. A ValueError says what it must be, in English and in Chinese."""

    @abstractmethod
    def mentions(self, text: str) -> list[Mention]: ...

    @property
    def chinese_words(self) -> Sequence[str]:
        """Those that its values are said with. A misheard word is compared with them."""
        return ()

    def chinese_question(self) -> str | None:
        """For a slot with no `ask`, since a parameter's name is seldom Chinese."""
        return None

    def moved(self, text: str, current: Any) -> Mention | None:
        """The new value, if `text` gives it relative to the current one: "an hour later", "one more"."""
        return None

    def accepted(self, value: Any) -> Any:
        """Like `checked`, but it lets NONE through if the slot is removable."""
        return NONE if self.removable and value == NONE else self.checked(value)

    def fits(self, value: Any) -> bool:
        try:
            self.accepted(value)
        except ValueError:
            return False
        return True


def counted(*measures: str) -> list[str]:
    """Each numeral with each measure word: 一杯, 两杯."""
    return [numeral + measure for measure in measures for numeral in NUMERALS]
