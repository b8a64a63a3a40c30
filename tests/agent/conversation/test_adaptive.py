"""The wait that follows the chance of an end, and what happens when it was too short."""

import pytest

from agent.conversation import events
from agent.conversation.machine import Conversation
from agent.conversation.outbox import Record
from agent.conversation.settings import Settings
from agent.conversation.wait.chance import chance_of, signs_of
from agent.conversation.wait.length import adaptive_ms
from agent.recordings.log_check import checked_log
from agent.text.questions import answers
from tests.support.scripting import converse, heard, of, said

ADAPTIVE = {"turn_detection": "adaptive"}
QUICK = {"first_token_ms": 100, "tts_ms": 100}
SORRY = "I am sorry, I did not catch all of that."
REPLIES = [{"say": SORRY}, {"when": "Kenya", "say": "Nairobi."}]
WHAT = said(0, 1000, "What?", end_chance=0.99)  # its reply sounds from 1250 ms


def last_wait(*user, **options):
    wait = of(converse(*user, **{"settings": ADAPTIVE} | options), "wait_started")[-1]
    return wait | {"ms": wait["until_ms"] - wait["from_ms"]}


def test_the_wait_shrinks_from_the_longest_as_the_chance_grows():
    waits = [last_wait(said(0, 1000, "One tea", end_chance=chance)) for chance in (0, 0.1, 0.3, 0.5, 1)]
    lengths, chances = ([wait[key] for wait in waits] for key in ("ms", "confidence"))
    assert lengths == sorted(set(lengths), reverse=True) and (lengths[0], lengths[-1]) == (1500, 250)
    assert chances == sorted(chances)
    assert (waits[0]["reasons"], waits[-1]["reasons"]) == (["detector_holds"], ["detector_ends"])


@pytest.mark.parametrize(
    ("language", "whole", "broken", "cue"),
    [("en", "Are you open?", "I would like a", "a"), ("zh", "你们开门吗？", "我想订位，然后", "然后")],
)
def test_the_words_alone_set_the_wait(language, whole, broken, cue):
    short, long = (last_wait(said(0, 1000, text), language=language) for text in (whole, broken))
    assert short["ms"] < 500 < long["ms"]
    assert (short["reasons"], long["reasons"], long["cue"]) == (["words_complete"], ["words_unfinished"], cue)


def test_the_wait_is_shortest_only_when_the_signs_agree():
    def wait_ms(can_act=False, **signs):
        clear = {"probability": 0.5, "fade_db": 14, "closing": 0.97}
        estimate = events.EndEstimated("Where is the nearest railway station?", **clear | signs)
        return adaptive_ms(chance_of(signs_of(estimate, "")), Settings(), can_act)

    assert wait_ms() == 250
    assert wait_ms(can_act=True) == 375
    assert wait_ms(closing=0.3) > 500
    assert wait_ms(fade_db=2) > 500


def test_the_agents_question_sets_the_wait():
    answer, other = (
        last_wait(said(0, 1000, "A table."), said(5000, 6000, text), say="Fine. How many people?")
        for text in ("Four.", "Let me think.")
    )
    assert answer["ms"] < 500 < other["ms"]
    assert (answer["reasons"], other["reasons"]) == (["answers_question"], ["awaits_answer"])


@pytest.mark.parametrize(
    ("line", "words", "expected"),
    [
        ("What time?", "At 7 pm", True),
        ("Noted. Shall I book it?", "Yes, please.", True),
        ("Shall I book it?", "No, make it", None),
        ("How many? Never mind.", "Two", None),
        ("How many is hard to say. Why?", "Two", None),
        ("请问几位？", "两位", True),
        ("请问几位？", "我看一下", False),
        ("需要预订吗？", "好的。", True),
    ],
)
def test_a_question_calls_for_a_kind_of_answer(line, words, expected):
    assert answers(line, words) is expected


def test_the_wait_holds_for_the_estimate_but_not_for_ever():
    def confirmed(at_ms, event):
        machine = Conversation(Settings(turn_detection="adaptive"))
        machine.handle(events.SpeechStarted(1, 0), 0, 0)
        machine.handle(events.SpeechEnded(1, 1000), 1140, 1140)
        outputs = machine.handle(events.Transcript(1, "Are you open?", final=True), 1600, 1600)
        assert outputs[-1].heard_ms == 2000
        outputs += machine.handle(event, at_ms, at_ms)
        return any(isinstance(output, Record) and output.kind == "turn_confirmed" for output in outputs)

    assert not confirmed(1999, events.AlarmRang())
    assert confirmed(2000, events.AlarmRang())
    assert confirmed(1610, events.EndEstimated("Are you open?", None))
    assert not confirmed(2000, events.EndEstimated("Are you open?", None, detector=0.001))


def test_going_on_over_an_early_reply_continues_the_turn():
    rest = said(2000, 3000, "is the capital of Kenya?")
    report = converse(WHAT, rest, replies=REPLIES, timing=QUICK, settings=ADAPTIVE)
    assert [line["text"] for line in report["history"]] == ["What? is the capital of Kenya?", "Nairobi."]
    assert [(e["action"], e["t_ms"]) for e in of(report, "playback")][1] == ("pause", 2000)
    early = of(report, "reply_finished")[0]
    assert (early["outcome"], early["heard"]) == ("dropped", "I am")
    (turn,) = report["turns"]
    assert turn["gap_ms"] == turn["confirmed_ms"] - 3000
    assert (turn["used_tokens"], turn["wasted_tokens"]) == (1, len(SORRY.split()))
    assert len(checked_log(report["events"])) == len(report["events"])


@pytest.mark.parametrize(
    ("detection", "at_ms", "tool"),
    [("eager", 2000, None), ("adaptive", 2501, None), ("adaptive", 2000, "book")],
)
def test_otherwise_it_is_a_new_turn(detection, at_ms, tool):
    first = {"say": SORRY} | ({"tool": {"name": tool, "arguments": {}}} if tool else {})
    user = WHAT, said(at_ms, 3000, "Kenya")
    report = converse(
        *user, replies=[first, REPLIES[1]], timing=QUICK, settings={"turn_detection": detection}
    )
    assert [turn["text"] for turn in report["turns"]] == ["What?", "Kenya"]


@pytest.mark.parametrize("sound", ["Mm-hm.", "I am", ""])
def test_a_murmur_an_echo_or_noise_does_not_continue_the_turn(sound):
    report = converse(WHAT, said(2000, 2300, sound), replies=REPLIES, timing=QUICK, settings=ADAPTIVE)
    assert heard(report) == [SORRY]


@pytest.mark.parametrize(
    ("question", "answer"), [("Shall I book it?", "Mm-hm."), ("How many people?", "Two.")]
)
def test_a_quick_answer_to_the_reply_is_a_new_turn(question, answer):
    report = converse(WHAT, said(2100, 2400, answer), say=question, timing=QUICK, settings=ADAPTIVE)
    assert [turn["text"] for turn in report["turns"]] == ["What?", answer]


def test_the_recogniser_keeps_the_turn_while_it_may_go_on():
    machine = Conversation(Settings(turn_detection="adaptive"))
    for event in (
        events.SpeechStarted(1, 0),
        events.SpeechEnded(1, 1000),
        events.Transcript(1, "What?", True),
    ):
        machine.handle(event, 1000, 1000)
    machine.handle(events.AlarmRang(), 1500, 1500)
    machine.reply.speaker.started = True
    status, *_ = machine.handle(events.AlarmRang(), 1500, 1500)
    assert [stretch.id for stretch in status.unanswered] == [1]
    status, *_ = machine.handle(events.AlarmRang(), 2501, 2501)
    assert status.unanswered == ()


def test_a_chinese_particle_ends_a_turn_as_a_question_mark_does():
    bare, closed = (last_wait(said(0, 1000, text), language="zh") for text in ("你们开门", "你们开门吗"))
    assert closed["ms"] < bare["ms"]
