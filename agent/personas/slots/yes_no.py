"""An argument that is true or false."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from agent.personas.dialogue.phrasing import AGREES, DECLINES, is_refused, phrases_in
from agent.personas.slots.mention import Mention, normalised
from agent.personas.slots.slot import Slot

_WRITTEN = {"true": True, "yes": True, "false": False, "no": False}
_SWITCHED_OFF = re.compile(r" off\b")


@dataclass(frozen=True, eq=False)
class YesNo(Slot):
    """Saying one of `words` makes it true ("with primer"), and refusing one makes it false ("no primer")."""

    words: Sequence[str] = ()

    def schema(self) -> dict[str, Any]:
        return {"type": "boolean"}

    def checked(self, value: Any) -> bool:
        if (meant := _WRITTEN.get(str(value).strip().casefold())) is None:
            raise ValueError("true or false", "“是”或“否”")
        return meant

    def mentions(self, text: str) -> list[Mention]:
        named = [
            Mention(not is_refused(text, start, end) and not _SWITCHED_OFF.match(text, end), start, end)
            for start, end in phrases_in([normalised(word) for word in self.words], text)
        ]
        answer = DECLINES.search(text) or AGREES.search(text)
        return named or ([Mention(answer.re is AGREES, *answer.span(), sure=False)] if answer else [])
