"""Everything that a reply is made from, other than the turn's words."""

from dataclasses import dataclass

from agent.conversation import events, log
from agent.conversation.history import History
from agent.conversation.outbox import Outbox
from agent.conversation.repair import Reuse
from agent.conversation.settings import Settings
from agent.text.chat import Message

Revision = dict[str, object]


@dataclass
class Context:
    settings: Settings
    history: History
    can_act: bool  # some tool changes something, as booking a table does
    reuse: Reuse
    tools: tuple[str, ...] = ()
    documents_revision: int = 0
    records_revision: int = 0

    @property
    def revision(self) -> Revision:
        return {
            "history": self.history.revision,
            "tools": self.tools,
            "settings": self.settings,
            "documents": self.documents_revision,
            "records": self.records_revision,
        }

    def apply(self, change: events.Change, out: Outbox) -> None:
        match change:
            case events.SettingsChanged():
                self.settings = change.settings
                out.log(log.SettingsChanged(settings=change.settings))
            case events.NoteAdded():
                self.history.add(Message("system", change.text))
                out.log(log.NoteAdded(text=change.text))
            case events.ToolsChanged():
                self.tools = change.tools
                self.can_act |= bool(change.tools)
                out.log(log.ToolsChanged(tools=list(change.tools)))
            case events.DocumentsChanged():
                self.documents_revision += 1
                out.log(log.DocumentsChanged())
            case events.RecordsChanged():
                self.records_revision += 1
                out.log(log.RecordsChanged())
