"""Finds in a log the bugs that the safeguards prevent. `bugs_in` is not told whether one was switched off."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from agent.conversation.log import Entry
from agent.lessons.captions import call_text, moments_in
from agent.text.words import same_text, same_words

_CHANGES = {"note_added": "history", "tools_changed": "tools", "settings_changed": "settings"}


def bugs_in(entries: Sequence[Entry], reads: Collection[str] = ()) -> list[Entry]:
    """Each bug has the form of an event, with the time at which it becomes visible.

    `reads` names the tools that really change nothing. The log shows only how they were marked.
    """
    found: list[Entry] = []
    for start in entries:
        if start["type"] == "draft_started":
            found += _bugs_of_draft(start, entries[start["seq"] :], reads)
    return sorted(found, key=lambda bug: bug["t_ms"])


def _bugs_of_draft(start: Entry, later: Sequence[Entry], reads: Collection[str]) -> Iterator[Entry]:
    own = [entry for entry in later if entry.get("reply") == start["reply"]]
    first = {entry["type"]: entry for entry in reversed(own)}
    if discard := first.get("draft_discarded"):
        if sound := first.get("chunk_started"):
            chunk = first["tts_requested"]
            yield {"type": "wrong_draft_played", "t_ms": sound["t_ms"], "text": chunk["text"]}
        for run in _runs_of_draft(own, later):
            if run["name"] not in reads:
                yield {"type": "wrong_tool_ran", "t_ms": discard["t_ms"], "tool": call_text(run)}
    elif confirmed := first.get("turn_confirmed"):
        if (sound := first.get("chunk_started")) and sound["t_ms"] < confirmed["end_ms"]:
            yield {"type": "talked_over", "t_ms": sound["t_ms"], "text": first["tts_requested"]["text"]}
        elif sound and sound["request"] in first.get("follow_up_discarded", {}).get("requests", ()):
            chunk = first["tts_requested"]
            yield {"type": "wrong_follow_up_played", "t_ms": sound["t_ms"], "text": chunk["text"]}
        meanwhile = later[: confirmed["seq"] - start["seq"]]
        changed = [_CHANGES[entry["type"]] for entry in meanwhile if entry["type"] in _CHANGES]
        calls = _runs_of_draft(own, later)
        if not (same_text if calls else same_words)(start["text"], confirmed["text"]):
            changed.insert(0, "words")
        if changed:
            yield {
                "type": "stale_draft_kept",
                "t_ms": confirmed["t_ms"],
                "changed": changed[0],
                "guess": start["text"],
                "words": confirmed["text"],
                "text": first["reply_finished"]["text"],
                "heard": first["reply_finished"]["heard"],
                "tool": ", ".join(map(call_text, calls)),
            }


def _runs_of_draft(own: Sequence[Entry], later: Sequence[Entry]) -> list[Entry]:
    """The calls that ran from the draft's own request. A reply's later requests know the real history."""
    requests = 0
    calls = set()
    for entry in own:
        requests += entry["type"] == "llm_requested"
        if entry["type"] == "tool_proposed" and requests == 1:
            calls.add(entry["call"])
    return [entry for entry in later if entry["type"] == "tool_started" and entry["call"] in calls]


def why_no_bug(broken: str, logs: Sequence[Sequence[Entry]]) -> str:
    """Why these runs of a broken machine show none of its bugs."""
    drafts: defaultdict[tuple[int, int], set[str]] = defaultdict(set)  # the moments of each draft
    for run, entries in enumerate(logs):
        for moment in moments_in(entries):
            if moment["draft"]:
                drafts[run, moment["draft"]].add(moment["type"])
    discarded = [draft for draft in drafts.values() if "draft_discarded" in draft]
    if not drafts:
        return "no_draft"
    if broken == "skip-check":
        return "nothing_changed" if len(discarded) < len(drafts) else "none_kept"
    if broken == "tools-early" and not any("tool_proposed" in draft for draft in drafts.values()):
        return "no_call"
    if not discarded:
        return "all_kept"
    if broken == "tools-early":
        return (
            "only_reads" if all("tool_started" in draft for draft in discarded) else "discarded_without_call"
        )
    return "only_calls" if all("tool_proposed" in draft for draft in discarded) else "discarded_without_audio"
