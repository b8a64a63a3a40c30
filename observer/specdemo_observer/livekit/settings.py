"""Reads the settings that are in force. An agent's own come before its session's."""

from typing import Any

from livekit.agents import AgentSession
from livekit.agents.utils import is_given


def in_force(session: AgentSession, name: str) -> Any:
    own = getattr(session.current_agent, name)
    return own if is_given(own) else getattr(session, name)


def options_of(session: AgentSession) -> dict[str, Any]:
    """Under LiveKit's names, in seconds."""
    own = getattr(session.current_agent, "_turn_handling", {})  # LiveKit has no public way to read these
    detection = in_force(session, "turn_detection")
    return {
        "turn_detection": detection if isinstance(detection, str | None) else type(detection).__name__,
        "endpointing": {**session.options.endpointing, **(own.get("endpointing") or {})},
        "preemptive_generation": {
            **session.options.preemptive_generation,
            **(own.get("preemptive_generation") or {}),
        },
        "min_silence_duration": getattr(in_force(session, "vad"), "min_silence_duration", None),
    }


def settings_of(options: dict[str, Any]) -> dict[str, Any]:
    """Under specdemo's names."""
    drafting, endpointing = options["preemptive_generation"], options["endpointing"]
    return {
        "mode": "off" if not drafting["enabled"] else "llm-tts" if drafting["preemptive_tts"] else "llm",
        "wait_ms": round(1000 * endpointing["min_delay"]),
        "max_wait_ms": round(1000 * endpointing["max_delay"]),
        "max_drafts": drafting["max_retries"],
    }
