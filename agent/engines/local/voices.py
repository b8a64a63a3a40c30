"""The local voices. A name that starts with "kokoro:" is Kokoro's, and any other is Piper's."""

from agent.engines.local.kokoro import KokoroVoice
from agent.engines.local.piper import PiperVoice
from agent.engines.protocols import Worker
from agent.models.defaults import KOKORO
from agent.models.progress import OnProgress, ignore_progress
from agent.models.speech import kokoro_voices, piper_voices


def load(source: str, worker: Worker, on_progress: OnProgress = ignore_progress) -> KokoroVoice | PiperVoice:
    if source.startswith(KOKORO):
        return KokoroVoice.load(source.removeprefix(KOKORO), worker, on_progress)
    return PiperVoice.load(source, worker, on_progress)


def is_downloaded(source: str) -> bool:
    if source.startswith(KOKORO):
        return kokoro_voices.is_downloaded(source.removeprefix(KOKORO))
    return piper_voices.is_downloaded(source)
