"""Working ahead on interims, and what a later reply takes over from a discarded draft."""

from dataclasses import replace

import pytest

from agent.simulation.scenario import REUSE
from tests.support.scripting import assert_parts_add_up, converse, heard, of, said

FINAL = "Which river runs through Cairo?"
REPLIES = [
    {"say": "The longest river is the Amazon. It is wide."},
    {"when": "Cairo", "say": "The longest river is the Nile. It is old."},
    {"when": "Paris", "say": "The Seine flows in Paris. It is old."},
]
TIMING = {"final_ms": 100, "first_token_ms": 50, "rest_ms": 320, "tts_ms": 100}


def ask(final=FINAL, interims=((500, "Which river"),), reuse="everything", timing=None, **settings):
    speech = said(0, 1500, final, interims=[{"at_ms": at_ms, "text": text} for at_ms, text in interims])
    settings = {"wait_ms": 200} | settings
    return converse(speech, replies=REPLIES, timing=TIMING | (timing or {}), settings=settings, reuse=reuse)


def test_a_repair_keeps_the_words_and_the_audio_that_stand():
    report, plain = ask(), ask(draft_on="final")
    (turn,), (first, second) = report["turns"], of(report, "draft_started")
    assert heard(report) == heard(plain)
    assert (first["ahead"], second["repairs"]) == (True, first["reply"])
    assert report["tts_texts"] == plain["tts_texts"]
    assert (turn["gap_ms"], plain["turns"][0]["gap_ms"]) == (200, 370)
    assert (turn["reused_tokens"], turn["reused_tts_characters"]) == (4, len("The longest river"))
    assert (turn["wasted_requests"], turn["wasted_tokens"], turn["wasted_tts_characters"]) == (0, 0, 0)
    assert turn["drafts"] == 1


def test_audio_for_other_words_is_never_played():
    report = ask("Which river runs through Paris?")
    (turn,) = report["turns"]
    assert heard(report) == ["The Seine flows in Paris. It is old."]
    assert not of(report, "tts_reused")
    assert (turn["reused_tokens"], turn["wasted_tokens"]) == (1, 3)
    assert turn["wasted_tts_characters"] == len("The longest river")


@pytest.mark.parametrize("wait_ms", [0, 120, 200, 500])
@pytest.mark.parametrize("interim_ms", [500, 1300, 1400, 1550])
@pytest.mark.parametrize("words", ["Which river", FINAL])
@pytest.mark.parametrize(("mode", "voice_is_free"), [("llm-tts", True), ("llm-tts", False), ("llm", True)])
def test_the_ledger_claims_no_more_than_was_saved(
    wait_ms, interim_ms, words, mode, voice_is_free, monkeypatch
):
    monkeypatch.setitem(REUSE, "everything", replace(REUSE["everything"], voice_is_free=voice_is_free))
    on, off = (ask(interims=[(interim_ms, words)], wait_ms=wait_ms, mode=m) for m in (mode, "off"))
    (turn,), (plain,) = on["turns"], off["turns"]
    assert heard(on) == heard(off)
    assert 0 <= turn["saved_ms"] <= plain["gap_ms"] - turn["gap_ms"]
    assert_parts_add_up(turn)


def test_audio_that_is_still_being_made_is_taken_over():
    report = ask(interims=[(1300, "Which river")], timing={"tts_ms": 400})
    (reused,), ready = of(report, "tts_reused"), of(report, "tts_ready")[0]
    assert reused["request"] == ready["request"]
    assert reused["t_ms"] < ready["t_ms"]


def test_a_draft_on_an_interim_stops_at_its_first_chunk_until_its_words_are_final():
    report = ask(interims=[(500, FINAL)])
    (promoted,) = of(report, "draft_promoted")
    early = [token["text"] for token in of(report, "llm_token") if token["t_ms"] < promoted["t_ms"]]
    assert "".join(early) == "The longest river is"
    assert (report["llm_requests"], report["drafts_kept"]) == (1, 1)
    assert heard(report) == [REPLIES[1]["say"]]


def test_a_draft_on_an_interim_is_kept_only_for_the_very_same_text():
    assert ask(interims=[(500, FINAL.lower())])["discards"] == ["words_changed"]


def test_working_ahead_leaves_the_budget_to_the_pauses():
    interims = [(300, "Which"), (600, "Which river"), (900, "Which river runs")]
    assert ask(interims=interims, max_drafts=1)["drafts_kept"] == 1


@pytest.mark.parametrize(
    "choice",
    [{"mode": "off"}, {"draft_on": "final"}, {"max_drafts": 0}, {"llm_delay_ms": 50}, {"reuse": "audio"}],
)
def test_nothing_is_done_ahead_where_it_is_not_wanted_or_not_free(choice):
    assert of(ask(**choice), "llm_requested")[0]["t_ms"] >= 1600


def test_a_hosted_model_gets_no_repair_but_its_audio_is_reused_across_a_pause():
    user = said(0, 500, "Which river"), said(950, 1500, "runs through Cairo?")
    report = converse(*user, replies=REPLIES, timing=TIMING, reuse="audio")
    (turn,) = report["turns"]
    assert (turn["reused_tokens"], turn["reused_tts_characters"]) == (0, len("The longest river"))
    assert report["tts_texts"].count("The longest river") == 1


def test_no_read_runs_for_an_interim():
    speech = said(0, 1500, "My booking?", interims=[{"at_ms": 200, "text": "My booking?"}])
    replies = [{"say": "It is {result}.", "tool": {"name": "look", "read_only": True}}]
    report = converse(speech, replies=replies, reuse="everything")
    assert [run["t_ms"] for run in report["tools_run"]] == [1500]
