"""A report's timeline, drawn in the terminal."""

from collections.abc import Iterator
from typing import Any

from rich.console import Console
from rich.text import Text

from agent.conversation.ledger.accounts import Ledger
from agent.conversation.log import Entry
from agent.conversation.report import work_ahead_in

HIDDEN, DISCARDED, PLAYED, SPEECH, WAIT = "▒", "╳", "█", "▆", "░"
INTERIM, FINAL, WAITING, CONFIRMED, AHEAD = "·", "▪", "─", "│", "~"
# Where two marks fall in one cell, the later one here is shown.
_STYLES = {
    WAITING: "dim",
    WAIT: "dim",
    CONFIRMED: "",
    SPEECH: "blue",
    INTERIM: "blue",
    FINAL: "blue",
    AHEAD: "dim yellow",
    DISCARDED: "red",
    PLAYED: "green",
    HIDDEN: "yellow",
}
_NAME_WIDTH = 7
Bar = tuple[str, int, int, str]  # lane, from, until, mark


def draw(report: dict[str, Any]) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    events = report["events"]
    bars = sorted(_bars(events), key=lambda bar: list(_STYLES).index(bar[3]))
    end_ms = max((until for _, _, until, _ in bars), default=1) or 1
    width = max(20, console.width - _NAME_WIDTH - 1)
    console.print(
        f"{report.get('file') or events[0].get('title', '')} [{events[0]['settings']['mode']}]", style="bold"
    )
    if events[0].get("simulated"):
        console.print("Simulated, with scripted engines.", style="dim")
    for lane in ("You", "STT", "Turn", "LLM", "TTS", "Tool", "Agent"):
        cells = [" "] * width
        for _, from_ms, until_ms, mark in (bar for bar in bars if bar[0] == lane):
            first = min(width - 1, from_ms * width // end_ms)
            for cell in range(first, max(first + 1, until_ms * width // end_ms)):
                cells[cell] = mark
        if lane != "Tool" or set(cells) != {" "}:
            console.print(
                Text.assemble(lane.ljust(_NAME_WIDTH), *((cell, _STYLES.get(cell, "")) for cell in cells))
            )
    legend = f"{HIDDEN} hidden, then kept  {DISCARDED} discarded  {PLAYED} played"
    console.print(
        " " * _NAME_WIDTH + legend + f"{end_ms / 1000:.1f} s".rjust(width - len(legend)), style="dim"
    )
    ahead = f"  {AHEAD} work ahead" if any(bar[3] == AHEAD for bar in bars) else ""
    console.print(
        " " * _NAME_WIDTH + f"{INTERIM} interim  {FINAL} final  {WAITING} waiting{ahead}", style="dim"
    )
    for turn in report["turns"]:
        gap = "none, nothing played" if turn["gap_ms"] is None else f"{turn['gap_ms']} ms"
        console.print(f"You:   {turn['text']}\nAgent: {turn['heard']}")
        console.print(
            f"       gap {gap}; saved about {turn['saved_ms']} ms; "
            f"wasted requests {turn['wasted_requests']}, tokens {turn['wasted_tokens']}"
            + (f", calls {turn['wasted_calls']}" if turn["wasted_calls"] else ""),
            style="dim",
        )
        if turn["reused_tokens"] or turn["reused_tts_characters"]:
            reused = f"reused tokens {turn['reused_tokens']}, TTS characters {turn['reused_tts_characters']}"
            console.print(" " * _NAME_WIDTH + reused, style="dim")
        for line in _predictions(events, turn["turn"]):
            console.print(" " * _NAME_WIDTH + line, style="dim")
    for message in report["errors"]:
        console.print(message, style="red")
    console.print()


def _predictions(events: list[Entry], turn: int) -> Iterator[str]:
    """They explain why a draft starts while the user still speaks."""
    kept = {entry["reply"] for entry in events if entry["type"] == "draft_kept"}
    for entry in events:
        if entry["type"] == "draft_started" and entry["turn"] == turn and (basis := entry.get("prediction")):
            fate = "kept" if entry["reply"] in kept else "discarded"
            yield f'predicted "{entry["text"]}" after "{basis["heard"]}": {fate}'


def _bars(events: list[Entry]) -> Iterator[Bar]:
    def first(start: int, kinds: tuple[str, ...], **fields: Any) -> Entry:
        later = (e for e in events[start:] if e["type"] in kinds and fields.items() <= e.items())
        return next(later, events[-1])

    def work(lane: str, entry: Entry, until_ms: int, *, wasted: bool) -> Iterator[Bar]:
        if wasted:
            yield lane, entry["t_ms"], until_ms, DISCARDED
            return
        fate = first(entry["seq"], ("draft_kept", "reply_finished"), reply=entry["reply"])
        shown_ms = fate["t_ms"] if fate["type"] == "draft_kept" else entry["t_ms"]
        shown_ms = max(shown_ms, entry["t_ms"])
        if shown_ms > entry["t_ms"]:
            yield lane, entry["t_ms"], shown_ms, WAITING
            yield lane, entry["t_ms"], min(until_ms, shown_ms), HIDDEN
        if until_ms > shown_ms or shown_ms == entry["t_ms"]:
            yield lane, shown_ms, until_ms, PLAYED

    ledger, ahead = Ledger(events), work_ahead_in(events)
    heirs = {entry["request"]: entry["reply"] for entry in events if entry["type"] == "tts_reused"}
    for entry in events:
        seq = entry["seq"]
        match entry["type"]:
            case "speech_started":
                ended = first(seq, ("speech_ended",), stretch=entry["stretch"])
                yield "You", entry["at_ms"], _when(ended), SPEECH
            case "speech_ended":
                final = first(seq, ("transcript",), stretch=entry["stretch"], final=True)
                if final["type"] == "transcript":
                    yield "STT", entry["at_ms"], final["t_ms"], WAITING
            case "transcript":
                yield "STT", entry["t_ms"], entry["t_ms"], FINAL if entry["final"] else INTERIM
            case "wait_started":
                ended = first(seq, ("speech_started", "turn_confirmed"))
                yield "Turn", entry["from_ms"], min(entry["until_ms"], _when(ended)), WAIT
            case "turn_confirmed":
                yield "Turn", entry["t_ms"], entry["t_ms"], CONFIRMED
            case "llm_requested" | "tts_requested":
                ended = first(seq, ("llm_ended", "tts_ended"), request=entry["request"])
                lane = entry["type"][:3].upper()
                entry = entry | {"reply": heirs.get(entry["request"], entry["reply"])}
                if entry["reply"] in ahead:
                    yield lane, entry["t_ms"], ended["t_ms"], AHEAD
                else:
                    yield from work(lane, entry, ended["t_ms"], wasted=ledger.is_wasted(entry["request"]))
            case "tool_proposed":
                ended = first(seq, ("tool_finished", "tool_discarded", "tool_shared"), call=entry["call"])
                discarded = first(seq, ("tool_discarded",), call=entry["call"])["type"] == "tool_discarded"
                started = first(seq, ("tool_started", "tool_shared"), call=entry["call"])
                if not discarded:  # a call that is held does no work
                    yield "Tool", entry["t_ms"], started["t_ms"], WAITING
                    entry = entry | {"t_ms": started["t_ms"]}
                yield from work("Tool", entry, ended["t_ms"], wasted=discarded)
            case "chunk_started":
                ended = first(seq, ("chunk_finished", "reply_finished"), reply=entry["reply"])
                yield "Agent", entry["at_ms"], ended["t_ms"], PLAYED


def _when(entry: Entry) -> int:
    return int(entry["at_ms" if "at_ms" in entry else "t_ms"])
