"""The server's engines, of which `demo --lessons-only` has none."""

from typing import Any

from django.utils.translation import gettext as _

from agent.errors import AgentError
from agent.runtime.catalogue import Selection, Spec
from agent.runtime.shelf import Shelf, Status


class ServerShelf(Shelf):
    lessons_only = False

    def status(self, selection: Selection) -> Status:
        return Status(errors=[_switched_off()]) if self.lessons_only else super().status(selection)

    async def engine(self, kind: str, selection: Selection) -> tuple[Any, Spec]:
        if self.lessons_only:
            raise AgentError(_switched_off())
        return await super().engine(kind, selection)


def _switched_off() -> str:
    return _("This server has no models, because it was started with --lessons-only. Start it without that.")


shelf = ServerShelf()
