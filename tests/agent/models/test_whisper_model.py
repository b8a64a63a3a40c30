from pathlib import Path

import numpy as np
import pytest

from agent.audio.files import read_audio
from agent.errors import AgentError
from agent.models import store
from agent.models.onnx.whisper_conversion import CHECKPOINT_FILES, RECIPE, convert
from agent.models.speech.whisper import WINDOW_SECONDS, Whisper

MODEL = "openai/whisper-base"
SAMPLES = Path(__file__).parents[3] / "static" / "samples"


@pytest.fixture(scope="module")
def whisper():
    return Whisper(store.converted(MODEL, RECIPE, CHECKPOINT_FILES, convert))


@pytest.fixture(scope="module")
def question(whisper):
    return whisper.encode_briefly(read_audio(SAMPLES / "question.wav"))


def decode(whisper, audio, guess="", max_tokens=40):
    """The result, and the number of passes that it took."""
    steps = whisper.decode(audio, whisper.prompt("en"), max_tokens, whisper.tokens_of(guess))
    passes = 0
    try:
        while True:
            next(steps)
            passes += 1
    except StopIteration as end:
        return end.value, passes


@pytest.mark.parametrize(
    ("guess", "passes"),
    [
        ("", 8),
        (" What is the capital of France?", 1),
        (" What is the capital", 4),
        (" What was the capital of France?", 3),
        (" What is the capital of France? And of Spain?", 1),
        (" Nothing like it", 8),
    ],
)
def test_a_guess_changes_the_passes_and_not_the_transcript(whisper, question, guess, passes):
    unaided, _ = decode(whisper, question)
    decoded, taken = decode(whisper, question, guess)
    assert whisper.text_of(decoded.tokens) == " What is the capital of France?"
    assert decoded.mean_log_probability == pytest.approx(unaided.mean_log_probability, abs=0.02)
    assert taken == passes


@pytest.mark.parametrize("guess", ["", " What is the capital of France?"])
def test_decoding_stops_at_the_limit_and_says_so(whisper, question, guess):
    decoded, _ = decode(whisper, question, guess, max_tokens=3)
    assert (whisper.text_of(decoded.tokens), decoded.ended) == (" What is the", False)


def test_another_kind_of_model_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "llama"}', encoding="utf-8")
    with pytest.raises(AgentError, match="not a Whisper model"):
        convert(tmp_path, tmp_path)


@pytest.mark.on_demand
@pytest.mark.parametrize("file", ["question.wav", "pause.wav"])
def test_the_conversion_agrees_with_transformers(whisper, file):
    import torch
    from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

    samples = read_audio(SAMPLES / file)
    reference = WhisperForConditionalGeneration.from_pretrained(store.fetch(MODEL, CHECKPOINT_FILES))
    features = WhisperFeatureExtractor()(samples, sampling_rate=16_000, return_tensors="pt").input_features
    with torch.no_grad():
        states = reference.model.encoder(features).last_hidden_state[0].numpy()
        tokens = reference.generate(features, language="en", task="transcribe")[0].tolist()

    audio = whisper.encode(samples, WINDOW_SECONDS)
    assert np.linalg.norm(audio.states - states) / np.linalg.norm(states) < 0.001
    assert decode(whisper, audio)[0].tokens == tokens
