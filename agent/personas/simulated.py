"""A tool that only waits, and then gives a sample result."""

import asyncio
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from agent.personas.desk import Desk
from agent.personas.keywords import PLACEHOLDER
from agent.personas.persona import Persona
from agent.text.fields import LONGEST_TEXT


@dataclass(frozen=True)
class Simulation:
    results: Mapping[str, Sequence[str]]  # by language
    defaults: Mapping[str, Any]  # for arguments that were left out
    delay_ms: int

    async def run(self, arguments: Mapping[str, Any], desk: Desk) -> str:
        await asyncio.sleep(self.delay_ms / 1000)
        return self.result(arguments, desk)

    def result(self, arguments: Mapping[str, Any], desk: Desk) -> str:
        """Of several results, the same arguments always get the same one."""
        values = {name: written(value) for name, value in {**self.defaults, **arguments}.items()}
        results = Persona.in_language(self.results, desk.language)
        chosen = results[zlib.crc32(repr(sorted(values.items())).casefold().encode()) % len(results)]
        return PLACEHOLDER.sub(lambda quoted: values.get(quoted[1], ""), chosen)[:LONGEST_TEXT]


def written(value: Any) -> str:
    """An argument as it is said."""
    match value:
        case bool():
            return "yes" if value else "no"
        case float() if value.is_integer():
            return str(int(value))
        case list():
            return ", ".join(map(written, value))
    return str(value)[:LONGEST_TEXT]
