"""Everything that a reply is made from, other than the turn's words."""

from dataclasses import asdict, dataclass

from agent.conversation import events
from agent.conversation.history import History
from agent.conversation.outbox import Outbox
from agent.conversation.settings import Settings
from agent.text.chat import Message

Revision = dict[str, object]


@dataclass
class Context:
    settings: Settings
    history: History
    tools: tuple[str, ...] = ()
    documents_revision: int = 0

    @property
    def revision(self) -> Revision:
        return {
            "history": self.history.revision,
            "tools": self.tools,
            "settings": self.settings,
            "documents": self.documents_revision,
        }

    def apply(self, change: events.Change, out: Outbox) -> None:
        match change:
            case events.SettingsChanged():
                self.settings = change.settings
                out.log("settings_changed", settings=asdict(change.settings))
            case events.NoteAdded():
                self.history.add(Message("system", change.text))
                out.log("note_added", text=change.text)
            case events.ToolsChanged():
                self.tools = change.tools
                out.log("tools_changed", tools=list(change.tools))
            case events.DocumentsChanged():
                self.documents_revision += 1
                out.log("documents_changed")
