"""A caption is tied to an event, not to a time, so it follows the run when a slider moves."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from typing import Annotated, Any

from pydantic import BaseModel

from agent.conversation.log import Entry
from agent.conversation.report import work_ahead_in
from agent.errors import AgentError
from agent.lessons import techniques
from agent.lessons.figures import calls_run_early
from agent.lessons.formulas import Values
from agent.lessons.texts import ConditionField, Line, TemplateField
from agent.text.fields import Items, Model, OptionalText, one_of
from agent.text.validation import validated
from agent.text.words import has_words

MOMENTS = (
    *("start", "speech_started", "speech_ended", "transcript", "note_added", "tools_changed"),
    *("settings_changed", "draft_started", "draft_ready", "draft_discarded", "draft_kept", "turn_confirmed"),
    *("turn_continued", "llm_requested", "first_token", "tts_requested", "tts_ready", "tool_proposed"),
    *("tool_started", "tool_finished", "tool_discarded", "first_sound", "reply_finished", "error"),
    *("wait_started", "draft_skipped", "playback", "tool_shared"),
    *("tool_kept", "tool_expected", "follow_up_discarded", "draft_promoted", "tts_reused"),
    "trace",  # an engine's inner workings, see techniques.py
    # see bugs.py
    *("wrong_draft_played", "wrong_follow_up_played", "talked_over", "stale_draft_kept", "wrong_tool_ran"),
)
EVENT_FIELDS = (
    *("number", "t_ms", "since_speech_ms", "text", "words", "reason", "hidden", "final", "outcome"),
    *("heard", "message", "draft", "tool", "changed", "guess", "last", "aside", "action", "failed"),
    *(
        "wait_ms",
        "cue",
        "chance",
        "predicted",
        "speaking",
        "kind",
        "ran_early",
        "ahead",
        *techniques.EVENT_FIELDS,
    ),
)
# These come many times for a request or a reply, and only the first is a moment.
_FIRSTS = {"llm_token": ("first_token", "request"), "chunk_started": ("first_sound", "reply")}


class Caption(Model):
    case: OptionalText = None
    on: Annotated[str, one_of(MOMENTS)]
    if_: ConditionField = None
    say: TemplateField


class _Captions(BaseModel):
    captions: Items[Caption] = ()


def read_captions(owner: Any, known: Collection[str], cases: Sequence[str]) -> tuple[Caption, ...]:
    known = {*known, *(f"event.{name}" for name in EVENT_FIELDS)}
    captions = validated(_Captions, owner, "lesson", known).captions
    for index, caption in enumerate(captions):
        if caption.case not in (None, *cases):
            name = f"lesson.captions[{index}].case"
            raise AgentError(
                "%(name)s must be one of %(choices)s, not %(given)s.",
                name=name,
                choices=", ".join(cases),
                given=repr(caption.case)[:40],
            )
    return captions


def lines_by_time(
    captions: Sequence[Caption], moments: Sequence[Entry], values: Values
) -> dict[int, list[Line]]:
    lines: dict[int, list[Line]] = {}
    for moment in moments:
        here = {**values, **{f"event.{name}": moment.get(name) for name in EVENT_FIELDS}}
        for caption in captions:
            if caption.on == moment["type"] and (not caption.if_ or caption.if_.value(here)):
                lines.setdefault(moment["t_ms"], []).append(caption.say.filled(here))
    return lines


def moments_in(entries: Sequence[Entry], spoken: Sequence[str] = ()) -> Iterator[Entry]:
    """The events that a caption can be tied to, each with what the log says about it elsewhere.

    `spoken` is what the user said in each stretch. The log has only what the recogniser heard.
    """
    heard = {entry["stretch"]: entry for entry in entries if entry["type"] == "transcript"}
    said = {stretch: entry["text"] for stretch, entry in heard.items()}
    said |= {stretch: text for stretch, text in enumerate(spoken, 1) if text}
    no_words = {stretch for stretch, entry in heard.items() if entry["aside"] or not has_words(entry["text"])}
    calls = {entry["call"]: call_text(entry) for entry in entries if entry["type"] == "tool_proposed"}
    owners = {entry["request"]: entry["reply"] for entry in entries if entry["type"].endswith("_requested")}
    owners |= {entry["call"]: entry["reply"] for entry in entries if entry["type"] == "tool_proposed"}
    drafts = {entry["reply"]: entry for entry in entries if entry["type"] == "draft_started"}
    early, draft_numbers = calls_run_early(entries), _draft_numbers(drafts, work_ahead_in(entries))
    promoted: set[int] = set()
    moments = list(_named(entries))
    totals = Counter((name, entry.get("kind")) for name, entry in moments)
    numbers: Counter[tuple[str, str | None]] = Counter()
    confirmed: set[int] = set()
    speech_end_ms, speaking = 0, False
    for name, entry in moments:
        stretch = entry.get("stretch")
        if name in ("speech_started", "speech_ended") and stretch not in no_words:
            speaking = name == "speech_started"
            speech_end_ms = speech_end_ms if speaking else entry["t_ms"]
        if name == "turn_confirmed":
            confirmed.add(entry["reply"])
        if name == "draft_promoted":
            promoted.add(entry["reply"])
        series = name, entry.get("kind")  # each kind of trace is counted apart
        numbers[series] += 1
        reply = entry.get("reply", owners.get(entry.get("request", entry.get("call"))))
        prediction = drafts.get(reply, {}).get("prediction")
        confidence = (prediction or entry).get("confidence")
        details = entry.get("details", {})
        yield {
            "text": said.get(stretch),
            "aside": heard.get(stretch, {}).get("aside") or "",
            **{field: value for field, value in entry.items() if value is not None},
            "since_speech_ms": entry["t_ms"] - speech_end_ms,
            "speaking": speaking,
            "hidden": reply is not None and reply not in confirmed,
            "draft": draft_numbers.get(reply or 0),
            "ahead": "ahead" in drafts.get(reply, {}) and reply not in promoted,
            "predicted": bool(prediction),
            "chance": None if confidence is None else round(100 * confidence),
            "wait_ms": entry["until_ms"] - entry["from_ms"] if name == "wait_started" else None,
            "tool": calls.get(entry.get("call")),
            "ran_early": entry.get("call") in early,
            **{field: details[field] for field in techniques.EVENT_FIELDS if field in details},
            **({"text": details["text"].strip()} if entry.get("kind") == "repair" else {}),
            "type": name,
            "number": numbers[series],
            "last": numbers[series] == totals[series],
        }


def _draft_numbers(drafts: dict[int, Entry], ahead: set[int]) -> dict[int, int]:
    """As on the timeline, where work ahead has the number of the draft that repairs it."""
    numbers = accumulate(entry.get("repairs") not in ahead for entry in drafts.values())
    return dict(zip(drafts, map(int, numbers), strict=True))


def _named(entries: Sequence[Entry]) -> Iterator[tuple[str, Entry]]:
    seen: set[tuple[str, int]] = set()
    for entry in entries:
        name = "start" if entry["type"] == "ready" else entry["type"]
        if name in _FIRSTS:
            name, owner = _FIRSTS[name]
            if (name, entry[owner]) in seen:
                continue
            seen.add((name, entry[owner]))
        if name in MOMENTS:
            yield name, entry


def call_text(entry: Entry) -> str:
    values = (json.dumps(value, ensure_ascii=False) for value in entry["arguments"].values())
    return f"{entry['name']}({', '.join(values)})"
