"""A teacher's files, and what the pages make of them."""

import json
import re
from html import unescape

import pytest
from django.test import Client

from agent.errors import AgentError
from agent.lessons.library import listings
from agent.lessons.reading import load_lesson, parse_lesson
from agent.lessons.showing import ask, show
from tests.support.serving import ROOT

PLAIN = {
    "user": [
        {"at_ms": 0, "until_ms": 900, "text": "Tea"},
        {"at_ms": 1200, "until_ms": 2000, "text": "with milk."},
    ],
    "replies": [{"say": "Coming up."}],
}
MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SPECDEMO_LESSONS", str(tmp_path))
    return tmp_path


@pytest.fixture
def client():
    return Client(headers={"host": "localhost"})


def saying(text, **more):
    return {"lesson": {"takeaways": [{"say": text, **more}]}}


def test_a_plain_scenario_appears_with_a_question_and_narration(folder, client):
    assert "/lessons/my%20tea/" not in client.get("/lessons/").text
    (folder / "my tea.json").write_text(json.dumps(PLAIN), encoding="utf-8")
    assert "/lessons/my%20tea/" in client.get("/lessons/").text
    page = client.get("/lessons/my tea/").text
    assert re.search("data-right.*Some are kept, some discarded", page) and "the draft is discarded" in page


def test_an_edit_shows_at_the_next_reload(folder, client):
    for title in ("First", "The second"):
        (folder / "tea.json").write_text(json.dumps({**PLAIN, "title": title}), encoding="utf-8")
        assert f"<h1>{title}</h1>" in client.get("/lessons/tea/").text


def test_a_bad_file_is_named_and_the_others_still_appear(folder, client):
    (folder / "bad.json").write_text("{", encoding="utf-8")
    (folder / "right-guess.json").write_text(json.dumps(PLAIN), encoding="utf-8")
    (folder / "._bad.json").write_bytes(b"\0")
    page = client.get("/lessons/").text
    assert re.findall('class="problem">(.{25})', page) == [
        "bad.json: line 1 is not v",
        "right-guess.json: another",
    ]
    assert all(f'href="/lessons/{listing.name}/"' in page for listing in listings())
    assert client.get("/lessons/bad/").status_code == 400


def test_the_folder_is_shown_only_on_this_computer(folder, client):
    assert str(folder) in client.get("/lessons/").text
    assert str(folder) not in client.get("/lessons/", REMOTE_ADDR="192.0.2.1").text


def test_a_teachers_text_stays_text(folder, client):
    plot = {"over": "wait_ms", "label": MARKUP, "lines": [{"label": MARKUP, "value": "gap_ms"}]}
    lesson = {"summary": MARKUP, "intro": MARKUP, "plot": plot, "cases": [{"name": "a", "label": MARKUP}]}
    data = {**PLAIN, "title": MARKUP, "replies": [{"say": MARKUP}], "lesson": {**lesson, "table": ["reply"]}}
    (folder / "x.json").write_text(json.dumps(data), encoding="utf-8")
    for path in ("", "x/", "x/run/", "x/plot/"):
        page = client.get(f"/lessons/{path}").text
        assert "<img src=x" not in page and MARKUP in unescape(page), path


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_and_crlf_make_no_difference(tmp_path, encoding):
    original = listings()[2].path
    copy = tmp_path / "copy.json"
    copy.write_text(original.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert show(load_lesson(copy, "zh"), {}) == show(load_lesson(original, "zh"), {})


def test_speech_in_one_language_keeps_it_whatever_the_page_is_in():
    chinese = {"language": "zh", "user": [{**said, "text": "茶"} for said in PLAIN["user"]]}
    lesson = parse_lesson({**PLAIN, **chinese}, "en")
    assert lesson.main_case.run({}).figures["words"] == "茶茶"
    assert ask(lesson).line[0].text == "What becomes of the agent’s drafts?"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2, "novelty": 1}, "format is 2, and this specdemo reads up to 1"),
        ({"title": "x" * 100_000}, "larger than 100,000 bytes"),
        ({"user": []}, "user must have at least one stretch"),
        ({"user": [{"at_ms": 0, "until_ms": 200_000, "text": "a"}]}, "ends within 120,000 ms"),
        ({"replies": [{"say": "a " * 2400}]}, "more than 2,000 events"),
        ({"title": {"en": "Tea", "zh": 7}}, "title must be text"),
        ({"lesson": []}, "lesson must be a JSON object"),
        ({"lesson": {"caption": []}}, "lesson.'caption' is not one of"),
        ({"lesson": {"captions": [{"on": "lunch", "say": ""}]}}, r"lesson.captions\[0\].on must be one of"),
        ({"lesson": {"captions": [{"say": ""}]}}, r"lesson.captions\[0\].on is missing"),
        ({"lesson": {"sliders": ["volume"]}}, "lesson.sliders may only name"),
        ({"lesson": {"crowd": {"slots": 0}}}, "lesson.crowd.slots must be at least 1"),
        ({"lesson": {"cases": [{"name": "a"}] * 2}}, r"lesson.cases\[1\].name must be a new word"),
        (
            {"lesson": {"cases": [{"name": "a", "timing": {"tts_ms": -1}}]}},
            r"cases\[0\].*timing.tts_ms must be",
        ),
        ({"lesson": {"cases": [{"name": "a", "watch": False}]}}, "must have one to watch"),
        ({"lesson": {"question": "Why?"}}, "lesson.question and lesson.choices"),
        (
            {"lesson": {"question": "", "choices": [{"say": "", "right_if": "kept"}] * 2}},
            "exactly one .* not 2",
        ),
        ({"lesson": {"try": {"settings": {"mode": "fast"}}}}, "lesson.try.settings: mode must be"),
        (saying("{gap}"), r"takeaways\[0\].say names 'gap', which is not a figure. The nearest is gap_ms"),
        (saying("{gap_ms"), "brace without its partner"),
        (saying("{gap_ms +}"), "is not a formula"),
        (saying("{open('notes')}"), "a formula may only use"),
        (saying("{9 ** 9}"), "a formula may only use"),
        (saying("", **{"if": "event.text"}), r"takeaways\[0\].if names 'event.text'"),
    ],
)
def test_a_refusal_names_the_file_the_field_and_the_reason(tmp_path, change, cause):
    file = tmp_path / "mine.json"
    file.write_text(json.dumps({**PLAIN, **change}), encoding="utf-8")
    with pytest.raises(AgentError, match=f"mine.json: .*{cause}"):
        load_lesson(file, "zh")


@pytest.mark.parametrize("formula", ["1 / 0", "reply * 999999999", "1e308 * 10", "wasted_cost + 1"])
def test_a_formula_without_a_value_shows_a_dash(formula):
    [[piece]] = show(parse_lesson({**PLAIN, **saying(f"{{{formula}}}")}, "en"), {}).takeaways
    assert piece.text == "–"


def test_the_pause_sliders_take_predictions_along():
    first, second = PLAIN["user"]
    guessed = {
        "interims": [{"at_ms": 1500, "text": "with"}],
        "predictions": [{"at_ms": 1550, "text": "Tea with milk."}],
    }
    data = {**PLAIN, "user": [first, {**second, **guessed}], "settings": {"draft_on": "prediction"}}
    for slider in ("pause_ms", "break_in_ms"):
        entries = parse_lesson(data, "en").main_case.run({slider: 450}).entries
        assert [entry["t_ms"] for entry in entries if "prediction" in entry] == [1700]


def test_the_pause_slider_takes_interims_and_changes_along():
    first, second = PLAIN["user"]
    user = [first, {**second, "interims": [{"at_ms": 1500, "text": "with"}]}]
    lesson = parse_lesson({**PLAIN, "user": user, "changes": [{"at_ms": 2100, "note": "No milk."}]}, "en")
    entries = lesson.main_case.run({"pause_ms": 400}).entries
    assert [e["t_ms"] for e in entries if e.get("text") in ("with", "No milk.")] == [1600, 2200]


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("nothing/", 404, "no lesson called nothing"),
        ("right-guess/run/?wait_ms=99999", 400, "wait_ms must be a whole number from 0 to 1500"),
        ("the-cost/plot/?callers=0", 400, "callers must be a whole number from 1 to 16"),
        ("right-guess/run/?broken=all", 400, "broken must be one of"),
        ("wrong-guess/plot/", 404, "no plot"),
    ],
)
def test_a_bad_request_is_told_why(client, path, status, cause):
    response = client.get(f"/lessons/{path}")
    assert response.status_code == status and cause in response.text


def test_trying_it_live_opens_talk_with_the_lessons_agent_and_mode(client):
    response = client.post("/lessons/where-the-time-goes/try/")
    remembered = "&".join(cookie.value for cookie in response.cookies.values()).split("&")
    assert response.url == "/" and {"mode=off", "persona=cafe"} <= set(remembered)


def test_the_manuals_example_works():
    example = re.search(
        "```json\n(.*?)```", (ROOT / "docs/writing-lessons.md").read_text(encoding="utf-8"), re.S
    )[1]
    lesson = parse_lesson(json.loads(example), "en")
    assert [choice.right for choice in ask(lesson).choices] == [True, False]
    assert "500\xa0ms" in [piece.text for piece in show(lesson, {}).takeaways[0]]
