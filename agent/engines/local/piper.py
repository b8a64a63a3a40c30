"""The local voice for English: Piper. It has voices for many other languages too."""

from collections.abc import AsyncGenerator, Generator, Iterable, Sequence
from typing import Self

import numpy as np
import piper
from piper.phonemize_espeak import ESPEAK_DATA_DIR

from agent.audio.pcm import Samples
from agent.engines.local.alphabets import speakable_in
from agent.engines.local.joining import gain_for, speech_of
from agent.engines.local.pronunciation import pronounce
from agent.engines.protocols import Job, Sound, Worker
from agent.errors import AgentError
from agent.models.progress import OnProgress, Progress, ignore_progress
from agent.models.speech import espeak_data, piper_voices
from agent.models.speech.piper_voices import Vocoder

_SAMPLE = "1 2 3 4 5 6 7 8"  # every voice can say it
# eSpeak drops full-width marks, and with them every pause.
_MARKS = str.maketrans(dict(zip("，、；：。！？", (", ", ", ", "; ", ": ", ". ", "! ", "? "), strict=True)))


class PiperVoice:
    is_free = True

    def __init__(
        self,
        name: str,
        model: piper.PiperVoice,
        language: str,
        worker: Worker,
        vocoder: Vocoder | None = None,
    ) -> None:
        """With a `vocoder`, `model` is only the voice's first half."""
        self.name = name
        self.languages = frozenset({language})
        self._language = language
        self._model = model
        self._vocoder = vocoder
        self._worker = worker
        # One gain for the voice, since a chunk starts to play before its loudness is known.
        sample = self._parts(self._model.phonemize(pronounce(_SAMPLE, language).text)[0])
        self._gain = gain_for(np.concatenate([part for part, _ in sample]))

    @classmethod
    def load(cls, source: str, worker: Worker, on_progress: OnProgress = ignore_progress) -> Self:
        """`source` is a voice's name in rhasspy/piper-voices, a folder or an .onnx file. Blocks."""
        file = piper_voices.find_voice(source, on_progress)
        on_progress(Progress(source, "loading"))
        data = espeak_data.usable_path(ESPEAK_DATA_DIR)
        try:
            config = piper_voices.read_config(file)
            if config.get("phoneme_type") == "pinyin":  # Piper would download g2pW by itself, unchecked
                raise AgentError(
                    "The voice %(name)s needs the pinyin model g2pW, which is not supported. "
                    "Choose another Piper voice, such as zh_CN-huayan-medium.",
                    name=file.stem,
                )
            session, vocoder = piper_voices.open_in_halves(file)
            model = piper.PiperVoice(session, piper.PiperConfig.from_dict(config), espeak_data_dir=data)
            voice = cls(file.stem, model, _language_of(config), worker, vocoder)
        except AgentError:
            raise
        except Exception as error:  # ONNX Runtime's and protobuf's errors have no common base
            raise AgentError(
                "%(file)s is not a working Piper voice with %(name)s.json beside it (%(cause)s). "
                "Set SPECDEMO_VOICE to another.",
                file=file,
                name=file.name,
                cause=type(error).__name__,
            ) from error
        return voice

    def speak(self, text: str, language: str, job: Job) -> AsyncGenerator[Sound]:
        """The text's own letters decide whether it can be spoken: a reply may not be in `language`."""
        return self._worker.run(self._sounds(text), job)

    def _sounds(self, written: str) -> Generator[Sound | None]:
        spoken = pronounce(written, self._language)
        text = speakable_in(self._language, spoken.text, self.name)
        if any(character.isalnum() for character in text):
            sentences = self._model.phonemize(text.translate(_MARKS))
            yield from speech_of(
                written, spoken, sentences, self._parts, self._model.config.sample_rate, self._gain
            )

    def _parts(self, phonemes: Sequence[str]) -> Iterable[tuple[Samples, bool]]:
        output = np.asarray(self._model.phoneme_ids_to_audio(self._model.phonemes_to_ids(list(phonemes))))
        return self._vocoder.stream(output) if self._vocoder else [(output, True)]


def _language_of(config: dict[str, dict[str, str]]) -> str:
    """Voices that people train themselves name only their phonemiser's language."""
    code = config.get("language", {}).get("code") or config["espeak"]["voice"]
    language = code.replace("-", "_").partition("_")[0].lower()
    return "zh" if language == "cmn" else language
