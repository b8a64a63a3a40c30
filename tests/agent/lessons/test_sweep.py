"""Wherever the sliders stand, a lesson says nothing that is empty or reads as a mistake."""

import json
import random
import re

import pytest

from agent.lessons.broken import BROKEN
from agent.lessons.library import listings
from agent.lessons.reading import load_lesson, parse_lesson
from agent.lessons.showing import ask, show
from agent.lessons.sliders import SLIDERS
from specdemo.lessons.labels import NO_BUG
from tests.support.serving import ROOT

RANDOM_POSITIONS = 4
LISTINGS = {listing.name: listing for listing in listings() if not listing.lesson("en").mechanisms}
FAULTS = {
    "a missing figure": r"<(–|)>",
    "a negative figure": r"<-\d",
    "a plural after one": r"<1> (?!is|starts)\w+s\b",
    "a saving of nothing": r"([Ss]ave[sd]:?|saving is|节省了?|早了|早开始了) <0 ms>|<0 ms> (sooner|shorter)",
    "a figure against itself": r"<([^>]+)>[^<.。]*(against|instead of|than the|而不是|则是) <\1>",
}


def faults_in(lines):
    marked = ("".join(f"<{p.text}>" if p.is_figure else p.text for p in line) for line in lines)
    texts = [text.replace("\xa0", " ") for text in marked]
    return [(fault, text) for text in texts for fault, pattern in FAULTS.items() if re.search(pattern, text)]


def lines_of(showing):
    steps = [step for scene in showing.scenes if scene.case.watch for step in scene.steps]
    return [*showing.takeaways, *(line for step in steps for line in step.lines)]


def positions(lesson, seed):
    """Each slider's ends, all at one end, and some at random."""
    ranges = {name: range(s.lowest, s.highest + 1, s.step) for name in lesson.sliders if (s := SLIDERS[name])}
    chance = random.Random(seed)
    yield from ({name: places[end]} for name, places in ranges.items() for end in (0, -1))
    yield from ({name: places[end] for name, places in ranges.items()} for end in (0, -1))
    for _ in range(RANDOM_POSITIONS):
        yield {name: chance.choice(places) for name, places in ranges.items()}


@pytest.mark.parametrize("name", LISTINGS)
def test_every_position_has_a_takeaway_and_no_faulty_sentence(name):
    """The languages take turns, since both have the same conditions and figures."""
    lessons = [LISTINGS[name].lesson(language) for language in ("en", "en", "zh")]
    for number, moves in enumerate(positions(lessons[0], name)):
        showing = show(lessons[number % len(lessons)], moves)
        assert showing.takeaways and faults_in(lines_of(showing)) == [], moves


@pytest.mark.parametrize("name", LISTINGS)
def test_every_broken_safeguard_shows_a_bug_or_says_why_not(name):
    for broken in BROKEN:
        showing = show(LISTINGS[name].lesson("en"), {}, broken)
        assert bool(showing.bugs) != (showing.no_bug in NO_BUG), broken
        assert faults_in(lines_of(showing)) == [], broken


def test_the_default_texts_fit_every_plain_scenario():
    for path in sorted(ROOT.glob("tests/scenarios/*/*.json")):
        lesson = load_lesson(path, "en")
        showing = show(lesson, {})
        assert len(showing.takeaways) == 1 and faults_in([ask(lesson).intro, *lines_of(showing)]) == [], path


@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        ("conversation/echo", "The microphone picks up: “we open at noon”", "You say: “we open"),
        (
            "conversation/cough-before-reply",
            "You hear the reply, 700 ms after you stopped",
            "The transcript is now final",
        ),
        ("speculation/no-final", "You say: “Book a table for two”", "a sound with no words"),
        ("speculation/dictation", "the budget allows none", "no time was left"),
    ],
)
def test_the_narration_tells_what_happened(name, said, unsaid):
    lines = lines_of(show(load_lesson(ROOT / f"tests/scenarios/{name}.json", "en"), {}))
    story = "\n".join("".join(piece.text for piece in line) for line in lines).replace("\xa0", " ")
    assert said in story and unsaid not in story


def test_each_kind_of_fault_is_found():
    faulty = [
        "{wasted_cost}",
        "{0 - gap_ms}",
        "{kept} drafts",
        "It saves {0} ms",
        "{gap_ms} ms, against {gap_ms} ms",
    ]
    data = json.loads(LISTINGS["right-guess"].path.read_text(encoding="utf-8"))
    data["lesson"]["takeaways"] = [{"say": text} for text in faulty]
    assert [fault for fault, _ in faults_in(show(parse_lesson(data, "en"), {}).takeaways)] == list(FAULTS)
