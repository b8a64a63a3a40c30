"""Splits a gap into the stages of the pipeline, from the call's log."""

from itertools import accumulate, pairwise

from agent.conversation.log import Entry

STAGES = ("pause", "transcript", "idle", "first token", "first chunk", "voice", "ready early")


def stages_of(entries: list[Entry]) -> dict[str, int] | None:
    """Milliseconds of each stage, for the last reply that made a sound."""

    def find(kind: str, among: list[Entry] = entries, **fields: int) -> Entry | None:
        return next((e for e in among if e["type"] == kind and fields.items() <= e.items()), None)

    if not (sounded := find("chunk_started", entries[::-1])):
        return None
    reply = sounded["reply"]
    turn, asked = find("turn_confirmed", reply=reply), find("llm_requested", reply=reply)
    voiced = find("tts_requested", reply=reply)
    if not (turn and asked and voiced):
        return None
    paused = find("speech_ended", at_ms=turn["end_ms"]) or turn
    marks = [
        paused,
        find("transcript", stretch=paused.get("stretch", 0), final=True),
        asked,
        find("llm_token", request=asked["request"]),  # none, if it proposed a call
        voiced,
        find("tts_ready", request=voiced["request"]),
        find("chunk_started", reply=reply),
    ]
    times = accumulate((mark["t_ms"] if mark else 0 for mark in marks), max, initial=turn["end_ms"])
    return {stage: end - start for stage, (start, end) in zip(STAGES, pairwise(times), strict=True)}
