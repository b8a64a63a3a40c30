"""The figures that a lesson can quote. Each is a setting of the run, or is read from its log."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from agent.conversation.log import Entry
from agent.conversation.report import work_ahead_in
from agent.lessons import techniques

Figures = dict[str, Any]

SETTINGS = (
    *("mode", "wait_ms", "max_drafts", "input_price", "output_price", "prompt_tokens", "callers", "slots"),
    *("final_ms", "first_token_ms", "rest_ms", "tts_ms", "tool_ms", "pause_ms", "pauses"),
    *("pass_ms", "guess_ms", "small_word_ms", "large_word_ms"),
    *("max_wait_ms", "break_in_ms", "min_confidence", *techniques.RANGES),
)
_TOTALS = (
    *("saved_ms", "drafts", "used_requests", "used_tokens", "used_cost"),
    *("wasted_requests", "wasted_tokens", "wasted_tts_characters", "wasted_cost"),
    *("wasted_calls", "predictions", "prediction_hits", "reused_tokens", "reused_tts_characters"),
)
_COUNTED = {
    "requests": "llm_requested",
    "kept": "draft_kept",
    "discarded": "draft_discarded",
    "confirmations": "turn_confirmed",
    "tools_proposed": "tool_proposed",
    "tools_run": "tool_started",
}
_OF_LAST_TURN = ("gap_ms", "confirmed_ms", "asked_ms", "to_tts_ms", "words", "reply", "talked_over")
_OF_FIRST_PAUSE = ("first_wait_ms", "first_sound_ms", "cut_in_ms")
_OF_FIRST_REPLY = ("first_outcome", "first_reply", "remembered", "unheard")
NAMES = (
    *(*SETTINGS, *_TOTALS, *_COUNTED, *_OF_LAST_TURN, *_OF_FIRST_PAUSE, *_OF_FIRST_REPLY),
    *("turns", "answered", "speech", "tools_run_early", *techniques.NAMES),
)
COLUMNS = (  # the figures that a lesson's table can show
    *("asked_ms", "to_tts_ms", "saved_ms", "requests", "kept", "discarded", "wasted_requests"),
    *("wasted_tokens", "wasted_tts_characters", "wasted_cost", "tools_proposed", "tools_run"),
    *("confirmed_ms", "first_wait_ms", "cut_in_ms", "turns", "remembered", "unheard", "predictions"),
    *("tools_run_early", "wasted_calls", "reused_tokens", "reused_tts_characters"),
    *("words", "reply", *techniques.COLUMNS),
)
LONGEST_SPEECH = 200  # characters


def figures_in(entries: Sequence[Entry]) -> Figures:
    """A figure is None if its event is not in the log."""
    ahead = work_ahead_in(entries)
    counts = Counter(e["type"] for e in entries if e["type"] != "draft_discarded" or e["reply"] not in ahead)
    last = {entry["type"]: entry for entry in entries}
    first = {entry["type"]: entry for entry in reversed(entries)}
    total = last["ledger"]["total"] if "ledger" in last else {}
    figures = {
        **techniques.figures_in(entries),
        **{name: total.get(name) for name in _TOTALS},
        **{name: counts[kind] for name, kind in _COUNTED.items()},
        **dict.fromkeys(_OF_LAST_TURN + _OF_FIRST_PAUSE + _OF_FIRST_REPLY),
        **(_of_turn(entries, last["turn_confirmed"]) if "turn_confirmed" in last else {}),
        **(_of_first_pause(entries) if "wait_started" in last else {}),
        **(_of_first_reply(first["reply_finished"]) if "reply_finished" in last else {}),
        "turns": last["turn_confirmed"]["turn"] if "turn_confirmed" in last else 0,
        "speech": _speech(entries),
        "tools_run_early": len(calls_run_early(entries)),
    }
    return {**figures, "answered": figures["gap_ms"] is not None}


def calls_run_early(entries: Sequence[Entry]) -> set[int]:
    return {entry["call"] for entry in entries if entry["type"] == "tool_started" and entry.get("hidden")}


def _speech(entries: Sequence[Entry]) -> str:
    """All that the recogniser heard, with dots for the pauses."""
    heard = {entry["stretch"]: entry["text"] for entry in entries if entry["type"] == "transcript"}
    speech = " … ".join(filter(None, heard.values()))
    return speech if 0 < len(speech) <= LONGEST_SPEECH else f"{speech[:LONGEST_SPEECH]}…"


def _of_first_pause(entries: Sequence[Entry]) -> Figures:
    """Times count from the pause's start. A wait is logged again whenever its length changes."""
    waits = [entry for entry in entries if entry["type"] == "wait_started"]
    from_ms = waits[0]["from_ms"]
    sounds = (entry["t_ms"] - from_ms for entry in entries if entry["type"] == "chunk_started")
    starts = (entry["t_ms"] - from_ms for entry in entries if entry["type"] == "speech_started")
    sound_ms, resumed_ms = next(sounds, None), next((ms for ms in starts if ms > 0), 0)
    return {
        "first_wait_ms": [wait["until_ms"] for wait in waits if wait["from_ms"] == from_ms][-1] - from_ms,
        "first_sound_ms": sound_ms,
        "cut_in_ms": 0 if sound_ms is None else max(0, resumed_ms - sound_ms),
    }


def _of_first_reply(finished: Entry) -> Figures:
    text, heard = finished["text"], finished["heard"]
    return {
        "first_outcome": finished["outcome"],
        "first_reply": text,
        "remembered": "" if finished["outcome"] == "dropped" else heard,
        "unheard": text.removeprefix(heard).strip(),
    }


def _of_turn(entries: Sequence[Entry], confirmed: Entry) -> Figures:
    """Times count from the end of speech."""
    first = {entry["type"]: entry for entry in reversed(entries) if entry.get("reply") == confirmed["reply"]}
    if "tts_reused" in first:  # its first chunk went to the voice for an earlier draft
        first["tts_requested"] = next(
            e for e in entries if e.get("request") == first["tts_reused"]["request"]
        )
    ledgers = [entry["turn"] for entry in entries if entry["type"] == "ledger"]

    def since_speech(kind: str) -> int | None:
        return first[kind]["t_ms"] - confirmed["end_ms"] if kind in first else None

    return {
        "gap_ms": [figures for figures in ledgers if figures["turn"] == confirmed["turn"]][-1]["gap_ms"],
        "confirmed_ms": since_speech("turn_confirmed"),
        "asked_ms": since_speech("llm_requested"),
        "to_tts_ms": since_speech("tts_requested"),
        "written_ms": _written_ms(entries, first.get("chunk_started")) - confirmed["end_ms"],
        "words": confirmed["text"],
        "reply": first["reply_finished"]["text"],
        "talked_over": (since_speech("chunk_started") or 0) < 0,
    }


def _written_ms(entries: Sequence[Entry], sound: Entry | None) -> int:
    """From when this sound waited for the voice alone: its text was written, and any tool had finished."""
    if not sound:
        return 0
    return max(
        int(entry["t_ms"])
        for entry in entries[: entries.index(sound)]
        if entry["type"] == "tool_finished"
        or (entry["type"] == "tts_requested" and entry["request"] == sound["request"])
    )


def gap_parts(figures: Figures) -> dict[str, int]:
    """What the listener was waiting for, in order. Work that was done during the wait is not counted."""
    if (gap_ms := figures["gap_ms"]) is None or gap_ms <= 0:
        return {}
    wait_ms = min(figures["confirmed_ms"], gap_ms)
    written_ms = max(wait_ms, figures["written_ms"])
    return {"wait": wait_ms, "llm": written_ms - wait_ms, "tts": gap_ms - written_ms}
