"""The search and its policies, on toy frames and with a toy language model."""

import itertools
import math
import zlib
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.fusion.beam import greedy, worth_trying
from agent.fusion.policies import POLICIES, Fusion, Policy, every
from agent.fusion.search import Search, to_the_end
from agent.lessons.mechanisms.scripted_fusion import ScriptedSounds

LETTERS = ("", " ", "a", "b")
FRAME = st.tuples(*[st.floats(0.01, 1)] * 4).map(
    lambda weights: {letter: math.log(w / sum(weights)) for letter, w in zip(LETTERS, weights, strict=True)}
)
SHORT, LONG = st.lists(FRAME, max_size=5), st.lists(FRAME, min_size=10, max_size=40)


class Toy:
    def __init__(self):
        self.asked = []

    def tokens_in(self, text):
        return len(text.split())

    def score(self, text, ended):
        words = ["", *text.split(), *["end"] * ended]
        return -sum(zlib.crc32(repr(pair).encode()) % 997 / 200 for pair in itertools.pairwise(words))

    def scores(self, texts, *, ended):
        self.asked.append(list(texts))
        yield
        return [self.score(text, ended) for text in texts]


def searched(frames, *fusion, **more):
    search = Search(Fusion(*fusion, **more), Toy())
    to_the_end(search.advance(frames))
    return to_the_end(search.finish()), search


def brute_force(frames):
    chances = defaultdict(float)
    for path in itertools.product(LETTERS, repeat=len(frames)):
        text = " ".join("".join(letter for letter, _ in itertools.groupby(path)).split())
        chances[text] += math.exp(sum(frame[letter] for frame, letter in zip(frames, path, strict=True)))
    return chances


@given(SHORT, st.sampled_from(list(POLICIES)))
def test_a_beam_that_prunes_nothing_equals_brute_force(frames, policy):
    _, search = searched(frames, POLICIES[policy], 0.7, 1.1, width=10**4)
    expected = {
        text: math.log(chance)
        + (policy != "none") * (0.7 * Toy().score(text, True) + 1.1 * len(text.split()))
        for text, chance in brute_force(frames).items()
    }
    assert {each.whole_words: each.total for each in search.beam} == pytest.approx(expected)


@given(LONG, st.sampled_from(list(POLICIES)))
def test_with_no_weight_fusion_equals_the_plain_beam(frames, policy):
    assert searched(frames, POLICIES[policy], 0, 0)[1].beam == searched(frames, POLICIES["none"])[1].beam


@given(LONG)
def test_never_fusing_equals_rescoring_the_plain_beam(frames):
    def rescored(each):
        return each.acoustic + 0.5 * Toy().score(each.whole_words, True) + 1.5 * len(each.text.split())

    best = max(map(rescored, searched(frames, POLICIES["none"])[1].beam))
    for policy in (POLICIES["rescore"], Policy(after_pruning=lambda since: False), every(1000)):
        assert searched(frames, policy)[1].beam[0].total == pytest.approx(best)


@given(LONG, st.integers(1, 16))
def test_calls_stay_within_the_conditions_bound_and_are_about_survivors(frames, interval):
    _, timed = searched(frames, every(interval), width=4)
    assert len(timed.scorer.asked) == len(timed.calls) <= len(frames) // interval + 1
    _, delayed = searched(frames, POLICIES["delayed"], width=4)
    assert len(delayed.calls) <= min(len(each.text.split()) for each in delayed.beam) + 1
    assert all(len(texts) <= 4 for texts in timed.scorer.asked + delayed.scorer.asked)


def test_the_language_model_sees_only_whole_words():
    frames = [{letter: 0} for letter in "ab ba ab"]
    text, search = searched(frames, every(1))
    assert search.scorer.asked == [["ab"], ["ab ba"], ["ab ba ab"]] and text == "ab ba ab"


def test_a_held_letter_is_one_and_a_blank_makes_two():
    frames = [{letter: 0} for letter in ("a", "a", "", "a", " ", "", " ", "b")]
    assert searched(frames)[0] == "aa b" == " ".join(greedy(frames)[0].split())


def test_fusing_in_time_keeps_a_word_that_rescoring_has_lost():
    hearing = ScriptedSounds("[pb]ig [pb]ad [pb]at", frozenset({"big", "bad", "bat"}), width=2)
    texts = {policy: hearing.traces(policy, 1000)[-1][1]["text"] for policy in ("none", "rescore", "delayed")}
    assert texts["none"] == "pig pad pat" and texts["rescore"] != texts["delayed"] == "big bad bat"


@pytest.mark.parametrize("policy", POLICIES)
def test_words_that_the_model_dislikes_are_not_glued_together(policy):
    clear_space = {" ": math.log(0.95), "": math.log(0.05)}
    frames = [{"a": 0}, {"b": 0}, clear_space] * 15
    text, _ = searched(map(worth_trying, frames), POLICIES[policy], language_weight=5)
    assert text.split() == ["ab"] * 15
