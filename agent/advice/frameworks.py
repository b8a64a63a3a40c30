"""What each framework can do, and an option as its settings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from agent.conversation.settings import CHOICES, Settings

_SILERO_MS = 550  # the silence that `silero.VAD.load()` waits for, unless it is told otherwise
_PIPECAT_VAD_MS = 200


@dataclass(frozen=True)
class Framework:
    title: str
    code: Callable[[Settings, int | None], Iterator[str]]  # also takes the longest speech that gets a draft
    modes: tuple[str, ...] = CHOICES["mode"]
    detectors: tuple[str, ...] = ("silence",)
    shortest_wait_ms: int = 0  # no turn ends before the voice activity detector has noticed the silence
    drafts_past_tools: bool = False

    def can_run(self, settings: Settings, tools_in_drafts: bool) -> bool:
        return (
            settings.mode in self.modes
            and settings.turn_detection in self.detectors
            and settings.wait_ms >= self.shortest_wait_ms
            and (self.drafts_past_tools or not tools_in_drafts or settings.mode == "off")
        )


def _for_specdemo(settings: Settings, _: int | None) -> Iterator[str]:
    names = ["mode", "wait_ms", "turn_detection"]
    names += ["max_wait_ms"] * (settings.turn_detection != "silence")
    names += ["max_drafts"] * (settings.mode != "off")
    yield " ".join(f"{name}={getattr(settings, name)}" for name in names)


def _for_livekit(settings: Settings, max_speech_ms: int | None) -> Iterator[str]:
    if settings.wait_ms < _SILERO_MS:
        yield "# silero.VAD.load() alone waits 0.55 s. If you use it, give it min_silence_duration=0.25."
    yield "AgentSession(turn_handling={"
    yield '    "turn_detection": "vad",'
    yield f'    "endpointing": {{"min_delay": {settings.wait_ms / 1000}}},'
    if settings.mode == "off":
        yield '    "preemptive_generation": {"enabled": False},'
    else:
        longest_s = max_speech_ms / 1000 if max_speech_ms else 'float("inf")'
        yield '    "preemptive_generation": {'
        yield f'        "enabled": True, "preemptive_tts": {settings.mode == "llm-tts"},'
        yield f'        "max_retries": {settings.max_drafts}, "max_speech_duration": {longest_s},'
        yield "    },"
    yield "})"


def _for_pipecat(settings: Settings, _: int | None) -> Iterator[str]:
    timeout_s = (settings.wait_ms - _PIPECAT_VAD_MS) / 1000
    yield f"# With VADParams(stop_secs={_PIPECAT_VAD_MS / 1000}), the default. If your recogniser does not"
    yield "# mark its transcripts as finalized, the wait is at least its ttfs_p99_latency."
    yield "LLMUserAggregatorParams(user_turn_strategies=UserTurnStrategies("
    yield f"    stop=[SpeechTimeoutUserTurnStopStrategy(user_speech_timeout={timeout_s})],"
    yield "))"


FRAMEWORKS = {
    "specdemo": Framework(
        "specdemo", _for_specdemo, detectors=CHOICES["turn_detection"], drafts_past_tools=True
    ),
    "livekit": Framework("LiveKit Agents", _for_livekit, shortest_wait_ms=250),
    # Pipecat drafts only with a recogniser that ends the turns itself, and then there is no wait to set.
    "pipecat": Framework("Pipecat", _for_pipecat, modes=("off",), shortest_wait_ms=_PIPECAT_VAD_MS),
}
