"""Whisper, made fast on short utterances in two ways.

The encoder reads the speech and a little silence, not 30 seconds of padding. The decoder repeats itself
if the audio ends that early, so the rest of its window is filled with silence that was encoded once. Those
states are similar, so only one in every few is kept, with the attention weight of them all.

The decoder is given a guess at the transcript, and checks all of it in one pass. It keeps only the tokens
that it chooses itself, so a good guess saves passes and a bad one is ignored. A wide pass rounds
differently from a narrow one, so a near tie between two tokens can have a different winner.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from onnxruntime import RunOptions
from tokenizers import Tokenizer

from agent.errors import AgentError
from agent.models.checkpoint import Floats, read_json
from agent.models.onnx.sessions import open_session
from agent.text.words import has_words

WINDOW_SECONDS = 30

_RATE = 16_000
_FFT, _HOP = 400, 160
_HANN = np.hanning(_FFT + 1)[:-1].astype(np.float32)
_STATES_PER_SECOND = 50
_PADDING_SECONDS, _MIN_ENCODED_SECONDS = 0.5, 3
_LONE_WORD_SECONDS, _ENCODED_SECONDS_FOR_LONE_WORD = 1.5, 4  # with less, it often comes out twice
_SILENCE_STRIDE = 7
_SILENCE_WEIGHT = 2 * _SILENCE_STRIDE  # twice its share also helps the decoder to stop after a lone word
_MAX_CONTEXT_TOKENS = 128  # each one slows the final transcript a little


@dataclass(frozen=True)
class Encoded:
    states: Floats
    cache: list[Floats]  # all that the decoder reads: each layer's keys and values of the states
    log_weights: Floats  # the log of how many states each position of the cache represents


@dataclass(frozen=True)
class Decoded:
    tokens: list[int]
    mean_log_probability: float
    ended: bool  # by the model's own choice, and not at the limit
    # After the last word: the probability of a closing mark, as against a comma, "..." or another word.
    closing: float | None = None


class Whisper:
    def __init__(self, folder: Path) -> None:
        """`folder` was filled by `whisper_conversion.convert`."""
        config, generation = read_json(folder / "config.json"), read_json(folder / "generation_config.json")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._special = {
            token.content: key for key, token in self._tokenizer.get_added_tokens_decoder().items()
        }
        self._encoder = open_session(folder / "encoder.onnx")
        self._decoder = open_session(folder / "decoder.onnx")
        self._mel_filters = FeatureExtractor(config["num_mel_bins"]).mel_filters
        self._end: int = config["eos_token_id"]
        self._positions: int = config["max_target_positions"]
        self._languages: dict[str, int] = generation.get("lang_to_id") or {}
        self._never = [token for token in generation.get("suppress_tokens") or [] if token < self._end]
        self._never_first: list[int] = generation.get("begin_suppress_tokens") or []
        self._closers = [self.tokens_of(mark)[0] for mark in ".?!"]
        self._silence = self.encode(np.zeros(0, np.float32), WINDOW_SECONDS).cache

    def tokens_of(self, text: str) -> list[int]:
        return [token for token in self._tokenizer.encode(text).ids if token < self._end]

    def text_of(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens))

    def prompt(self, language: str, context: str = "") -> list[int]:
        """What the decoder starts from. `context` is given as the words that came before the audio."""
        if f"<|{language}|>" in self._languages:
            task = ["startoftranscript", language, "transcribe", "notimestamps"]
        elif language == "en" and not self._languages:
            task = ["startoftranscript", "notimestamps"]
        else:
            raise AgentError(
                "This Whisper model does not know the language %(language)s. Choose another.",
                language=repr(language),
            )
        previous, *start = (self._special[f"<|{name}|>"] for name in ("startofprev", *task))
        return [previous, *self.tokens_of(f" {context}")[:_MAX_CONTEXT_TOKENS], *start] if context else start

    def encode(self, samples: Floats, seconds: float, run: RunOptions | None = None) -> Encoded:
        """`samples`, at 16 kHz, padded with silence to `seconds`. Setting `run.terminate` stops it."""
        count = int(seconds * _STATES_PER_SECOND)
        padded = np.pad(samples, (0, count * _RATE // _STATES_PER_SECOND - len(samples)))
        mel = log_mel(padded, self._mel_filters)
        states, *cache = self._encoder.run(None, {"mel": mel[None], "positions": np.arange(count)}, run)
        return Encoded(states[0], cache, np.zeros(count, np.float32))

    def encode_briefly(self, samples: Floats, run: RunOptions | None = None) -> Encoded:
        """Nearly what `encode` gives for the whole window, in a fraction of the time."""
        length = len(samples) / _RATE
        least = _MIN_ENCODED_SECONDS if length > _LONE_WORD_SECONDS else _ENCODED_SECONDS_FOR_LONE_WORD
        seconds = min(max(length + _PADDING_SECONDS, least), WINDOW_SECONDS)
        speech = self.encode(samples, seconds, run)
        rest = slice(len(speech.states), None, _SILENCE_STRIDE)
        pairs = zip(speech.cache, self._silence, strict=True)
        cache = [np.concatenate([own, silence[:, :, rest]], axis=2) for own, silence in pairs]
        log_weights = np.full(cache[0].shape[2], np.log(_SILENCE_WEIGHT), np.float32)
        log_weights[: len(speech.states)] = 0
        return Encoded(speech.states, cache, log_weights)

    def decode(
        self, audio: Encoded, prompt: list[int], max_tokens: int, guess: Sequence[int] = ()
    ) -> Generator[None, None, Decoded]:
        """Greedy decoding that pauses before every pass."""
        max_tokens = min(max_tokens, self._positions - len(prompt))
        cache = [layer[:, :, :0] for layer in audio.cache]
        tokens: list[int] = []
        scores: list[float] = []
        after_word: Floats | None = None
        while len(tokens) < max_tokens:
            yield
            known, ahead = prompt + tokens, _rest_of(guess, tokens)[: max_tokens - len(tokens) - 1]
            rows, cache = self._forward(audio, cache, known[cache[0].shape[2] :] + ahead, len(ahead) + 1)
            for logits, guessed in zip(rows, [*ahead, None], strict=True):
                token, score = self._choose(logits, first=not tokens)
                scores.append(score)
                if has_words(self.text_of(tokens[-1:])):
                    after_word = logits
                if token == self._end:
                    closing = None if after_word is None else self._closing(after_word)
                    return Decoded(tokens, float(np.mean(scores)), ended=True, closing=closing)
                tokens.append(token)
                if token != guessed:
                    break
            cache = [layer[:, :, : len(prompt) + len(tokens) - 1] for layer in cache]  # forget wrong guesses
        return Decoded(tokens, float(np.mean(scores)), ended=False)

    def shortfalls(self, audio: Encoded, prompt: list[int], tokens: list[int]) -> list[float]:
        """For each token, how far its log-probability is below that of the likeliest one. One pass."""
        empty = [layer[:, :, :0] for layer in audio.cache]
        rows, _ = self._forward(audio, empty, prompt + tokens[:-1], len(tokens))
        return [
            float(logits[self._choose(logits, first=not place)[0]] - logits[token])
            for place, (logits, token) in enumerate(zip(rows, tokens, strict=True))
        ]

    def _forward(
        self, audio: Encoded, cache: list[Floats], tokens: list[int], rows: int
    ) -> tuple[Floats, list[Floats]]:
        """The logits after each of the last `rows` tokens, and the longer cache."""
        start, end = cache[0].shape[2], cache[0].shape[2] + len(tokens)
        inputs = {
            "tokens": np.array([tokens], np.int64),
            "positions": np.arange(start, end),
            "mask": np.triu(np.full((1, 1, len(tokens), end), -np.inf, np.float32), start + 1),
            "audio_bias": np.tile(audio.log_weights, (1, 1, len(tokens), 1)),
            "rows": np.arange(-rows, 0),
            **{f"text.{index}": layer for index, layer in enumerate(cache)},
            **{f"audio.{index}": layer for index, layer in enumerate(audio.cache)},
        }
        logits, *cache = self._decoder.run(None, inputs)
        return logits[0], cache

    def _closing(self, logits: Floats) -> float:
        """Ending the text with no mark says little either way, so that is left out."""
        chances = np.exp(logits[: self._end] - logits[: self._end].max())
        return float(chances[self._closers].sum() / chances.sum())

    def _choose(self, logits: Floats, first: bool) -> tuple[int, float]:
        """The likeliest token and its log-probability."""
        logits[self._never + self._never_first if first else self._never] = -np.inf
        token = int(logits.argmax())
        return token, -float(np.log(np.exp(logits - logits[token]).sum()))


def log_mel(samples: Floats, filters: Floats) -> Floats:
    padded = np.pad(samples, _FFT // 2, "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, _FFT)[::_HOP][:-1]
    power = np.abs(np.fft.rfft(frames * _HANN)) ** 2
    # Not a matrix product: BLAS would leave its threads spinning for 100 ms, on the models' cores.
    mel = np.log10(np.maximum(np.einsum("mf,tf->mt", filters, power), 1e-10))
    return np.asarray((np.maximum(mel, mel.max() - 8) + 4) / 4, np.float32)


def _rest_of(guess: Sequence[int], tokens: list[int]) -> list[int]:
    """What the guess says comes next. After a wrong word, it is picked up again where the two agree."""
    if not tokens:
        return list(guess)
    places = [place for place, token in enumerate(guess, 1) if token == tokens[-1]]
    place = min(places, key=lambda place: abs(place - len(tokens)), default=len(guess))
    return list(guess[place:]) if abs(place - len(tokens)) <= 3 else []
