"""Refuses a log that the page could not replay. The rules are what static/js/log/fold.js relies on."""

from collections import Counter, defaultdict
from typing import Any

from agent.conversation.log import ENTRY_TYPES, FORMAT_VERSION, LONGEST_TEXT, Entry
from agent.errors import AgentError
from agent.recordings.field_check import check_entry, check_version, checked_fields

MOST_EVENTS = 300_000
MOST_TURNS = 2500
MOST_MARKS = 10_000  # of each type below, since all of them could be in view at once
MARKS = frozenset(
    {
        "speech_started",
        "wait_started",
        "draft_started",
        "turn_confirmed",
        "llm_requested",
        "tts_requested",
        "tool_proposed",
        "playback",
        "chunk_started",
    }
)
INTRODUCES = {
    "speech_started": "stretch",
    "draft_started": "reply",
    "llm_requested": "request",
    "tts_requested": "request",
    "tool_proposed": "call",
}


def checked_log(entries: Any) -> list[Entry]:
    if not isinstance(entries, list) or not entries:
        raise AgentError("events must be a list of events, starting with ready.")
    if len(entries) > MOST_EVENTS:
        raise AgentError(
            "events has %(count)s events; the most is %(most)s.",
            count=f"{len(entries):,}",
            most=f"{MOST_EVENTS:,}",
        )
    check_version(entries[0], "format", FORMAT_VERSION, "events[0]")
    sequence = _SequenceCheck()
    for index, entry in enumerate(entries):
        path = f"events[{index}]"
        check_entry(entry, path)
        try:
            sequence.add(entry)
        except AgentError as error:
            raise AgentError("%(path)s.%(cause)s", path=path, cause=error) from None
    return entries


class _SequenceCheck:
    """Checks each entry against those before it. Its errors start with the name of a field."""

    def __init__(self) -> None:
        self._last: Entry | None = None
        self._counts: Counter[str] = Counter()
        self._ids: defaultdict[str, set[int]] = defaultdict(set)
        self._turn_of_reply: dict[int, int] = {}
        self._open_turn = 1
        self._last_heard_turn = 0
        self._stretches: dict[int, tuple[int, int]] = {}  # the turn and the length of each one's words
        self._open_stretches: list[int] = []  # those that began since the last confirmation
        self._turn_lengths: Counter[int] = Counter()

    def add(self, entry: Entry) -> None:
        self._check_order(entry)
        if entry["type"] in ENTRY_TYPES:
            self._check_ids(entry)
            self._follow_turns(entry)

    def _check_order(self, entry: Entry) -> None:
        kind, last, self._last = entry["type"], self._last, entry
        if (kind == "ready") != (last is None):
            raise AgentError("type must be ready in the first event, and in no other.")
        if last and entry["seq"] <= last["seq"]:
            raise AgentError(
                "seq must be more than the %(last)s before it, not %(given)s.",
                last=last["seq"],
                given=entry["seq"],
            )
        if last and entry["t_ms"] < last["t_ms"]:
            raise AgentError("t_ms must not be less than the %(last)s before it.", last=last["t_ms"])
        self._counts[kind] += 1
        if kind in MARKS and self._counts[kind] > MOST_MARKS:
            raise AgentError(
                "type is one %(kind)s too many; the most is %(most)s.", kind=kind, most=f"{MOST_MARKS:,}"
            )

    def _check_ids(self, entry: Entry) -> None:
        kind = entry["type"]
        if kind == "turn_confirmed":  # it introduces the reply, unless that was a draft
            self._ids["reply"].add(entry["reply"])
        for name in ("stretch", "reply", "request", "call"):
            if name not in checked_fields(ENTRY_TYPES[kind]):
                continue
            is_llm_request = name == "request" and kind.startswith("llm_")
            known = self._ids["llm request" if is_llm_request else name]
            if INTRODUCES.get(kind) == name:
                if entry[name] in known:
                    raise AgentError(
                        "%(name)s is %(given)s, which an earlier event already introduced.",
                        name=name,
                        given=entry[name],
                    )
                known.add(entry[name])
            elif entry[name] not in known:
                raise AgentError(
                    "%(name)s is %(given)s, which no earlier event introduced.", name=name, given=entry[name]
                )

    def _follow_turns(self, entry: Entry) -> None:
        match entry["type"]:
            case "speech_started":
                self._stretches[entry["stretch"]] = (self._open_turn, 0)
                self._open_stretches.append(entry["stretch"])
            case "transcript":
                turn, length = self._stretches[entry["stretch"]]
                self._stretches[entry["stretch"]] = (turn, len(entry["text"]))
                self._lengthen(turn, len(entry["text"]) - length, "text")
            case "draft_started":
                self._join_open_turn(entry)
            case "turn_confirmed":
                self._join_open_turn(entry)
                if entry["turn"] > MOST_TURNS:
                    raise AgentError("turn is one too many; the most is %(most)s.", most=f"{MOST_TURNS:,}")
                self._open_turn += 1
                self._open_stretches.clear()
            case "reply_finished" if entry["outcome"] == "dropped":  # so its sound was no answer
                self._last_heard_turn = min(self._last_heard_turn, self._open_turn - 2)
            case "turn_continued":
                self._reopen(entry["turn"])
            case "chunk_started":
                if (turn := self._turn_of_reply[entry["reply"]]) >= self._open_turn:
                    raise AgentError("reply is %(reply)s, whose turn is not confirmed.", reply=entry["reply"])
                self._last_heard_turn = max(self._last_heard_turn, turn)
            case "ledger" if not 1 <= entry["turn"]["turn"] <= self._open_turn:
                raise AgentError("turn.turn is %(turn)s, which has not begun.", turn=entry["turn"]["turn"])

    def _join_open_turn(self, entry: Entry) -> None:
        if entry["turn"] != self._open_turn:
            raise AgentError(
                "turn must be the open turn, %(open_turn)s, not %(turn)s.",
                open_turn=self._open_turn,
                turn=entry["turn"],
            )
        if self._turn_of_reply.setdefault(entry["reply"], entry["turn"]) != entry["turn"]:
            raise AgentError("reply is %(reply)s, which belongs to another turn.", reply=entry["reply"])

    def _reopen(self, turn: int) -> None:
        if turn != self._open_turn - 1 or turn <= self._last_heard_turn:
            raise AgentError(
                "turn is %(turn)s, which is not the last confirmed turn, or has been answered.", turn=turn
            )
        while self._open_stretches:
            stretch = self._open_stretches.pop()
            self._stretches[stretch] = (turn, self._stretches[stretch][1])
        self._lengthen(turn, self._turn_lengths.pop(self._open_turn, 0), "turn")
        self._open_turn = turn

    def _lengthen(self, turn: int, characters: int, field: str) -> None:
        """The page compares a draft's words with its turn's, in time that grows with the square of this."""
        self._turn_lengths[turn] += characters
        if self._turn_lengths[turn] > LONGEST_TEXT:
            raise AgentError(
                "%(field)s makes turn %(turn)s longer than %(most)s characters.",
                field=field,
                turn=turn,
                most=f"{LONGEST_TEXT:,}",
            )
