"""Subsets and scores, with no model."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.rag.drafts import Draft, Likelihood, finalists, winner
from agent.rag.prompts import WORDINGS
from agent.rag.subsets import clusters_of, sample
from benchmarks.rag.methods import is_right


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=10), st.integers(1, 10))
def test_subsets_are_distinct_and_take_one_passage_from_each_cluster(points, wanted):
    clusters = clusters_of(np.array(points, np.float32))
    assert sorted(rank for cluster in clusters for rank in cluster) == list(range(len(points)))
    assert len(clusters) == min(2, len(set(points)))
    subsets = sample(clusters, wanted)
    assert len(set(subsets)) == len(subsets) == min(wanted, math.prod(map(len, clusters)))
    assert all(len(set(subset) & set(cluster)) == 1 for subset in subsets for cluster in clusters)
    assert subsets[0] == tuple(cluster[0] for cluster in clusters)
    assert subsets == sample(clusters, wanted)


def test_near_passages_share_a_cluster():
    assert clusters_of(np.array([[0, 1], [9, 9], [1, 0], [8, 9], [0, 0]])) == [(0, 2, 4), (1, 3)]


def draft(rationale, answer, consistency, reflection, tokens=1):
    likelihoods = (Likelihood(math.log(chance), tokens) for chance in (rationale, answer, consistency))
    return Draft("because", "so", *likelihoods, math.log(reflection))


def test_the_drafters_score_is_a_sum_and_the_highest_product_wins():
    drafts = [Draft(), draft(0.5, 0.4, 0.2, 0.2), draft(0.1, 0.2, 0.5, 0.4), draft(0.1, 0.1, 0.9, 0.3)]
    assert [math.exp(score) for score in drafts[1].scores().values()] == pytest.approx([0.9, 0.2, 0.2])
    assert winner(drafts) == 2
    assert [winner(drafts, counted=[name]) for name in ("draft", "consistency")] == [1, 3]
    assert winner([Draft()]) is winner([]) is None


def test_normalising_by_length_stops_favouring_the_short():
    drafts = [draft(0.5, 0.5, 0.5, 0.5), draft(0.1, 0.1, 0.1, 0.5, tokens=10)]
    assert (winner(drafts, by_length=False), winner(drafts)) == (0, 1)


def test_a_draft_from_a_lower_ranked_passage_needs_better_scores():
    def first_and_second(consistency):
        return [
            replace(draft(0.5, 0.5, 0.1, 0.5), rank=0),
            replace(draft(0.5, 0.5, consistency, 0.5), rank=1),
        ]

    assert [winner(first_and_second(consistency)) for consistency in (0.39, 0.41)] == [0, 1]


def test_only_the_best_different_answers_are_verified_and_only_they_can_win():
    drafts = [
        Draft(),
        *(Draft("so", answer, rank=rank) for answer, rank in [("c", 4), ("a", 1), ("a", 0), ("b", 2)]),
    ]
    assert (finalists(drafts, 2), finalists(drafts, 5)) == ([3, 4], [1, 2, 3, 4])
    drafts[4] = replace(drafts[4], reflection=-9)
    assert winner(drafts) == 4


def test_a_score_that_one_draft_lacks_counts_for_none():
    assert winner([Draft("a", "b", reflection=-2), draft(0.01, 0.01, 0.01, 0.9)]) == 1


@pytest.mark.parametrize(
    ("language", "text", "parts"),
    [
        ("en", "Because: it says so\nAnswer: In June.\nMore", ("it says so", "In June.")),
        ("en", "**Because:** it says so\n\n**Answer:** In June.", ("it says so", "In June.")),
        ("en", "Because: it runs on and on", ("", "")),
        ("en", "Because: nothing here\nAnswer: None.", ("", "")),
        ("zh", "依据: 六月考试\n回答：六月。", ("六月考试", "六月。")),
        ("zh", "没有", ("", "")),
    ],
)
def test_a_draft_falls_into_its_rationale_and_its_answer(language, text, parts):
    assert WORDINGS[language].parts(text) == parts


@pytest.mark.parametrize(
    ("answer", "reference", "right"),
    [
        ("In Amber Hall.", "the amber hall", True),
        ("In 1869.", "18", False),
        ("在琥珀礼堂。", "琥珀礼堂", True),
    ],
)
def test_an_answer_is_right_if_it_has_the_references_whole_words(answer, reference, right):
    assert is_right(answer, [reference]) == right
