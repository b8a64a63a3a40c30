from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.advice.calls import Estimates, Said
from agent.advice.frameworks import FRAMEWORKS
from agent.advice.intervals import Bootstrap
from agent.advice.options import Study
from agent.advice.presenting import advice
from agent.advice.recommendation import recommend
from agent.advice.trial import Pipeline, try_turn
from agent.conversation.events import EndEstimated
from agent.conversation.settings import Settings

SILENCE = Settings(turn_detection="silence")
ENGINES = Pipeline(final_ms=100, first_token_ms=300, tts_ms=100, reply_tokens=1)
FLUENT = (Said(0, 1000, "word"),)
HESITANT = (Said(0, 1000, "word"), Said(1930, 3000, "word"))


def options_of(study, *waits_ms):
    return [one for ms in waits_ms for one in study.options_at(replace(SILENCE, wait_ms=ms), [3])]


def test_with_steady_delays_waiting_less_does_as_well_as_speculation():
    study = Study([[FLUENT], [HESITANT]], ENGINES, "en")
    waits_ms = [study.shortest_wait_ms(replace(SILENCE, mode=mode), 0) for mode in ("off", "llm", "llm-tts")]
    assert waits_ms == [550, 850, 950]
    found = recommend(options_of(study, *waits_ms), 0)
    assert (found.best.mode, found.best.wait_ms, found.best.gap_ms, found.rival.gap_ms) == (
        "off",
        550,
        950,
        950,
    )


def test_with_uneven_delays_speculation_wins_by_hiding_them():
    samples = [{"first_token_ms": 100}, {"first_token_ms": 700}]
    study = Study([[HESITANT]] * 6, ENGINES, "en", samples, draws=1)
    found = recommend(options_of(study, 750, 950), 0)
    assert (found.best.mode, found.best.wait_ms, found.best.gap_mean_ms) == ("llm-tts", 950, 950)
    assert (found.rival.mode, found.rival.wait_ms, found.rival.gap_mean_ms) == ("off", 750, 1250)
    low, high = study.sooner_interval_ms(SILENCE, found.best, found.rival)
    assert 0 < low < 300 < high < 600


@pytest.mark.parametrize(
    ("gaps_ms", "mode", "verdict"),
    [
        ((955, 960, 901), "llm-tts", "Speculation saves 54 ms"),
        ((955, 900, 880), "llm-tts", "Speculation saves 75 ms"),
        ((955, 923, 920), "off", "Speculation would save 35 ms"),
        ((955, 999, 996), "off", "speculation is no quicker: it adds 41 ms"),
    ],
)
def test_speculation_is_advised_only_if_it_saves_enough(gaps_ms, mode, verdict):
    options = options_of(Study([[HESITANT]], ENGINES, "en"), 1000)
    options = [replace(option, gap_mean_ms=ms) for option, ms in zip(options, gaps_ms, strict=True)]
    assert recommend(options).best.mode == mode
    assert verdict in " ".join(advice(options, recommend(options)))


ROW = options_of(Study([[FLUENT]], ENGINES, "en"), 500)[0]
ROWS = st.tuples(
    st.sampled_from(["off", "llm", "llm-tts"]),
    st.integers(1300, 1400),
    st.sampled_from([5.56, 6.13, 7]),
    st.sampled_from([1, 1.5, 2]),
    st.sampled_from([0, 0.05, 0.1, 0.2]),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(ROWS, min_size=1, max_size=8), st.booleans())
def test_no_row_beats_the_recommended_one_on_gap_cost_and_talk_overs(rows, priced):
    options = [
        replace(
            ROW,
            mode=mode,
            gap_mean_ms=ms,
            cost_per_1000_turns=cost if priced else None,
            requests=requests,
            talk_over_share=share,
        )
        for mode, ms, cost, requests, share in rows
    ]
    best = recommend(options).best
    assert (best is None) == all(option.talk_over_share > 0.1 for option in options)

    def counts(option):
        return np.array(
            [option.gap_mean_ms, option.cost_per_1000_turns or option.requests, option.talk_over_share]
        )

    for option in options if best else ():
        assert (counts(option) > counts(best)).any() or (counts(option) == counts(best)).all()


def test_speculation_that_is_quicker_and_cheaper_wins_by_any_margin():
    off = replace(ROW, wait_ms=200, gap_mean_ms=1359, cost_per_1000_turns=6.13)
    llm = replace(ROW, mode="llm", gap_mean_ms=1348, cost_per_1000_turns=5.56)
    assert recommend([off, llm]).best is llm


@pytest.mark.parametrize(("limit", "wait_ms"), [(0.25, 200), (0.24, 1000)])
def test_the_limit_decides_the_wait(limit, wait_ms):
    options = options_of(Study([[FLUENT] * 3, [HESITANT]], ENGINES, "en"), 200, 1000)
    assert recommend(options, limit).best.wait_ms == wait_ms
    assert recommend([one for one in options if one.wait_ms == 200], 0.24).best is None


def test_every_option_meets_the_same_delays_and_the_seed_chooses_them():
    samples = [{"first_token_ms": ms} for ms in range(600, 900)]

    def gaps_ms(seed):
        return [one.gap_ms for one in options_of(Study([[FLUENT]], ENGINES, "en", samples, seed, 1), 300)]

    off, llm, both = gaps_ms(0)
    assert off - llm == off - both == 300 - 100
    assert gaps_ms(0) == [off, llm, both] != gaps_ms(1)


def test_a_fluent_turn_gets_the_delays_of_fluent_turns():
    samples = 10 * [{"final_ms": 150, "after_pause": 0}, {"final_ms": 1400, "after_pause": 1}]
    gaps_ms = [
        options_of(Study([[turn]], ENGINES, "en", samples), 1000)[0].gap_mean_ms
        for turn in (FLUENT, HESITANT)
    ]
    assert gaps_ms == [1000 + 400, 1400 + 400]


def test_a_turn_that_was_talked_over_has_no_part_in_the_gap():
    (off, *_) = options_of(Study([[HESITANT]], ENGINES, "en"), 200)
    assert (off.talk_overs, off.gap_ms) == (1, None)


def test_a_wait_runs_on_until_the_next_sound_is_noticed():
    noticed_late = (HESITANT[0], replace(HESITANT[1], onset_ms=50))
    settings = replace(SILENCE, wait_ms=950)
    assert [
        try_turn(turn, settings, [ENGINES] * len(turn), "en").talked_over for turn in (HESITANT, noticed_late)
    ] == [
        False,
        True,
    ]


@pytest.mark.parametrize(("detector", "gap_ms"), [("words", 1200), ("eager", 660), ("adaptive", 1500)])
def test_each_detector_gets_its_own_estimate(detector, gap_ms):
    estimates = Estimates(EndEstimated("", 0.9), EndEstimated("", 1e-9, 1e-9, 0))
    turn = (Said(0, 1000, "Book a table", estimates=estimates),)
    assert (
        try_turn(turn, Settings(wait_ms=1200, turn_detection=detector), [ENGINES] * len(turn), "en").gap_ms
        == gap_ms
    )


def test_intervals_count_recordings_and_not_turns():
    gaps_ms = np.repeat([500.0, 600, 700, 800, 900], 40)
    by_caller, by_turn = Bootstrap(np.repeat(range(5), 40), 0), Bootstrap(range(200), 0)
    assert by_caller.interval(by_caller.medians(gaps_ms)) == (500, 900)
    assert by_turn.interval(by_turn.means(gaps_ms)) == pytest.approx((680, 720), abs=3)
    assert by_turn.share_interval(np.zeros(200), 200) == (0, 0.019)
    assert Bootstrap([0, 1, 2, 3], 0).interval(gaps_ms) is None


def test_livekit_gets_the_same_settings_in_its_own_names():
    code = "\n".join(
        FRAMEWORKS["livekit"].code(replace(SILENCE, mode="llm", wait_ms=650, max_drafts=3), 8000)
    )
    drafting = {"enabled": True, "preemptive_tts": False, "max_retries": 3, "max_speech_duration": 8}
    assert eval(code, {"AgentSession": dict})["turn_handling"] == {
        "turn_detection": "vad",
        "endpointing": {"min_delay": 0.65},
        "preemptive_generation": drafting,
    }
