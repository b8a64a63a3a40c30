"""What the machine asks its driver to do."""

from dataclasses import dataclass
from typing import Literal

from agent.text.chat import Message, ToolCall


@dataclass(frozen=True)
class Generate:
    request: int
    messages: tuple[Message, ...]
    hidden: bool


@dataclass(frozen=True)
class Synthesise:
    request: int
    text: str
    hidden: bool


@dataclass(frozen=True)
class Promote:
    """This request's draft was kept: someone is waiting for it now."""

    request: int


@dataclass(frozen=True)
class Cancel:
    """Stop this request if it is running, and forget its audio."""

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


Request = Generate | Synthesise | Promote | Cancel | EstimateEnd | Predict | AbandonTranscript
Command = Request | Play | Playback | EndPlayback | ReadAhead | Remember | RunTool | SetAlarm
