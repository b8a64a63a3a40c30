"""What goes into the machine. A result names the request that asked for it."""

from dataclasses import dataclass

from agent.conversation.settings import Settings
from agent.text.chat import Message, ToolCall

# From the user. A stretch is speech or typing between two pauses; `at_ms` is dated back to the true moment.


@dataclass(frozen=True)
class SpeechStarted:
    stretch: int
    at_ms: int
    typed: bool = False


@dataclass(frozen=True)
class SpeechEnded:
    stretch: int
    at_ms: int


@dataclass(frozen=True)
class Transcript:
    stretch: int
    text: str
    final: bool
    revised: tuple[tuple[int, str], ...] = ()  # (stretch, words), for the earlier stretches heard with it
    missed: bool = False  # it has no words, although the sound was clearly speech


@dataclass(frozen=True)
class TranscriptFailed:
    stretch: int
    message: str


@dataclass(frozen=True)
class Corrected:
    """New words for a stretch that was already final. Typed words can be taken back."""

    stretch: int
    text: str


@dataclass(frozen=True)
class TurnEnded:
    """The user says that their typed turn is complete, so there is nothing to wait for."""


@dataclass(frozen=True)
class EndEstimated:
    """The signs that the turn ends after these words. Only `adaptive` uses those after `probability`."""

    words: str
    probability: float | None  # that the message ends here, by the language model
    detector: float | None = None  # the same, by an end detector
    fade_db: float | None = None  # how much the voice faded at the end. None if nothing was heard
    closing: float | None = None  # the probability that the sentence ends here, by the recogniser


@dataclass(frozen=True)
class Predicted:
    """The whole turn as it is expected to end, or no text if nothing is expected."""

    turn: int
    text: str = ""
    confidence: float = 0
    source: str = "model"  # or "memory" or "example"


# From the language model, the voice and the speaker. A chunk is known by its voice request.


@dataclass(frozen=True)
class Token:
    request: int
    text: str


@dataclass(frozen=True)
class CallProposed:
    request: int
    call: ToolCall
    read_only: bool = False  # its tool changes nothing, so it may run while the draft is hidden
    expects: bool = False  # its tool can say what result it will probably have
    expected: Message | None = None  # that result. Only a draft needs it


@dataclass(frozen=True)
class AudioReady:
    """The first audio of a chunk has come."""

    request: int


@dataclass(frozen=True)
class RequestFinished:
    request: int


@dataclass(frozen=True)
class RequestFailed:
    request: int
    message: str
    retry_after_ms: int | None = None  # if the service is limiting requests


@dataclass(frozen=True)
class ChunkStarted:
    request: int
    at_ms: int


@dataclass(frozen=True)
class WordPlayed:
    request: int
    characters: int  # of the chunk, up to the end of this word


@dataclass(frozen=True)
class ChunkFinished:
    request: int


# From everywhere else.


@dataclass(frozen=True)
class ToolFinished:
    run: int
    text: str
    failed: bool = False
    row: int | None = None  # the number of the booking or order that it wrote


@dataclass(frozen=True)
class SettingsChanged:
    settings: Settings


@dataclass(frozen=True)
class NoteAdded:
    text: str


@dataclass(frozen=True)
class ToolsChanged:
    tools: tuple[str, ...]


@dataclass(frozen=True)
class DocumentsChanged:
    pass


@dataclass(frozen=True)
class RecordsChanged:
    """Something that the draft has read, such as the user's bookings, is different now."""


@dataclass(frozen=True)
class AlarmRang:
    pass


@dataclass(frozen=True)
class Closed:
    pass


Hearing = SpeechStarted | SpeechEnded | Transcript | TranscriptFailed | Corrected
Playing = ChunkStarted | WordPlayed | ChunkFinished
Result = Token | CallProposed | AudioReady | RequestFinished | RequestFailed | Playing
Change = SettingsChanged | NoteAdded | ToolsChanged | DocumentsChanged | RecordsChanged
Event = Hearing | TurnEnded | EndEstimated | Predicted | Result | Change | ToolFinished | AlarmRang | Closed
