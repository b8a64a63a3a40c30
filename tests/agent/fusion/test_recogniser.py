"""With the real acoustic and language models."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from agent.audio.files import read_audio
from agent.engines.protocols import Job, Speech
from agent.engines.selection import Selection, configured
from agent.errors import AgentError
from agent.fusion import scorer as scoring
from agent.fusion import stream
from agent.fusion.scorer import Stopwatch, TreeScorer, prompt_for
from agent.fusion.search import to_the_end
from agent.models import defaults, store
from agent.models.llm.scoring import log_probability
from agent.models.llm.tree import Tree
from agent.models.onnx.wav2vec2_conversion import CHECKPOINT_FILES
from specdemo.serving.engines import engine_pool
from tests.support.calling import QUESTION

SAID = "what is the capital of france"
SAMPLES = read_audio(QUESTION)


@pytest.fixture(scope="module")
def ctc():
    with ThreadPoolExecutor() as pool:  # this thread may already have a loop
        return pool.submit(asyncio.run, engine_pool.engine("stt", Selection(stt="ctc"))).result()[0]


async def hear(ctc, speech):
    traces = {}
    return await ctc.transcribe(speech, Job(trace=traces.__setitem__)), traces["beam"]


def log_likelihood(model, prompt, tokens):
    cache = model.new_cache()
    logits = model.forward(cache, Tree(prompt + tokens))[len(prompt) - 1 :]
    cache.release()
    return sum(map(log_probability, logits, tokens))


@pytest.mark.parametrize("most_nodes", [3, 160])
def test_cached_scores_equal_fresh_ones(ctc, monkeypatch, most_nodes):
    monkeypatch.setattr(scoring, "MOST_NODES", most_nodes)
    cached = ctc.scorer("", (), Stopwatch())
    rounds = [
        ["he", "the"],
        ["he said", "the sad"],
        ["he said it", "he saidit is"],
        ["he said it's so", "she", ""],
    ]
    for texts, ended in [*((texts, False) for texts in rounds), (rounds[-1], True)]:
        tokens = [ctc.tokenizer.encode((text and f" {text}") + "\n" * ended) for text in texts]
        prompt = ctc.tokenizer.encode(prompt_for())
        fresh = [log_likelihood(ctc.prefixes.model, prompt, one) for one in tokens]
        assert to_the_end(cached.scores(texts, ended=ended)) == pytest.approx(fresh, abs=1e-9)


def test_a_scorer_that_was_broken_off_still_scores_right(ctc):
    texts = [" ".join(["one two three"] * count) for count in (1, 30)]
    whole, broken = (TreeScorer(ctc.prefixes, ctc.tokenizer, prompt_for(), Stopwatch()) for _ in range(2))
    to_the_end(broken.scores(["one"], ended=False))
    next(broken.scores(texts, ended=False))
    assert to_the_end(broken.scores(texts, ended=False)) == to_the_end(whole.scores(texts, ended=False))


def test_the_vocabulary_and_the_last_line_make_their_words_likelier(ctc):
    def score(*context):
        return to_the_end(ctc.scorer(*context, Stopwatch()).scores(["a mocha"], ended=False))[0]

    assert min(score("Tea, or a mocha?", ()), score("", ("latte", "mocha"))) > score("", ()) + 2


@pytest.mark.parametrize("policy", ["none", "rescore", "shallow", "delayed", "interval"])
async def test_each_policy_hears_a_question(ctc, policy):
    text, beam = await hear(ctc.with_policy(policy), Speech(SAMPLES))
    assert text == SAID and min(beam["lm_calls"], 2) == {"none": 0, "rescore": 1}.get(policy, 2)


@pytest.mark.parametrize(
    "samples",
    [np.zeros(0), SAMPLES[8000:8160], np.zeros(80_000), np.random.default_rng(0).normal(0, 0.1, 80_000)],
    ids=["nothing", "10 ms", "silence", "noise"],
)
async def test_sound_without_words_gives_none(ctc, samples):
    assert (await hear(ctc, Speech(samples.astype(np.float32))))[0] == ""


async def test_interims_change_no_word_and_leave_little_for_the_final(ctc, monkeypatch):
    monkeypatch.setattr(stream, "SEARCH_FRAMES", 120)  # so that the words span several searches
    speech, encoded, features = Speech(np.tile(SAMPLES, 3)), [], ctc.model.features
    at_once, whole = await hear(ctc, Speech(speech.samples))
    for length in (20_000, len(speech.samples) - 4000):
        await hear(ctc, replace(speech, samples=speech.samples[:length]))
    monkeypatch.setattr(
        ctc.model, "features", lambda new, *more: encoded.append(len(new)) or features(new, *more)
    )
    text, beam = await hear(ctc, speech)
    assert text == at_once == " ".join([SAID] * 3)
    assert sum(encoded) < len(speech.samples) * 0.7 and whole["calls"][beam["first"] :] == beam["calls"]


async def test_a_later_stretch_goes_on_from_the_earlier_one_and_leaves_its_state_alone(ctc):
    earlier = Speech(np.tile(SAMPLES, 2))
    before = await hear(ctc, earlier)
    window = Speech(np.tile(SAMPLES, 3), notes=dict(earlier.notes), stretch_start=len(earlier.samples))
    text, beam = await hear(ctc, window)
    assert (text, beam["first"]) == (" ".join([SAID] * 3), 0)
    assert (await hear(ctc, earlier))[0] == before[0]


def test_it_is_english_only():
    with pytest.raises(AgentError, match="only English"):
        configured("stt", Selection("zh", stt="ctc"))


@pytest.mark.on_demand
def test_the_acoustic_model_agrees_with_transformers(ctc):
    import torch
    from transformers import Wav2Vec2ForCTC

    model = Wav2Vec2ForCTC.from_pretrained(store.fetch(defaults.ACOUSTIC_MODEL, CHECKPOINT_FILES))
    normalised = (SAMPLES - SAMPLES.mean()) / np.sqrt(SAMPLES.var() + 1e-7)
    with torch.no_grad():
        theirs = model(torch.tensor(normalised[None])).logits[0].log_softmax(-1).numpy()
    ours = ctc.model.log_probabilities(ctc.model.features(SAMPLES, SAMPLES))
    divergence = (np.exp(theirs) * (theirs - ours)).sum(axis=1).mean()
    assert divergence < 0.01 and np.mean(ours.argmax(axis=1) == theirs.argmax(axis=1)) >= 0.98
