"""The delays of each answered turn in an event log."""

from collections import defaultdict
from collections.abc import Sequence

from agent.advice.delays.samples import AFTER_PAUSE, Sample
from agent.conversation.log import Entry

_AT_ONCE_MS = 50


def samples_in(entries: Sequence[Entry]) -> list[Sample]:
    """One for each reply that was heard, unless it needed a second try or, in our own logs, a tool."""
    observed = "source" in entries[0]
    steps: defaultdict[int, list[Entry]] = defaultdict(list)  # by reply
    owners: dict[int, int] = {}  # the reply of each request
    ends_ms: dict[int, int] = {}  # by stretch
    if observed:  # there a final transcript can come before the end of its speech is reported
        ends_ms = {entry["stretch"]: entry["at_ms"] for entry in entries if entry["type"] == "speech_ended"}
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
                if observed:  # a streaming recogniser gives several, and the last one counts
                    finals_ms[ends_ms[entry["stretch"]]] = entry["t_ms"]
                elif entry["stretch"] not in typed_stretches:  # their finals are no recogniser's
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
            case "llm_ended" | "trace" if observed and entry.get("request") in owners:
                steps[owners[entry["request"]]].append(entry)
            case "draft_ready" | "tool_proposed" | "playback" | "chunk_started":
                steps[entry["reply"]].append(entry)
    engines = entries[0].get("engines")
    typed = isinstance(engines, dict) and "stt" not in engines  # older logs mark no stretch as typed
    typed = typed and not observed
    measure = _observed_sample if observed else _sample
    samples = {reply: measure(steps[reply], {} if typed else finals_ms) for reply in stretches}
    return [sample | {AFTER_PAUSE: int(stretches[reply] > 1)} for reply, sample in samples.items() if sample]


def _observed_sample(steps: list[Entry], finals_ms: dict[int, int]) -> Sample | None:
    """A framework tells of a request's first token, its end and its usage, but not of each token."""
    voiced = next((step["seq"] for step in steps if step["type"] == "tts_requested"), 0)
    requests = [step for step in steps if step["type"] == "llm_requested"]
    if not (spoken := [step for step in requests if step["seq"] < voiced]):
        return None
    asked = spoken[-1]  # after a tool, the second request writes the reply
    others = {step["request"] for step in requests} - {asked["request"]}
    steps = [step for step in steps if step["type"] != "tool_proposed" and step.get("request") not in others]
    steps = [step for step in steps if step["type"] != "draft_ready" or step["seq"] > asked["seq"]]
    if not (sample := _sample(steps, finals_ms)):
        return None
    sample.pop("tokens_per_s", None)
    first = {step["type"]: step for step in reversed(steps)}
    if "final_ms" in sample:  # a draft can start on a transcript that is not yet final
        drafted_ms = requests[0]["t_ms"] - first["turn_confirmed"]["end_ms"]
        sample["final_ms"] = max(0, min(sample["final_ms"], drafted_ms))
    usages = [step.get("details") for step in steps if step.get("kind") == "usage"]
    usage = usages[-1] if usages and isinstance(usages[-1], dict) else {}
    for name, key in (("prompt_tokens", "prompt_tokens"), ("reply_tokens", "tokens")):
        if isinstance(count := usage.get(key), int) and count > 0:
            sample[name] = count
    if ended := first.get("llm_ended"):
        writing_ms = ended["t_ms"] - first["llm_token"]["t_ms"]
        if 0 <= first["tts_requested"]["t_ms"] - first["turn_confirmed"]["t_ms"] < _AT_ONCE_MS:
            sample["first_chunk_ms"] = min(sample["first_chunk_ms"], writing_ms)  # it waited for the turn
        if writing_ms > 0 and sample.get("reply_tokens", 0) > 1:
            sample["tokens_per_s"] = 1000 * (sample["reply_tokens"] - 1) / writing_ms
    return sample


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
