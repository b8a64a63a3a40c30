"""The server's pool of engines. With `demo --lessons-only` it loads none."""

from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from agent.engines.protocols import EndDetector, Engines
from agent.engines.selection import Selection, Spec
from agent.errors import AgentError
from agent.live.pool import EnginePool, Status
from specdemo.access.paths import without_paths


class ServerEnginePool(EnginePool):
    lessons_only = False

    def status(self, selection: Selection) -> Status:
        """The status without the server's paths, which visitors must not see."""
        status = self.full_status(selection)
        return replace(
            status,
            errors=[without_paths(error) for error in status.errors],
            progress=[replace(step, model=without_paths(step.model)) for step in status.progress],
            missing=[replace(missing, model=without_paths(missing.model)) for missing in status.missing],
        )

    def full_status(self, selection: Selection) -> Status:
        return Status(errors=[_switched_off()]) if self.lessons_only else super().status(selection)

    async def engines(self, selection: Selection, *, typed: bool = False) -> Engines:
        """Paths are removed from the names, because watchers and recordings get them in the log."""
        engines = await super().engines(selection, typed=typed)
        return replace(engines, names={kind: without_paths(name) for kind, name in engines.names.items()})

    async def smart_turn(self) -> EndDetector:
        try:
            return await super().smart_turn()
        except AgentError as error:  # it goes into the log
            raise AgentError(without_paths(str(error))) from error

    async def engine(self, kind: str, selection: Selection) -> tuple[Any, Spec]:
        if self.lessons_only:
            raise AgentError(_switched_off())
        return await super().engine(kind, selection)


def _switched_off() -> str:
    return _("This server has no models, because it was started with --lessons-only. Start it without that.")


engine_pool = ServerEnginePool()
