from dataclasses import replace

import pytest

from agent.compare.comparison import outcome_of, runs_for, summaries, verdict
from agent.compare.fairness import start_afresh
from agent.conversation.settings import Settings
from agent.engines.protocols import Chat, Job
from agent.personas.registry import PERSONAS
from agent.text.chat import Message
from tests.support.scripting import converse, said

WRONG_GUESS = (said(0, 1000, "A table for two"), said(1900, 3000, "at eight"))


def outcomes_at(*waits_ms):
    outcomes = []
    for settings in runs_for(Settings(), waits_ms):
        report = converse(*WRONG_GUESS, settings={"mode": settings.mode, "wait_ms": settings.wait_ms})
        outcomes.append(outcome_of(report, settings))
    return outcomes


def test_each_run_is_measured_against_off_at_its_own_wait():
    outcomes = outcomes_at(500, 1000)
    assert [run.gap_ms for run in outcomes] == [1100, 700, 600, 1600, 1200, 1000]
    assert [row.saved_ms for row in summaries(outcomes)] == [None, 400, 500, None, 400, 600]
    assert [run.talk_overs for run in outcomes] == [0, 1, 1, 0, 0, 0]
    assert [run.total["wasted_requests"] for run in outcomes[3:]] == [0, 1, 1]


def test_every_second_repeat_goes_backwards():
    first, second, third = (runs_for(Settings(), [300, 600], repeat) for repeat in (1, 2, 3))
    assert first == third == second[::-1] and (second[0].mode, second[0].wait_ms) == ("llm-tts", 600)


def test_repeats_give_the_median_and_the_spread():
    off, llm, _ = outcomes_at(1000)
    runs = [
        *(replace(off, gap_ms=1600), replace(llm, gap_ms=1200)),
        *(replace(llm, gap_ms=2000, talk_overs=2, reply=""), replace(off, gap_ms=1700)),
        *(replace(off, gap_ms=1500), replace(llm, gap_ms=1250)),
        replace(llm, gap_ms=None, errors=["The voice failed."]),
    ]
    without, drafted = summaries(runs)
    assert (without.gap_ms, without.gap_range_ms, without.saved_ms) == (1600, (1500, 1700), None)
    assert (drafted.gap_ms, drafted.gap_range_ms, drafted.runs) == (1250, (1200, 2000), 4)
    assert (drafted.saved_ms, drafted.saved_range_ms) == (350, (-300, 400))
    assert (drafted.talk_overs, drafted.reply, drafted.errors) == (1, llm.reply, ["The voice failed."])
    assert summaries(runs[:2])[1].gap_range_ms is None


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "same"),
        ({"reply": "No."}, "different"),
        ({"reply": "No.", "text": "A table for ten"}, "heard_differently"),
        ({"reply": "No.", "talk_overs": 1}, "talked_over"),
        ({"gap_ms": None}, "unanswered"),
        ({"errors": ["The voice failed."]}, "unanswered"),
    ],
)
def test_the_verdict_says_why_replies_differ(changes, expected):
    *others, last = outcomes_at(1000)
    assert verdict([*others, replace(last, **changes)]) == expected


@pytest.mark.parametrize("repeats", [1, 20])  # a long tail is forked, where a short one is overwritten
async def test_a_run_finds_the_prompt_read_but_none_of_the_last_runs_words(engines, repeats):
    opening, local = PERSONAS["assistant"].opening("en"), engines.llm
    words = Message("user", "Which river runs through Budapest? " * repeats)
    await engines.llm.prepare(Chat((*opening, words)), Job())
    prompt = local.tokenizer.unfinished([*opening, Message("user", "")])
    one_word_more = local.tokenizer.unfinished([*opening, words])[: len(prompt) + 1]
    assert local.prefixes.holds(one_word_more)
    await start_afresh(engines.llm, opening)
    assert local.prefixes.holds(prompt) and not local.prefixes.holds(one_word_more)
