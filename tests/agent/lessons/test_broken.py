"""Each safeguard, switched off, lets its bug through; and only a lesson can switch it off."""

import subprocess
import sys
from dataclasses import replace

import pytest

from agent import load_scenario, simulate
from agent.conversation.settings import Settings
from agent.errors import AgentError
from agent.lessons.broken import BROKEN
from agent.lessons.bugs import bugs_in
from agent.lessons.crowd import Crowd, run_callers
from agent.lessons.library import listings
from agent.lessons.showing import show
from tests.support.serving import ROOT

LESSONS = {listing.name: listing.lesson("en") for listing in listings()}
SCENARIOS = [load_scenario(path) for path in sorted(ROOT.glob("tests/scenarios/*/*.json"))]
BUGS = {"play-early": "wrong_draft_played", "skip-check": "stale_draft_kept", "tools-early": "wrong_tool_ran"}


def events(run, kind):
    return [entry for entry in run.entries if entry["type"] == kind]


def test_playing_early_talks_over_the_user_with_the_wrong_reply():
    run = LESSONS["wrong-guess"].main_case.run({}, "play-early")
    sound = events(run, "chunk_started")[0]
    assert events(run, "speech_started")[1]["t_ms"] < sound["t_ms"] < events(run, "speech_ended")[1]["t_ms"]
    assert sound["reply"] == events(run, "draft_discarded")[0]["reply"]
    assert [bug["text"] for bug in bugs_in(run.entries)] == ["For what time?"]
    assert run.figures["gap_ms"] == 600  # of the reply that was confirmed, whatever sounded before it


def test_a_right_guess_played_early_beats_the_wait_and_shows_no_bug():
    run = LESSONS["right-guess"].main_case.run({"wait_ms": 1500}, "play-early")
    assert (run.figures["gap_ms"], bugs_in(run.entries)) == (600, [])


def test_skipping_the_check_gives_the_reply_to_something_else():
    replies = [
        (case.run({}).figures["reply"], case.run({}, "skip-check").figures["reply"])
        for case in LESSONS["the-check"].cases
    ]
    assert replies == [
        ("Two, of course.", "Two, of course."),
        ("Ten, of course.", "Two, of course."),
        ("Sorry, it has just closed.", "Yes, it is open."),
        ("Sorry, bookings are closed.", "I will book that."),
    ]


def test_running_tools_early_books_both_tables_and_tells_of_one():
    run = LESSONS["tools-wait"].main_case.run({}, "tools-early")
    assert [call["arguments"]["people"] for call in events(run, "tool_started")] == [2, 4]
    assert run.figures["reply"] == "Booked for four."
    assert [bug["tool"] for bug in bugs_in(run.entries)] == ["book_table(2)"]


def test_an_act_that_is_marked_as_a_read_is_a_bug_and_a_discarded_read_is_none():
    [(scene, step)] = show(LESSONS["early-tools"], {}, "tools-early").bugs
    assert scene.run.figures["tools_run"] == 2
    assert [piece.text for piece in step.lines[0] if piece.is_figure] == ["get_ticket(2)"]


def test_a_lesson_whose_tools_all_read_says_why_marking_them_is_no_bug():
    lesson = LESSONS["early-tools"]
    assert show(replace(lesson, cases=lesson.cases[:2]), {}, "tools-early").no_bug == "only_reads"


def test_playing_early_tells_of_a_result_that_never_comes():
    runs = {case.name: case.run({}, "play-early") for case in LESSONS["early-tools"].cases}
    [bug] = bugs_in(runs["surprise"].entries)
    assert (bug["type"], bug["text"]) == ("wrong_follow_up_played", "You have the window table.")


def test_a_stale_draft_that_is_kept_names_the_call_that_ran():
    [(_, step)] = show(LESSONS["tools-wait"], {}, "skip-check").bugs
    figures = [piece.text for line in step.lines for piece in line if piece.is_figure]
    assert figures[-2:] == ["book_table(2)", "Booked for four."]


@pytest.mark.parametrize(
    ("name", "moves", "broken", "reason"),
    [
        ("where-the-time-goes", {}, "skip-check", "no_draft"),
        ("right-guess", {}, "play-early", "all_kept"),
        ("right-guess", {}, "skip-check", "nothing_changed"),
        ("wrong-guess", {}, "tools-early", "no_call"),
        ("wrong-guess", {"first_token_ms": 1500}, "play-early", "discarded_without_audio"),
        ("tools-wait", {}, "play-early", "only_calls"),
        ("tools-wait", {"first_token_ms": 1500, "pause_ms": 50}, "tools-early", "discarded_without_call"),
        ("wrong-guess", {"pause_ms": 700}, "play-early", "other_turns"),
        ("wrong-guess", {}, "play-early", None),
    ],
)
def test_a_broken_safeguard_with_no_bug_gives_the_reason_for_that_run(name, moves, broken, reason):
    assert show(LESSONS[name], moves, broken).no_bug == reason


def test_the_page_gives_that_reason(client):
    page = client.get("/lessons/wrong-guess/run/?broken=tools-early", headers={"host": "localhost"}).text
    assert "because no draft proposed a tool call" in page


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("tools-wait/run/?broken=tools-early&pause_ms=1000", "Both tables are booked"),
        ("speculative-rag/run/?broken=skip-check&rag_drafts=1", "is wrong"),
        ("delayed-fusion/run/?broken=play-early&lm_weight_percent=100", "This weight is too high"),
    ],
)
def test_a_result_that_is_wrong_with_no_bug_is_still_explained(client, address, said):
    page = client.get(f"/lessons/{address}", headers={"host": "localhost"}).text
    assert said in page
    assert "Nothing went wrong" not in page


def test_a_takeaway_that_the_break_changes_is_left_out():
    takeaways = show(LESSONS["tools-wait"], {"pause_ms": 1000}, "tools-early").takeaways
    assert [line[0].text.split()[0] for line in takeaways] == ["Calls", "Both"]  # and not the saving


def test_a_right_draft_that_talks_over_the_user_is_a_bug_with_no_negative_gap(client):
    run = LESSONS["predicting-the-ending"].cases[1].run({}, "play-early")
    assert [bug["type"] for bug in bugs_in(run.entries)] == ["talked_over"]
    assert events(run, "ledger")[-1]["turn"]["gap_ms"] == 0
    page = client.get("/lessons/predicting-the-ending/run/?broken=play-early", headers={"host": "localhost"})
    assert "<b>Talks over you</b>" in page.text


def test_a_broken_machine_checks_punctuation_as_the_intact_one_does():
    spelling = LESSONS["the-check"].cases[0]
    assert spelling.run({}, "tools-early").figures["discarded"] == 0


@pytest.mark.parametrize("name", [name for name, lesson in LESSONS.items() if lesson.breaks])
def test_a_lesson_that_offers_to_break_a_safeguard_shows_its_bug(name):
    lesson = LESSONS[name]
    assert show(lesson, {}, lesson.breaks).bugs and not show(lesson, {}).bugs


@pytest.mark.parametrize("broken", BROKEN)
def test_over_all_scenarios_a_broken_machine_has_its_own_bug_and_no_other(broken):
    logs = [run_callers(scenario, Crowd(), broken)[0] for scenario in SCENARIOS]
    assert {bug["type"] for log in logs for bug in bugs_in(log)} == {BUGS[broken]}


def test_a_lone_caller_is_the_plain_simulator_and_has_no_bug():
    for scenario in SCENARIOS:
        [log] = run_callers(scenario, Crowd())
        assert log == simulate(scenario)["events"] and bugs_in(log) == [], scenario.title


def test_the_talk_socket_takes_no_setting_that_breaks_anything():
    with pytest.raises(AgentError, match="no setting 'broken'"):
        Settings().changed({"broken": "play-early"})


def test_the_sockets_never_load_the_broken_machines():
    script = "import sys, specdemo.asgi; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert "agent.live.runner" in modules and "agent.lessons.broken" not in modules
