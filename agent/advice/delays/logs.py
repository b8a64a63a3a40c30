"""The delays of each answered turn in an event log."""

from collections import defaultdict
from collections.abc import Sequence

from agent.advice.delays.samples import AFTER_PAUSE, Sample
from agent.conversation.log import Entry


def samples_in(entries: Sequence[Entry]) -> list[Sample]:
    """One for each reply that was heard, unless it needed a tool or a second try."""
    steps: defaultdict[int, list[Entry]] = defaultdict(list)  # by reply
    owners: dict[int, int] = {}  # the reply of each request
    ends_ms: dict[int, int] = {}  # by stretch
    finals_ms: dict[int, int] = {}  # by the end of the speech
    typed_stretches: set[int] = set()
    spoken: set[int] = set()  # the stretches of the open turn
    answered: set[int] = set()  # those of the last confirmed turn
    stretches: dict[int, int] = {}  # their number, by reply
    for entry in entries:
        match entry["type"]:
            case "speech_started" if entry.get("typed"):
                typed_stretches.add(entry["stretch"])
            case "speech_ended":
                ends_ms[entry["stretch"]] = entry["at_ms"]
            case "transcript" if entry["final"] and entry["stretch"] in ends_ms:
                if entry["stretch"] not in typed_stretches:  # their finals are no recogniser's
                    finals_ms.setdefault(ends_ms[entry["stretch"]], entry["t_ms"])
                spoken |= {entry["stretch"]} if entry["text"] else set()
            case "turn_continued":
                spoken |= answered
            case "turn_confirmed":
                stretches[entry["reply"]], answered, spoken = len(spoken), spoken, set()
                steps[entry["reply"]].append(entry)
            case "llm_requested" | "tts_requested":
                owners[entry["request"]] = entry["reply"]
                steps[entry["reply"]].append(entry)
            case "llm_token" | "tts_ready":
                steps[owners[entry["request"]]].append(entry)
            case "draft_ready" | "tool_proposed" | "playback" | "chunk_started":
                steps[entry["reply"]].append(entry)
    engines = entries[0].get("engines")
    typed = isinstance(engines, dict) and "stt" not in engines  # older logs mark no stretch as typed
    samples = {reply: _sample(steps[reply], {} if typed else finals_ms) for reply in stretches}
    return [sample | {AFTER_PAUSE: int(stretches[reply] > 1)} for reply, sample in samples.items() if sample]


def _sample(steps: list[Entry], finals_ms: dict[int, int]) -> Sample | None:
    first: dict[str, Entry] = {step["type"]: step for step in reversed(steps)}
    needed = {"llm_requested", "llm_token", "tts_requested", "tts_ready", "turn_confirmed", "chunk_started"}
    if not needed <= first.keys() or "tool_proposed" in first:
        return None
    asked, voiced, sound = first["llm_requested"], first["tts_requested"], first["chunk_started"]
    if sound["request"] != voiced["request"] or sum(step["type"] == "llm_requested" for step in steps) > 1:
        return None
    tokens_ms = [step["t_ms"] for step in steps if step["type"] == "llm_token"]
    # In the mode `llm`, a draft's first chunk waits for the confirmation before it goes to the voice.
    chunk_ms = min(voiced["t_ms"], first.get("draft_ready", voiced)["t_ms"])
    ready_ms, confirmed = first["tts_ready"]["t_ms"], first["turn_confirmed"]
    sample: Sample = {
        "first_token_ms": tokens_ms[0] - asked["t_ms"],
        "first_chunk_ms": chunk_ms - tokens_ms[0],
        "tts_ms": ready_ms - voiced["t_ms"],
    }
    if tokens_ms[-1] > tokens_ms[0]:
        sample["tokens_per_s"] = 1000 * (len(tokens_ms) - 1) / (tokens_ms[-1] - tokens_ms[0])
    if (end_ms := confirmed["end_ms"]) in finals_ms:
        sample["final_ms"] = finals_ms[end_ms] - end_ms
    if not any(step.get("action") == "pause" and step["seq"] < sound["seq"] for step in steps):
        sample["playback_ms"] = max(0, sound["at_ms"] - max(ready_ms, confirmed["t_ms"]))
    return sample
