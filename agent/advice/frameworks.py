"""An option as the settings of specdemo and of LiveKit Agents."""

from collections.abc import Iterator

from agent.conversation.settings import Settings
from agent.conversation.wait.length import longest_ms

LIVEKIT_VERSION = "1.9.0"  # the names are from its voice/turn.py


def for_specdemo(settings: Settings) -> str:
    names = ["mode", "wait_ms", "turn_detection"]
    names += ["max_wait_ms"] * (settings.turn_detection != "silence") + ["max_drafts"] * (
        settings.mode != "off"
    )
    return " ".join(f"{name}={getattr(settings, name)}" for name in names)


def for_livekit(settings: Settings, max_speech_ms: int | None) -> Iterator[str]:
    """Lines of Python."""
    yield "AgentSession(turn_handling={"
    if settings.turn_detection == "silence":
        yield '    "turn_detection": "vad",'
        yield f'    "endpointing": {{"min_delay": {settings.wait_ms / 1000}}},'
    else:
        delays = f'"min_delay": {settings.wait_ms / 1000}, "max_delay": {longest_ms(settings) / 1000}'
        yield f"    # It has no `{settings.turn_detection}`. Its own turn detector was not simulated."
        yield f'    "endpointing": {{{delays}}},'
    if settings.mode == "off":
        yield '    "preemptive_generation": {"enabled": False},'
    else:
        longest_s = max_speech_ms / 1000 if max_speech_ms else 'float("inf")'
        yield '    "preemptive_generation": {'
        yield f'        "enabled": True, "preemptive_tts": {settings.mode == "llm-tts"},'
        yield f'        "max_retries": {settings.max_drafts}, "max_speech_duration": {longest_s},'
        yield "    },"
    yield "})"
