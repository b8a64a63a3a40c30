"""The server's pool of engines. With `demo --lessons-only` it loads none."""

from dataclasses import replace
from typing import Any

from agent.engines.protocols import Engines
from agent.engines.selection import Selection, Spec
from agent.errors import AgentError, Phrase
from agent.live.pool import EnginePool, Offer, Status
from specdemo.access.paths import without_paths
from specdemo.serving.errors import translated

_SWITCHED_OFF = Phrase(
    "This server has no models, because it was started with --lessons-only. Start it without that."
)


class ServerEnginePool(EnginePool):
    lessons_only = False

    def status(self, selection: Selection) -> Status:
        """For a visitor: in their language, and without the server's paths."""
        status = self.full_status(selection)
        return replace(
            status,
            errors=[translated(error) for error in status.errors],
            progress=[replace(step, model=without_paths(step.model)) for step in status.progress],
            missing=[replace(missing, model=without_paths(missing.model)) for missing in status.missing],
            offer=status.offer and _for_visitor(status.offer),
        )

    def full_status(self, selection: Selection) -> Status:
        return Status(errors=[_SWITCHED_OFF]) if self.lessons_only else super().status(selection)

    async def engines(self, selection: Selection, *, typed: bool = False) -> Engines:
        """Paths are removed from the names, because watchers and recordings get them in the log."""
        engines = await super().engines(selection, typed=typed)
        return replace(engines, names={kind: without_paths(name) for kind, name in engines.names.items()})

    async def engine(self, kind: str, selection: Selection) -> tuple[Any, Spec]:
        if self.lessons_only:
            raise AgentError(_SWITCHED_OFF)
        return await super().engine(kind, selection)


def _for_visitor(offer: Offer) -> Offer:
    model = without_paths(offer.model)
    progress = offer.progress and replace(offer.progress, model=model)
    return replace(offer, model=model, progress=progress, error=offer.error and translated(offer.error))


engine_pool = ServerEnginePool()
