"""The local voice for Chinese: Kokoro. It also speaks English."""

import re
from collections.abc import AsyncGenerator, Generator
from pathlib import Path
from typing import Self

from agent.audio.pcm import SPEAKING_RATE
from agent.engines.local.alphabets import speakable_in
from agent.engines.local.joining import gain_for, speech_of
from agent.engines.local.pronunciation import pronounce
from agent.engines.protocols import Job, Sound, Worker
from agent.models import store
from agent.models.checkpoint import Floats
from agent.models.progress import OnProgress, Progress, ignore_progress
from agent.models.speech import kokoro_voices
from agent.models.speech.kokoro import Kokoro
from agent.models.speech.kokoro_phonemes import phonemes_of

_SAMPLES = {"en": "Thank you, your table is ready at seven.", "zh": "好的，明天晚上七点，我们等您来吃饭。"}
_CHARACTER = re.compile("[㐀-鿿]")
# Planning a long sentence would hold up its first sound, so it is cut at the first mark after 40 phonemes.
_PASS = re.compile(r"\S.{40,}?[,.!?;:](?= )|\S.*")


class KokoroVoice:
    is_free = False  # its passes are so long that one would delay a transcript

    def __init__(self, name: str, folder: Path, styles: Floats, worker: Worker) -> None:
        self.name = name
        # A name's first letter is the voice's language, and z is Mandarin.
        self.languages = frozenset({"en"} if re.match("[a-y][fm]_", name) else {"en", "zh"})
        self._worker = worker
        sample = phonemes_of(_SAMPLES["zh" if "zh" in self.languages else "en"])
        self._model = Kokoro(folder, styles, sample)
        self._gain = gain_for(self._model.sample_sound)

    @classmethod
    def load(cls, source: str, worker: Worker, on_progress: OnProgress = ignore_progress) -> Self:
        """`source` is a voice's name on Kokoro's hub page, or its .bin file. Blocks."""
        styles = kokoro_voices.read_styles(source, on_progress)
        folder = store.fetch(kokoro_voices.REPOSITORY, kokoro_voices.FILES, on_progress)
        on_progress(Progress(source, "loading"))
        return cls(Path(source).stem, folder, styles, worker)

    def speak(self, text: str, language: str, job: Job) -> AsyncGenerator[Sound]:
        return self._worker.run(self._sounds(text, language), job)

    def _sounds(self, written: str, language: str) -> Generator[Sound | None]:
        if "zh" not in self.languages:
            language = "en"
        elif _CHARACTER.search(written):
            language = "zh"
        spoken = pronounce(written, language)
        phonemes = phonemes_of(
            speakable_in(language, spoken.text, self.name), british=self.name.startswith(("bf_", "bm_"))
        )
        yield from speech_of(
            written, spoken, _PASS.findall(phonemes), self._model.stream, SPEAKING_RATE, self._gain
        )
