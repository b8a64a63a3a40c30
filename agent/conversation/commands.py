"""What the machine asks its driver to do."""

from dataclasses import dataclass
from typing import Literal

from agent.conversation.settings import Settings
from agent.text.chat import Message, ToolCall


@dataclass(frozen=True)
class StretchStatus:
    id: int
    text: str = ""
    revised: bool = False  # its words were changed by a later stretch, which may have taken them all
    over_reply: bool = False  # so it may be an echo


@dataclass(frozen=True)
class Status:
    """Where the conversation stands. It comes first after each event, and a driver reads nothing else."""

    settings: Settings
    tools: tuple[str, ...] = ()
    history: tuple[Message, ...] = ()
    last_line: str = ""  # what the agent has said since the user last spoke
    turn: int = 1  # the open one
    words: str = ""
    stretches: tuple[StretchStatus, ...] = ()
    speech_end_ms: int | None = None  # None unless a wait is being counted
    transcribed: bool = True
    confirmed: tuple[StretchStatus, ...] = ()  # the stretches of the turn before
    may_go_on: bool = False  # new words would continue that turn
    drafting: bool = False
    works_ahead: bool = False  # the open turn's drafts are getting time while the user speaks
    replying: bool = False
    sounding: bool = False  # the reply has made its first sound
    all_requested: bool = False  # the reply needs no more requests

    @property
    def idle(self) -> bool:
        return not self.stretches and not self.replying

    @property
    def unanswered(self) -> tuple[StretchStatus, ...]:
        return (*self.confirmed, *self.stretches) if self.may_go_on else self.stretches

    def stretch(self, number: int) -> StretchStatus:
        """One that turned out to be noise has no words."""
        found = (each for each in (*self.confirmed, *self.stretches) if each.id == number)
        return next(found, StretchStatus(number))


@dataclass(frozen=True)
class Earlier:
    """What a discarded draft wrote."""

    request: int
    text: str


@dataclass(frozen=True)
class Generate:
    request: int
    messages: tuple[Message, ...]
    hidden: bool
    predicted: bool = False  # the user has not yet said all of these words
    ahead: bool = False  # they are an interim's, so only idle time may be used
    earlier: Earlier | None = None  # to be repaired


@dataclass(frozen=True)
class Synthesise:
    request: int
    text: str
    hidden: bool
    ahead: bool = False


@dataclass(frozen=True)
class Hold:
    """Nobody needs more from this request yet. It may stand still until it is promoted."""

    request: int


@dataclass(frozen=True)
class Promote:
    """This request is more urgent now. By default its draft was kept, so someone is waiting for it."""

    request: int
    hidden: bool = False
    ahead: bool = False


@dataclass(frozen=True)
class Cancel:
    """Stop this request or hidden read if it is running, and forget its audio."""

    request: int


@dataclass(frozen=True)
class Play:
    """Queue a chunk's audio behind the reply's earlier chunks."""

    reply: int
    request: int


@dataclass(frozen=True)
class Playback:
    """Steers the speaker, and is logged. `resume` undoes both `duck` and `pause`."""

    reply: int
    action: Literal["start", "duck", "pause", "resume", "flush"]


@dataclass(frozen=True)
class EndPlayback:
    """The reply is over. Send no more of its audio."""

    reply: int


@dataclass(frozen=True)
class ReadAhead:
    """The model may read the history and the words so far. It writes nothing, so every mode does this."""


@dataclass(frozen=True)
class RunTool:
    run: int
    call: ToolCall
    hidden: bool = False  # a read that a draft runs


@dataclass(frozen=True)
class EstimateEnd:
    """Asks for an EndEstimated event. Only `adaptive` waits for it, briefly, so a driver may send none."""

    words: str


@dataclass(frozen=True)
class Predict:
    """Asks for a Predicted event, in place of any that was asked for before. A driver may send none."""

    turn: int
    words: str


@dataclass(frozen=True)
class Remember:
    """The user said this whole turn, so it may help to predict a later one."""

    words: str


@dataclass(frozen=True)
class AbandonTranscript:
    stretch: int


@dataclass(frozen=True)
class SetAlarm:
    """Send AlarmRang when either clock reaches its time. Replaces the previous alarm."""

    now_ms: int | None
    heard_ms: int | None


Request = Generate | Synthesise | Hold | Promote | Cancel | EstimateEnd | Predict | AbandonTranscript
Command = Status | Request | Play | Playback | EndPlayback | ReadAhead | Remember | RunTool | SetAlarm
