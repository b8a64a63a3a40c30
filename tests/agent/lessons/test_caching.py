import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.test import Client

from agent.lessons import lesson
from agent.lessons.library import listings


@pytest.fixture
def file(tmp_path, monkeypatch):
    """A lesson with a plot, which nobody has opened yet."""
    monkeypatch.setenv("SPECDEMO_LESSONS", str(tmp_path))
    cost = next(listing for listing in listings() if listing.name == "the-cost")
    return shutil.copyfile(cost.path, tmp_path / "mine.json")


@pytest.fixture
def runs(monkeypatch):
    made, run_callers = [], lesson.run_callers
    monkeypatch.setattr(lesson, "run_callers", lambda *args: made.append(args) or run_callers(*args))
    return made


def get(path, language="en"):
    response = Client(headers={"host": "localhost", "accept-language": language}).get(f"/lessons/mine/{path}")
    assert response.status_code == 200
    return response.text


@pytest.mark.parametrize("path", ["", "run/?broken=", "plot/"])
def test_a_second_visitor_costs_no_run(file, runs, path):
    get(path)
    first = len(runs)
    get(path)
    assert len(runs) == first > 0


def test_visitors_who_arrive_at_once_load_a_lesson_once(file):
    with ThreadPoolExecutor(8) as pool:
        loaded = set(pool.map(lambda _: listings(file.parent)[-1].lesson("en"), range(8)))
    assert len(loaded) == 1


def test_a_slider_a_language_and_an_edit_each_get_their_own_plot(file):
    written = json.loads(file.read_text(encoding="utf-8"))
    slider, value = next(iter(listings(file.parent)[-1].lesson("en").sliders.items()))
    plots = [get("plot/"), get(f"plot/?{slider}={value + 1}"), get("plot/", "zh-hans")]
    written["lesson"]["plot"]["label"] = "Edited"
    file.write_text(json.dumps(written), encoding="utf-8")
    assert len(set(plots)) == 3 and "Edited" in get("plot/")
