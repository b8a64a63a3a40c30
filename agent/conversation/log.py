"""The one definition of the event log. The timeline, the ledger and the reports are all folded from the log.

Each class below is a type of entry: `DraftKept` is written as `draft_kept`. docs/protocol.md says what they
mean. The checks of imported recordings are derived from them, and so are the page's types: after a change
here, run `python -m scripts.log_types`.
"""

import re
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, TypeVar, dataclass_transform

from agent.conversation.settings import Settings

FORMAT_VERSION = 1
LATEST_MS = 12 * 3_600_000
LONGEST_TEXT = 10_000
MOST_GUESSES = 64
MOST_PASSAGES = 20
MOST_CALLS = 5000

# An entry as it is sent and stored: the fields of `Header`, then those of its type.
Entry = dict[str, Any]


@dataclass(frozen=True)
class Range:
    """Bounds a number, or the length of a text or list. Only an imported log is held to it."""

    lowest: int
    highest: int


T = TypeVar("T")
# An imported log may hold anything here, or nothing. A new field must be unchecked, since old logs lack it.
Unchecked = Annotated[T, "unchecked"]
Term = Annotated[str, "term"]  # a word such as `words_changed`. An imported Literal may also be any term
Text = Annotated[str, Range(0, LONGEST_TEXT)]
ToolResult = Annotated[str, Range(0, 50_000_000)]  # a tool may return as much as a recording file holds
Whole = Annotated[int, Range(0, 2**53 - 1)]
Ms = Annotated[float, Range(-LATEST_MS, LATEST_MS)]  # a time that is dated back can be before the log's start
Cost = Annotated[float, Range(0, 10**12)]
Score = Annotated[float, Range(-(10**6), 10**6)]
RagList = Annotated[list[T], Range(0, MOST_PASSAGES)]
RequestOutcome = Literal["finished", "cancelled", "failed"]
ReplyOutcome = Literal["played", "interrupted", "dropped", "failed", "closed"]
SkipReason = Literal["off", "late_transcript", "budget", "rate_limit"]
WaitReason = Literal[
    "words_complete", "words_unfinished", "answers_question", "awaits_answer", "voice_falls", "voice_holds",
    "detector_ends", "detector_holds",
]  # fmt: skip


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Part:
    """A JSON object in the log. Every subclass is a frozen dataclass."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)


class Header(Part):
    type: Text
    seq: Whole
    t_ms: Annotated[float, Range(0, LATEST_MS)]


class Body(Part):
    """What an entry holds besides its header."""

    entry_type: ClassVar[str]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.entry_type = re.sub(r"\B(?=[A-Z])", "_", cls.__name__).lower()

    def as_dict(self) -> dict[str, Any]:
        """A field that has a default is left out while it is None."""
        return {
            name: dict(vars(value)) if isinstance(value, (Part, Settings)) else value
            for name, value in vars(self).items()
            if value is not None or not hasattr(type(self), name)
        }


class Source(Part):
    """Where an observed log comes from. An entry that was not told outright has `inferred: true`."""

    name: str  # such as `livekit`
    version: str | None = None
    words: bool | None = None  # False if they were left out
    options: dict[str, Any] | None = None  # the framework's settings, under its own names


class Ready(Body):
    format: Whole
    settings: Settings
    language: Term
    persona: Unchecked[str | None] = None
    engines: Unchecked[dict[str, str] | None] = None
    simulated: Unchecked[bool | None] = None
    title: Unchecked[str | None] = None
    source: Unchecked[Source | None] = None  # then `settings` has only those that are known


class SettingsChanged(Body):
    settings: Settings


class NoteAdded(Body):
    text: Unchecked[str]


class ToolsChanged(Body):
    tools: Unchecked[list[str]]


class DocumentsChanged(Body):
    pass


class RecordsChanged(Body):
    pass


class Levels(Body):
    source: Term
    at_ms: Ms
    step_ms: Annotated[float, Range(1, 100)]
    levels: list[Annotated[float, Range(0, 100)]]


class SpeechStarted(Body):
    stretch: Whole
    at_ms: Ms
    typed: Unchecked[bool | None] = None


class SpeechEnded(Body):
    stretch: Whole
    at_ms: Ms


class Transcript(Body):
    stretch: Whole
    text: Text
    final: bool
    aside: Term | None


class WaitStarted(Body):
    turn: Unchecked[int]
    from_ms: Ms
    until_ms: Ms
    cue: Text | None
    confidence: Unchecked[float | None] = None
    reasons: Unchecked[list[WaitReason] | None] = None


class Prediction(Part):
    heard: str
    confidence: float
    source: str


class DraftStarted(Body):
    reply: Whole
    turn: Whole
    text: Text
    prediction: Unchecked[Prediction | None] = None
    ahead: Unchecked[bool | None] = None
    repairs: Unchecked[int | None] = None  # a draft


class DraftPromoted(Body):
    reply: Whole


class DraftSkipped(Body):
    reason: SkipReason


class DraftReady(Body):
    reply: Unchecked[int]


class DraftKept(Body):
    reply: Whole


class DraftDiscarded(Body):
    reply: Whole
    reason: Term
    words: Text


class TurnConfirmed(Body):
    turn: Whole
    reply: Whole
    text: Text
    end_ms: Ms


class TurnContinued(Body):
    turn: Whole


class LlmRequested(Body):
    request: Whole
    reply: Whole
    hidden: bool
    repairs: Unchecked[int | None] = None  # a request


class LlmToken(Body):
    request: Whole
    text: Text


class LlmEnded(Body):
    request: Whole
    outcome: RequestOutcome


class TtsRequested(Body):
    request: Whole
    reply: Whole
    text: Text
    hidden: bool
    characters: Unchecked[int | None] = None  # the length of a text that is left out


class TtsReused(Body):
    request: Whole
    reply: Whole


class TtsReady(Body):
    request: Unchecked[int]


class TtsEnded(Body):
    request: Whole
    outcome: RequestOutcome


class ToolProposed(Body):
    call: Whole
    reply: Whole
    held: Unchecked[bool]
    name: Text
    arguments: dict[str, Any]
    mark: Unchecked[str | None] = None


class ToolStarted(Body):
    call: Whole
    name: Unchecked[str]
    arguments: Unchecked[dict[str, Any]]
    hidden: Unchecked[bool | None] = None


class ToolKept(Body):
    call: Whole


class ToolExpected(Body):
    call: Whole
    text: ToolResult


class ToolShared(Body):
    call: Whole
    run: Unchecked[int]


class ToolFinished(Body):
    call: Whole
    text: ToolResult
    failed: bool
    row: Unchecked[int | None] = None


class ToolDiscarded(Body):
    call: Whole


class FollowUpDiscarded(Body):
    reply: Whole
    requests: Annotated[list[Whole], Range(0, MOST_CALLS)]
    characters: Whole


class Playback(Body):
    reply: Whole
    action: Literal["start", "duck", "pause", "resume", "flush"]


class ChunkStarted(Body):
    reply: Whole
    request: Whole
    at_ms: Ms


class WordPlayed(Body):
    reply: Whole
    characters: Whole


class ChunkFinished(Body):
    reply: Whole
    request: Unchecked[int]


class ReplyFinished(Body):
    reply: Whole
    text: Text
    heard: Text
    outcome: ReplyOutcome


class Figures(Part):
    gap_ms: Ms | None
    saved_ms: Ms
    drafts: Whole
    used_requests: Whole
    used_tokens: Whole
    used_tts_characters: Whole
    used_prompt_tokens: Whole
    used_cost: Cost | None
    used_cost_estimated: bool
    wasted_requests: Whole
    wasted_tokens: Whole
    wasted_tts_characters: Whole
    wasted_prompt_tokens: Whole
    wasted_cost: Cost | None
    wasted_cost_estimated: bool
    wasted_calls: Unchecked[int] = 0
    predictions: Unchecked[int] = 0
    prediction_hits: Unchecked[int] = 0
    prediction_saved_ms: Unchecked[int] = 0
    prediction_wasted_tokens: Unchecked[int] = 0
    missed_ms: Unchecked[int] = 0
    reused_tokens: Unchecked[int] = 0
    reused_tts_characters: Unchecked[int] = 0


class _TurnNumber(Part):
    turn: Whole


class TurnFigures(Figures, _TurnNumber):
    """The number has a base class of its own so that it is written first."""

    gap_parts: Unchecked[list[dict[str, Any]] | None] = None


class Ledger(Body):
    turn: TurnFigures
    total: Figures


class Trace(Body):
    request: Unchecked[int | None]
    stretch: Unchecked[int | None] = None
    kind: Unchecked[str]
    details: Unchecked[dict[str, Any]]


class Notice(Body):
    kind: Unchecked[Literal["late_transcript", "drafting_rests"]]
    ms: Unchecked[int]


class Error(Body):
    message: Unchecked[str]


# What the page reads from the `details` of a trace. An engine may write more.


class GuessedToken(Part):
    text: Text
    parent: Whole | None
    chance: Annotated[float, Range(0, 1)]
    accepted: bool


class Pass(Part):
    generated: Text
    guesses: Annotated[list[GuessedToken], Range(0, MOST_GUESSES)]


class Hypothesis(Part):
    text: Text
    acoustic: Score
    fused: Score
    rank: Whole
    was: Whole


class ScoringCall(Part):
    at_ms: Ms
    hypotheses: Annotated[list[Hypothesis], Range(0, MOST_GUESSES)]


class Beam(Part):
    greedy: Text
    text: Text
    first: Whole
    lm_calls: Whole
    lm_scored: Whole
    calls: Annotated[list[ScoringCall], Range(0, MOST_CALLS)]


class Passage(Part):
    source: Text
    title: Text
    text: Text


class AnswerDraft(Part):
    rationale: Text
    answer: Text
    scores: dict[str, Score]
    passage: Unchecked[int | None] = None  # the index of the passage that the draft is based on
    span: Unchecked[list[int] | None] = None  # the short answer's start and end in its text, in code points
    quote: Unchecked[list[int] | None] = None  # the same for the quoted sentence


class Findings(Part):
    passages: RagList[Passage]
    drafts: RagList[AnswerDraft]
    method: Literal["speculative", "standard"]
    clusters: RagList[RagList[Whole]]  # these and `cited` are indexes of passages
    subsets: RagList[RagList[Whole]]
    winner: Whole | None  # the index of a draft
    cited: Whole | None
    nearest: Unchecked[int | None] = None  # the index of the nearest passage, if the librarian declines
    asked: Unchecked[str | None] = None  # the question, with a follow-up's subject filled in


ENTRY_TYPES: dict[str, type] = {body.entry_type: body for body in Body.__subclasses__()}
TRACE_DETAILS = {"pass": Pass, "beam": Beam, "rag": Findings}
