"""Finds in a log the bugs that the safeguards prevent. It is not told whether one was switched off."""

from collections.abc import Iterator, Sequence

from agent.conversation.log import Entry
from agent.lessons.captions import call_text
from agent.text.words import same_words

_CHANGES = {"note_added": "history", "tools_changed": "tools", "settings_changed": "settings"}


def bugs_in(entries: Sequence[Entry]) -> list[Entry]:
    """Each bug has the form of an event, with the time at which it becomes visible."""
    found: list[Entry] = []
    for start in entries:
        if start["type"] == "draft_started":
            found += _bugs_of_draft(start, entries[start["seq"] :])
    return sorted(found, key=lambda bug: bug["t_ms"])


def _bugs_of_draft(start: Entry, later: Sequence[Entry]) -> Iterator[Entry]:
    own = [entry for entry in later if entry.get("reply") == start["reply"]]
    first = {entry["type"]: entry for entry in reversed(own)}
    if discard := first.get("draft_discarded"):
        if sound := first.get("chunk_started"):
            chunk = first["tts_requested"]
            yield {"type": "wrong_draft_played", "t_ms": sound["t_ms"], "text": chunk["text"]}
        calls = {entry["call"] for entry in own if entry["type"] == "tool_proposed"}
        for entry in later:
            if entry["type"] == "tool_started" and entry["call"] in calls:
                yield {"type": "wrong_tool_ran", "t_ms": discard["t_ms"], "tool": call_text(entry)}
    elif confirmed := first.get("turn_confirmed"):
        meanwhile = later[: confirmed["seq"] - start["seq"]]
        changed = [_CHANGES[entry["type"]] for entry in meanwhile if entry["type"] in _CHANGES]
        if not same_words(start["text"], confirmed["text"]):
            changed.insert(0, "words")
        if changed:
            yield {
                "type": "stale_draft_kept",
                "t_ms": confirmed["t_ms"],
                "changed": changed[0],
                "guess": start["text"],
                "words": confirmed["text"],
                "text": first["reply_finished"]["text"],
            }
