"""What `export_lessons` writes, and what it leaves alone. tests/browser/test_lessons.py opens the site."""

import gzip
import io
import json
import re
from urllib.parse import unquote

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from agent.audio.files import read_audio
from agent.audio.pcm import HEARING_RATE
from specdemo.lessons.export.site import chosen_listings

TEA = {"user": [{"at_ms": 0, "until_ms": 900, "text": "Tea."}], "replies": [{"say": "Coming right up."}]}


@pytest.fixture
def own(tmp_path, monkeypatch):
    """Writes a teacher's lessons. Without sliders they have few runs."""
    (folder := tmp_path / "own").mkdir()
    monkeypatch.setenv("SPECDEMO_LESSONS", str(folder))

    def write(*names, sliders=()):
        for name in names:
            (folder / f"{name}.json").write_text(json.dumps({**TEA, "lesson": {"sliders": sliders}}))
        return folder

    return write


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def export(folder, *names, voice=False, **streams):
    printed = io.StringIO()
    options = {"lesson": list(names), "no_voice": not voice, "json": True}
    call_command("export_lessons", folder, **options, stdout=printed, **streams)
    return json.loads(printed.getvalue())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_odd_names_get_pages_whose_links_all_lead_to_files(own, out, tmp_path):
    names = ["我的 课#1", "100% a&b's", "static", "index.html", "index"]
    own(*names)
    report = export(out, *names)
    pages = [path for path in out.rglob("*.html") if path.is_file()]
    assert report["pages"] == len(pages) == 2 * len(names) + 3
    assert report["bytes"] == sum(len(data) for path, data in contents(out).items() if path.name[0] != ".")
    assert (out / ".nojekyll").exists()
    for page in pages:
        text = page.read_text(encoding="utf-8")
        assert str(tmp_path) not in text
        for link in re.findall(r'(?:href|src|action)="([^"]*)"', text):
            assert not link.startswith("/") and (page.parent / unquote(link)).is_file()
    assert "我的 课#1" in (out / "zh/index.html").read_text(encoding="utf-8")


def test_a_number_chooses_a_built_in_lesson_unless_it_is_a_lessons_name(own):
    own("4")
    assert [listing.name for listing in chosen_listings(["4", "3", "wrong-guess"])] == ["wrong-guess", "4"]


def test_a_run_is_the_servers_own_answer(own, out):
    own("tea", sliders=["wait_ms"])
    export(out, "tea")
    runs = json.loads(gzip.decompress((out / "zh/tea/run/wait_ms.play-early.bin").read_bytes()))
    assert list(map(int, runs)) == [0, 150, 300, 600, 750, 900, 1050, 1200, 1350, 1500]  # 500 is as written
    client = Client(headers={"host": "localhost", "accept-language": "zh-hans"})
    assert runs["900"]["html"] == client.get("/lessons/tea/run/?wait_ms=900&broken=play-early").text


def test_a_refused_lesson_is_named_and_the_rest_are_written(own, out):
    (own("tea") / "bad.json").write_text("{")
    errors = io.StringIO()
    with pytest.raises(SystemExit, match="1"):
        export(out, "tea", "bad", stderr=errors)
    assert "bad.json: line 1 is not valid JSON" in errors.getvalue()
    assert [path.name for path in (out / "en").iterdir() if path.is_dir()] == ["tea"]


def test_a_second_export_removes_only_its_own_stale_files(own, out):
    own("tea", "coffee", "milk")
    export(out, "tea", "coffee", "milk")
    for name in ("notes.txt", "en/coffee/handout.txt", "../outside.txt"):
        (out / name).write_text("mine")
    with (out / ".exported-lessons").open("a") as listed:
        listed.write("../outside.txt\n")
    export(out, "tea")
    assert not (out / "en/milk").exists() and (out / "../outside.txt").exists()
    assert list(contents(out / "en/coffee").values()) == [(out / "notes.txt").read_bytes()]


@pytest.mark.parametrize("name", ["index.html", "zh/tea/index.html", "static"])
def test_someone_elses_file_in_the_way_stops_it_before_any_change(own, out, name):
    own("tea")
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text("mine")
    with pytest.raises(CommandError, match=f"{name} is not from an earlier export"):
        export(out, "tea")
    assert contents(out) == {out / name: b"mine"}


@pytest.mark.slow
def test_each_line_is_recorded_once(own, out):
    own("tea", "tea-again")
    export(out, "tea", "tea-again", voice=True)
    sounds = [read_audio(path) for path in (out / "sound").iterdir()]
    assert len(sounds) == 2
    assert all(sound.max() > 0.1 and 0.2 < len(sound) / HEARING_RATE < 3 for sound in sounds)


@pytest.mark.slow
def test_a_chinese_line_is_recorded_in_the_chinese_voice(own, out, kokoro_voice, monkeypatch):
    monkeypatch.setenv("SPECDEMO_VOICE_ZH", kokoro_voice)
    lesson = {
        "language": "zh",
        "user": [{"at_ms": 0, "until_ms": 900, "text": "一杯茶。"}],
        "replies": [{"say": "马上来。"}],
    }
    (own() / "tea.json").write_text(json.dumps({**lesson, "lesson": {"sliders": []}}))
    export(out, "tea", voice=True)
    sounds = [read_audio(path) for path in (out / "sound").iterdir()]
    assert [sound.max() > 0.1 for sound in sounds] == [True, True]
