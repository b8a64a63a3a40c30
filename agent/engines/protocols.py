"""What the runner needs from an engine. Engines raise AgentError for failures that a user can act on."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from agent.audio.pcm import Samples
from agent.text.chat import Message, ToolCall

T = TypeVar("T")
# A key of `Speech.notes`, for a recogniser that can tell how likely the sentence is to end at its last word.
CLOSING = "closing"


class Priority(IntEnum):
    """The order in which local models serve requests, most urgent first."""

    FINAL = 0
    VOICE = 1
    CONFIRMED = 2
    EARLY_FINAL = 3
    DRAFT_VOICE = 4
    DRAFT = 5
    INTERIM = 6
    PREDICTION = 7  # and the draft for one, so that recognition never waits for it
    AHEAD = 8  # a draft on an interim, and its voice
    INDEXING = 9
    HELD = 10  # it is not served at all


class NoConversation:
    """The owner of a job that belongs to no conversation."""


@dataclass
class Job:
    """One request to an engine. Its priority rises when its draft is kept."""

    priority: Priority = Priority.CONFIRMED
    # Writes an engine's inner workings to the log, as (kind, JSON details). Callable from any thread.
    trace: Callable[[str, dict[str, Any]], None] = lambda kind, details: None
    # Its conversation. What an engine learns from one owner's jobs never serves another's.
    owner: object = field(default_factory=NoConversation)
    # The tokens left to read of a long input. While there are any, other work goes first.
    unread: int = 0
    # Whether its reply has plenty of audio left to play. Then even other conversations' drafts go first.
    can_wait: Callable[[], bool] = lambda: False
    # An engine sets this if it can stop a pass midway and run it again later. Callable from any thread.
    stop_pass: Callable[[], None] = lambda: None
    crowded: bool = False  # whether other conversations were using the worker when it last ran


class Worker(Protocol):
    """Runs local models off the event loop."""

    def run(self, steps: Generator[T | None], job: Job) -> AsyncGenerator[T]:
        """Advance `steps` a model pass at a time, and pass on whatever it yields other than None.

        Between two passes, more urgent work can cut in and the request can be cancelled.
        """


async def outcome(worker: Worker, steps: Generator[None, None, T], job: Job) -> T:
    """Runs `steps` on the worker and gives its return value, which `Worker.run` would drop."""

    def announced() -> Generator[list[T] | None]:
        returned = yield from steps
        yield [returned]

    (returned,) = [returned async for (returned,) in worker.run(announced(), job)]
    return returned


@dataclass(frozen=True)
class Speech:
    """One stretch of the user's speech, at HEARING_RATE. See `Recogniser.context_seconds` for more."""

    samples: Samples
    language: str = "en"
    last_interim: str = ""  # the latest words for the start of these samples
    vocabulary: tuple[str, ...] = ()
    last_line: str = ""  # what the agent said last
    # The recogniser can keep state here between requests about this stretch. Their samples start the same.
    notes: dict[object, Any] = field(default_factory=dict, compare=False, repr=False)
    stretch_start: int = 0  # how many of the samples belong to earlier stretches


class Recogniser(Protocol):
    async def transcribe(self, speech: Speech, job: Job) -> str:
        """The words spoken, or "" for sound without words."""

    if not TYPE_CHECKING:  # these are optional, so a type checker must not ask for them
        gives_interims = False  # whether to ask it for transcripts while the user still speaks
        # Up to this much of the turn's earlier speech is put before a stretch, and transcribed again with it.
        # The stretch then starts with a shallow copy of the notes about that speech.
        context_seconds = 0

        def prepare(self) -> None:
            """Speech has started, so a request is coming."""


class OfferedTool(Protocol):
    """What a model is told of a tool."""

    name: str
    description: str

    @property
    def schema(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Chat:
    messages: tuple[Message, ...]  # the system prompt first
    max_tokens: int = 96
    tools: tuple[OfferedTool, ...] = ()
    language: str = "en"
    lookahead: bool = True  # for a local model. It changes the speed, and never the reply
    rag: str = "speculative"  # or "standard", for a persona that answers from documents
    earlier_reply: str = ""  # to an earlier wording. Like `lookahead`, it changes only the speed


@dataclass(frozen=True)
class ScoredText:
    """A piece of a reply."""

    text: str
    log_probability: float  # that the model gave to its tokens


class LanguageModel(Protocol):
    def generate(self, chat: Chat, job: Job) -> AsyncGenerator[str | ToolCall]:
        """The reply, a token's text at a time. Closing the generator stops the model."""

    if not TYPE_CHECKING:  # these are optional, so a type checker must not ask for them
        calls_tools = True  # if not, the persona's dialogue reads calls from the user's words
        repairs = False  # it uses `Chat.earlier_reply`, and costs nothing. So it is asked about interims too
        # Like `generate`, but it yields ScoredText. With it, a persona can say when the model is not sure.
        generate_scored = None

        async def prepare(self, chat: Chat, job: Job) -> None:
            """Get ready for a request that starts like `chat`. It never changes what is generated."""

        async def end_probability(self, chat: Chat, job: Job) -> float | None:
            """How likely it is that the user's last message ends as it stands. None if it cannot tell."""

        async def likely_ending(self, chat: Chat, least: float, job: Job) -> tuple[str, float] | None:
            """The likeliest rest of the user's last message, and its probability. None if below `least`."""


async def prepare(llm: LanguageModel, chat: Chat, job: Job) -> None:
    if hasattr(llm, "prepare"):
        await llm.prepare(chat, job)


async def end_probability(llm: LanguageModel, chat: Chat, job: Job) -> float | None:
    return await llm.end_probability(chat, job) if hasattr(llm, "end_probability") else None


@dataclass(frozen=True)
class TurnSoFar:
    """What is known of a turn when the user pauses. More can be added without breaking a detector."""

    chat: Chat  # its last message has the turn's words
    samples: Samples | None = None  # its stretches, joined, at HEARING_RATE. None if it was typed
    last_line: str = ""  # what the agent said before it
    closing: float | None = None  # what the recogniser noted under CLOSING


class EndDetector(Protocol):
    async def estimate_end(self, turn: TurnSoFar, job: Job) -> float | None:
        """The probability that the user has finished the turn, or None if it cannot tell."""

    if not TYPE_CHECKING:  # this is optional, so a type checker must not ask for it
        most_log_odds = float("inf")  # of its answers. `adaptive` does not ask if so little changes nothing


@dataclass(frozen=True)
class Sound:
    """A piece of synthesised speech, at SPEAKING_RATE."""

    samples: Samples
    # (characters of the text spoken, milliseconds from the start of the whole text's audio), for each
    # word. The runner estimates them for a voice that gives none.
    word_ends: tuple[tuple[int, float], ...] = ()


class Voice(Protocol):
    def speak(self, text: str, language: str, job: Job) -> AsyncGenerator[Sound]:
        """The audio of one chunk of a reply, with no leading silence."""

    if not TYPE_CHECKING:  # this is optional, so a type checker must not ask for it
        is_free = False  # if so, it is also asked for the first chunk of a draft on an interim


@dataclass(frozen=True)
class Engines:
    recogniser: Recogniser
    llm: LanguageModel
    voice: Voice
    names: dict[str, str] = field(default_factory=dict)  # of their models, by kind: stt, llm, tts
    end_detector: EndDetector | None = None  # with None, the LLM's `end_probability` is used if it has one
    # Without an `end_detector`, `adaptive` gets one from this when it is first used.
    load_detector: Callable[[], Awaitable[EndDetector]] | None = None
