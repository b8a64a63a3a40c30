"""The local voice: Piper, with its audio trimmed so that chunks join into one reply."""

import unicodedata
from collections.abc import AsyncGenerator, Generator, Iterable, Iterator
from typing import Self

import numpy as np
import piper
import soxr
from piper.phonemize_espeak import ESPEAK_DATA_DIR

from agent.audio.pcm import SPEAKING_RATE, Samples
from agent.engines.local.pronunciation import pronounce, time_words
from agent.engines.protocols import Job, Sound, Worker
from agent.errors import AgentError
from agent.models.progress import OnProgress, Progress, ignore_progress
from agent.models.speech import espeak_data, piper_voices
from agent.models.speech.piper_voices import Vocoder

_MAX_PHONEMES = 200  # about 12 s. It bounds the memory of a pass, and the time for which it uses the cores.
_SAMPLE = "1 2 3 4 5 6 7 8"  # every voice can say it
_SPEECH_RMS = 0.11
_MAX_PEAK = 0.98
_AUDIBLE_RMS = 0.01
_FADED_RMS = 0.003  # a word ends more quietly than it starts
_FRAME = SPEAKING_RATE // 200
_RAMP = np.linspace(0, 1, SPEAKING_RATE // 500, dtype=np.float32)  # a cut without a fade would click
_PAUSE_MS_AFTER = dict.fromkeys(".!?…。！？", 280) | dict.fromkeys(",;:—，、；：", 140)
_PAUSE_MS_IN_MID_SENTENCE = 10
_CLOSING_MARKS = " \"'”’)）」』"

# Every voice can read Latin letters, if badly. It spells out any other script but its own.
_OWN_SCRIPTS = {
    language: scripts
    for scripts, languages in {
        ("CJK",): "zh",
        ("CJK", "HIRAGANA", "KATAKANA"): "ja",
        ("HANGUL",): "ko",
        ("CYRILLIC",): "bg kk ru sr uk",
        ("ARABIC",): "ar fa ur",
        ("DEVANAGARI",): "hi mr ne",
        ("BENGALI",): "bn",
        ("GEORGIAN",): "ka",
        ("GREEK",): "el",
        ("HEBREW",): "he",
        ("MALAYALAM",): "ml",
        ("TELUGU",): "te",
        ("THAI",): "th",
    }.items()
    for language in languages.split()
}


class PiperVoice:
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
        self._gain = _gain_for(np.concatenate([part for part, _ in sample]))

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

    def _sounds(self, written: str) -> Generator[Sound]:
        spoken = pronounce(written, self._language)
        text = self._speakable(spoken.text)
        if not any(character.isalnum() for character in text):
            return
        sentences = filter(_has_sounds, self._model.phonemize(text))
        passes = [part for sentence in sentences for part in _within_limit(sentence)]
        duration_ms = 0.0
        for phonemes in passes:
            ends_text = phonemes is passes[-1]
            pause_ms = _pause_ms_after(text if ends_text else "".join(phonemes))
            for samples, is_last in self._speech(phonemes, pause_ms):
                duration_ms += len(samples) * 1000 / SPEAKING_RATE
                yield Sound(
                    samples, time_words(written, spoken, duration_ms) if ends_text and is_last else ()
                )

    def _speech(self, phonemes: list[str], pause_ms: int) -> Iterator[tuple[Samples, bool]]:
        resampler = soxr.ResampleStream(self._model.config.sample_rate, SPEAKING_RATE, 1)
        started = False
        for raw, is_last in self._parts(phonemes):
            samples = resampler.resample_chunk(raw * self._gain, is_last).clip(-_MAX_PEAK, _MAX_PEAK)
            if not started:
                samples = _without_quiet_start(samples, _AUDIBLE_RMS)
            if is_last:
                samples = _without_quiet_start(samples[::-1], _FADED_RMS)[::-1]
                samples = np.pad(samples, (0, pause_ms * SPEAKING_RATE // 1000))
            if started := len(samples) > 0:
                yield samples, is_last

    def _parts(self, phonemes: list[str]) -> Iterable[tuple[Samples, bool]]:
        output = np.asarray(self._model.phoneme_ids_to_audio(self._model.phonemes_to_ids(phonemes)))
        return self._vocoder.stream(output) if self._vocoder else [(output, True)]

    def _speakable(self, text: str) -> str:
        """`text` without its few foreign letters, as in "Beijing (北京)". Many of them are an error."""
        scripts = ("LATIN", *_OWN_SCRIPTS.get(self._language, ()))
        letters = [character for character in text if character.isalpha()]
        foreign = [letter for letter in letters if not _is_written_in(letter, scripts)]
        if len(foreign) > len(letters) / 4:
            raise AgentError(
                "The voice %(name)s cannot speak “%(text)s”. "
                "Set SPECDEMO_VOICE to a Piper voice for that language, such as zh_CN-huayan-medium for "
                "Chinese.",
                name=self.name,
                text="".join(foreign[:8]),
            )
        return text.translate(dict.fromkeys(map(ord, foreign), " "))


load, is_downloaded = PiperVoice.load, piper_voices.is_downloaded


def _language_of(config: dict[str, dict[str, str]]) -> str:
    """Voices that people train themselves name only their phonemiser's language."""
    code = config.get("language", {}).get("code") or config["espeak"]["voice"]
    language = code.replace("-", "_").partition("_")[0].lower()
    return "zh" if language == "cmn" else language


def _is_written_in(letter: str, scripts: tuple[str, ...]) -> bool:
    return unicodedata.name(unicodedata.normalize("NFKD", letter)[0], "").startswith(scripts)


def _has_sounds(phonemes: list[str]) -> bool:
    return any(character.isalpha() for character in "".join(phonemes))


def _within_limit(phonemes: list[str]) -> Iterator[list[str]]:
    """A sentence in parts that end after a comma if possible, and otherwise between words."""
    while len(phonemes) > _MAX_PHONEMES:
        cut = max(
            range(_MAX_PHONEMES // 2, _MAX_PHONEMES),
            key=lambda index: (phonemes[index] == " ", phonemes[index - 1] in _PAUSE_MS_AFTER, index),
        )
        yield phonemes[:cut]
        phonemes = phonemes[cut:]
    if _has_sounds(phonemes):
        yield phonemes


def _pause_ms_after(text: str) -> int:
    return _PAUSE_MS_AFTER.get(text.rstrip(_CLOSING_MARKS)[-1:], _PAUSE_MS_IN_MID_SENTENCE)


def _frame_rms(samples: Samples) -> Samples:
    frames = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)
    return np.asarray(np.sqrt(np.mean(frames**2, axis=1)), np.float32)


def _gain_for(sample: Samples) -> np.float32:
    rms = _frame_rms(sample)
    return np.float32(_SPEECH_RMS / np.sqrt(np.mean(rms[rms >= rms.max() / 10] ** 2)))


def _without_quiet_start(samples: Samples, quiet_rms: float) -> Samples:
    loud = np.flatnonzero(_frame_rms(samples) > quiet_rms)
    if not len(loud):
        return samples[:0]
    speech = samples[loud[0] * _FRAME :]
    speech[: len(_RAMP)] *= _RAMP
    return speech
