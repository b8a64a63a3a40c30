"""What lessons 10 to 12 say about Lookahead, Speculative RAG and Delayed Fusion."""

import json
import math
import re
from functools import cache
from itertools import pairwise, product

import pytest

from agent.errors import AgentError
from agent.lessons.library import BUILT_IN
from agent.lessons.reading import load_lesson, parse_lesson
from agent.lessons.showing import show
from agent.lessons.texts import MISSING
from agent.recordings.log_check import checked_log

LOOKAHEAD, RAG, FUSION = "10-lookahead", "11-speculative-rag", "12-delayed-fusion"
SAID = "book a table for ben"
in_both_languages = pytest.mark.parametrize("language", ["en", "zh"])


@cache
def lesson(name, language="en"):
    return load_lesson(BUILT_IN / f"{name}.json", language)


def run(name, case, language="en", **moves):
    return next(each for each in lesson(name, language).cases if each.name == case).run(moves)


def traces(of, kind):
    return [entry["details"] for entry in of.entries if entry.get("kind") == kind]


@in_both_languages
@pytest.mark.parametrize("percent", [0, 25, 50, 75, 100])
def test_a_reply_repeats_as_much_as_its_slider_says_and_guessing_changes_no_word(language, percent):
    plain, ahead, cut = (
        run(LOOKAHEAD, c, language, repeat_percent=percent) for c in ("plain", "ahead", "cut")
    )
    assert plain.figures["reply"] == ahead.figures["reply"] == cut.figures["reply"]
    tokens = [made["generated"] for made in traces(plain, "pass")][:-1]
    prompt = set(pairwise(re.findall(r"[A-Za-z]+|\S", lesson(LOOKAHEAD, language).main_case.scenario.prompt)))
    copied = {p + n for p, pair in enumerate(pairwise(tokens)) if pair in prompt for n in (0, 1)}
    assert 100 * len(copied) / len(tokens) == percent
    for figures in (ahead.figures, cut.figures):
        saved_ms = 80 * figures["accepted"] - 10 * figures["guessed"]
        assert plain.figures["gap_ms"] - figures["gap_ms"] == saved_ms
        assert plain.figures["writing_ms"] - figures["writing_ms"] == saved_ms


@in_both_languages
def test_long_guesses_cost_where_nothing_repeats_and_the_cut_limits_the_loss(language):
    def writing_ms(case, length):
        return run(LOOKAHEAD, case, language, guess_length=length, repeat_percent=0).figures["writing_ms"]

    assert 1040 == writing_ms("ahead", 0) < writing_ms("ahead", 4) < writing_ms("ahead", 10) > 1500
    assert writing_ms("cut", 0) == writing_ms("cut", 10) < 1100


def test_the_trie_shows_the_match_that_the_guesses_follow():
    first, second, third, *_ = traces(run(LOOKAHEAD, "ahead"), "pass")
    assert [made["match"] for made in (first, second, third)] == [
        "",
        "The",
        "The museum closes early every Sunday",
    ]
    [museum] = second["trie"]["followers"]
    assert [(node["text"], node["count"]) for node in museum["next"][0]["next"]] == [
        ("late", 2),
        ("early", 2),
    ]
    assert [piece["text"] for piece in second["trie"]["prompt"] if piece["marked"]] == [" The", " The"]
    assert (second["branches"], second["guessed"], second["accepted"]) == (2, 6, 4)
    assert second["generated"] == "Sunday"


@in_both_languages
def test_one_draft_misses_the_answer_and_six_use_up_the_saving(language):
    standard = run(RAG, "standard", language).figures
    drafted = [run(RAG, "drafted", language, rag_drafts=count).figures for count in range(1, 7)]
    assert [each["cited"] for each in (standard, *drafted)] == [2, 1, 2, 2, 2, 2, 2]
    gaps = [each["gap_ms"] for each in drafted]
    assert gaps == sorted(set(gaps)) and gaps[2] < standard["gap_ms"] < gaps[5]


@in_both_languages
def test_the_verifier_overrules_two_drafts_that_agree(language):
    stages = traces(run(RAG, "drafted", language), "rag")
    found = stages[-1]
    assert (found["clusters"], found["subsets"]) == ([[0, 1, 4], [2, 3, 5]], [[0, 2], [0, 3], [1, 2]])
    wrong, same, right = found["drafts"]
    assert found["favourite"] == wrong["answer"] == same["answer"] != right["answer"] == found["answer"]
    assert math.exp(sum(right["scores"].values())) == pytest.approx(0.4 * 0.8 * 0.3 * 0.9, rel=0.01)
    assert found["passages"][1]["text"][slice(*right["span"])] == right["answer"]
    assert [len(each["drafts"] and each["drafts"][0]["scores"]) for each in stages] == [0, 0, 0, 2, 4, 4]


@pytest.mark.parametrize(
    ("width", "weight", "rescored", "fused"),
    [
        (3, 40, "pook a table fer ben", SAID),
        (7, 40, "book a table fer ben", SAID),
        (8, 40, SAID, SAID),
        (1, 40, "pook a taple fer ben", "pook a taple fer ben"),
        (10, 0, "pook a taple fer ben", "pook a taple fer ben"),
        (5, 10, "book a table fer ben", "book a table fer ben"),
        (10, 100, SAID, "book a table for ten"),
    ],
)
def test_what_each_policy_hears(width, weight, rescored, fused):
    rescore, shallow, delayed = (
        run(FUSION, case, beam_width=width, lm_weight_percent=weight).figures
        for case in ("rescore", "shallow", "delayed")
    )
    assert (rescore["words"], shallow["words"], delayed["words"]) == (rescored, fused, fused)
    assert rescore["lm_calls"] == 1 and delayed["lm_scored"] < shallow["lm_scored"]
    assert all((each["place"] == 1) == (each["words"] == SAID) for each in (rescore, shallow, delayed))


def test_the_step_that_loses_the_right_hypothesis_shows_it_below_the_beam():
    [step] = (each for each in traces(run(FUSION, "rescore"), "beam") if each["lost"])
    rows = [(row["text"], row["was"], row["right"]) for row in step["calls"][0]["hypotheses"]]
    assert step["kept"] == 3
    assert rows == [
        ("pook a tap", 0, False),
        ("pook a tab", 0, False),
        ("book a tap", 1, False),
        ("book a tab", 1, True),
    ]


@pytest.mark.parametrize(
    ("name", "places"),
    [(LOOKAHEAD, [(0, 10), (0, 100)]), (RAG, [(1, 3, 6)]), (FUSION, [(1, 3, 10), (0, 10, 100)])],
)
def test_each_step_of_a_mechanism_has_a_time_and_a_caption_of_its_own(name, places):
    shown = lesson(name, "zh")
    for values in product(*places):
        showing = show(shown, dict(zip(shown.sliders, values, strict=True)))
        assert len(showing.takeaways) >= 3
        scene = next(scene for scene in showing.scenes if scene.case is shown.main_case)
        times = [
            e["t_ms"] for e in checked_log(scene.run.entries) if e.get("kind") in ("pass", "rag", "beam")
        ]
        assert len(set(times)) == len(times) > 2 and set(times) <= {step.at_ms for step in scene.steps}
        lines = [*showing.takeaways, *(line for step in scene.steps for line in step.lines)]
        assert not [line for line in lines if any(piece.text in ("", MISSING) for piece in line)]


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        (RAG, '["rag_drafts"]', '["beam_width"]', "beam_width, so the scenario needs hearing.width"),
        (RAG, '"over": "rag_drafts"', '"over": "guess_length"', "needs guessing.guess_length"),
        (RAG, '"subsets": 3', '"subsets": 0', r"rag.subsets must be a number from 1 to 20"),
        (
            RAG,
            '"en": "Room 12"',
            '"en": "Room 9"',
            r"passages\[0\].gives.answer must be a part of the rationale",
        ),
        (
            LOOKAHEAD,
            '"guess_length": 4',
            '"guess_length": 16',
            "guessing.guess_length must be a number from 0",
        ),
        (FUSION, "[pb65]", "[pb20]", "hearing.sounds must be"),
    ],
)
def test_a_bad_script_is_refused_with_its_field(name, old, new, cause):
    text = (BUILT_IN / f"{name}.json").read_text(encoding="utf-8")
    with pytest.raises(AgentError, match=cause):
        parse_lesson(json.loads(text.replace(old, new)), "en")
