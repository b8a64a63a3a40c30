import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from agent import load_scenario, simulate
from agent.errors import AgentError
from agent.recordings.file import LARGEST_FILE_BYTES, read_recording, write_recording
from agent.recordings.log_check import checked_log
from agent.recordings.turns import turns_csv, turns_of
from benchmarks.calls import building
from specdemo.models import Recording
from tests.browser.logs import wrong_guess
from tests.support.calls import call
from tests.support.recordings import VERSION_1
from tests.support.serving import ROOT

SCENARIOS = sorted(ROOT.glob("tests/scenarios/*/*.json"))
FINDINGS = {"method": "standard", "winner": 0, "cited": None} | {
    name: [] for name in ("passages", "drafts", "clusters", "subsets")
}


def imported(client, content):
    return client.post("/recordings/import/", {"file": SimpleUploadedFile("a.json", content)})


def test_version_1_opens_whole():
    content = VERSION_1.read_bytes()
    recording = read_recording(content)
    assert recording.events == json.loads(content)["events"]
    assert recording.sound.startswith(b"OggS")
    assert "tallest mountain" in turns_of(recording.events)[0]["text"]
    assert read_recording(write_recording(recording)) == recording


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_and_crlf_make_no_difference(encoding):
    resaved = VERSION_1.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding)
    assert read_recording(resaved) == read_recording(VERSION_1.read_bytes())


@pytest.mark.parametrize("file", SCENARIOS, ids=lambda file: file.stem)
def test_whatever_the_machine_logs_can_be_saved_at_any_moment_and_its_table_matches_the_report(file):
    report = simulate(load_scenario(file))
    assert checked_log(report["events"])
    assert checked_log(report["events"][: len(report["events"]) // 2 + 1])
    figures = [(turn["text"], turn["gap_ms"]) for turn in turns_of(report["events"])]
    assert figures == [(turn["text"], turn["gap_ms"]) for turn in report["turns"]]


def first(kind, top):
    return next(entry for entry in top["events"] if entry["type"] == kind)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda top: top.update(version=2, events=None), "version is 2, from a newer version"),
        (lambda top: top["events"][0].update(format=99), r"events\[0\].format is 99, from a newer"),
        (lambda top: top.pop("kind"), "kind is missing"),
        (lambda top: top.update(name="x" * 101), "name must have 1 to 100"),
        (lambda top: top.update(recorded="Monday"), "recorded must be a time"),
        (lambda top: top.update(sound="T2dnUw=="), "sound must be Opus"),
        (lambda top: top.update(events=[]), "events must be a list"),
        (lambda top: first("transcript", top).update(text=5), r"events\[\d+\].text must be text"),
        (lambda top: first("llm_token", top).update(request=999), "request is 999, which no earlier"),
        (lambda top: first("trace", top).update(kind="pass"), "details.generated is missing"),
        (lambda top: first("levels", top).update(at_ms=1e18), "at_ms must be a number"),
        (lambda top: first("levels", top).update(at_ms="1"), "at_ms must be a number"),
        (lambda top: first("transcript", top).update(final=1), "final must be true or false, not 1"),
        (lambda top: first("transcript", top).update(aside="constructor"), "aside must be a term .* or null"),
        (lambda top: first("ledger", top)["turn"].pop("turn"), r"\].turn.turn is missing"),
        (lambda top: first("trace", top).update(kind="rag", details=FINDINGS), "details.winner holds 0"),
        (lambda top: first("draft_kept", top).update(t_ms=0), "t_ms must not be less"),
        (lambda top: first("draft_kept", top).update(extra=float("nan")), r"events\[\d+\]"),
    ],
)
def test_a_malformed_recording_is_refused_with_the_field_and_the_reason(spoil, reason):
    top = json.loads(VERSION_1.read_bytes())
    spoil(top)
    with pytest.raises(AgentError, match=reason):
        read_recording(json.dumps(top).encode())


@pytest.mark.parametrize(
    "change",
    [
        lambda top: top["events"].append({"type": "later", "seq": 10**6, "t_ms": 10**6, "reply": [None]}),
        lambda top: first("draft_kept", top).update(later={"a": [1]}),
        lambda top: first("draft_ready", top).pop("reply"),
        lambda top: first("ready", top).update(settings={"mode": "later"}, engines=1),
        lambda top: first("llm_ended", top).update(outcome="later"),
        lambda top: first("llm_token", top).update(text="\ud800"),
        lambda top: first("levels", top).update(at_ms=0.5),
        lambda top: first("trace", top).update(kind=[], details=None),
    ],
)
def test_what_a_replay_does_not_depend_on_is_kept_as_it_came(change):
    top = json.loads(VERSION_1.read_bytes())
    change(top)
    assert read_recording(json.dumps(top).encode()).events == top["events"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b'{"kind":', "Line 1"),
        (b"[" * 10**5, "nested"),
        (b" " * (LARGEST_FILE_BYTES + 1), "50 MB"),
    ],
    ids=["empty", "cut short", "deep", "large"],
)
def test_a_file_that_is_no_recording_is_refused_and_nothing_is_stored(client, db, content, reason):
    answer = imported(client, content)
    assert answer.status_code == 400 and reason in answer.text
    assert not Recording.objects.exists()


@pytest.mark.slow
@pytest.mark.parametrize("in_memory_bytes", [0, 10**7], ids=["on disk", "in memory"])
def test_a_call_is_stored_with_its_sound_and_its_notes_are_passed_on(
    client, db, settings, tmp_path, in_memory_bytes
):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = in_memory_bytes
    content = building.save(call(caller=[1], agent=[]), tmp_path / "call").read_bytes()
    answer = client.post("/recordings/import/", {"file": SimpleUploadedFile("第一通.WAV", content)})
    assert answer.json()["notes"] == ["Channel 2 has no speech."]
    assert Recording.objects.values_list("name", "turns", "has_sound").get() == ("第一通", 1, True)


@pytest.mark.slow
@pytest.mark.parametrize(("channel", "reason"), [("1", "a.mp3 is not audio"), ("3", "must be 1 or 2")])
def test_a_call_that_cannot_be_read_is_refused_with_the_reason(client, db, channel, reason):
    file = SimpleUploadedFile("a.mp3", b"words")
    answer = client.post("/recordings/import/", {"file": file, "channel": channel})
    assert answer.status_code == 400
    assert reason in answer.text


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t=", " ="])
def test_no_cell_is_a_formula(start):
    entries = wrong_guess()
    first("turn_confirmed", {"events": entries})["text"] = f"{start}SUM(A1)"
    [row] = csv.DictReader(io.StringIO(turns_csv(entries).decode("utf-8-sig")))
    assert row["text"] == f"'{start}SUM(A1)"


def test_one_browser_cannot_list_open_or_change_the_recordings_of_another(client, db):
    url = imported(client, VERSION_1.read_bytes()).json()["url"]
    stranger, name = Client(), Recording.objects.get().name
    assert url in client.get("/recordings/").text
    assert url not in stranger.get("/recordings/").text
    for part in ("", "events.json", "sound.ogg", "export/", "turns.csv"):
        assert (client.get(url + part).status_code, stranger.get(url + part).status_code) == (200, 404)
    for action in ("rename/", "delete/"):
        assert stranger.post(url + action, {"name": "mine"}).status_code == 404
    assert Recording.objects.get().name == name


def test_a_name_stays_text_in_a_header(client, db):
    url = imported(client, VERSION_1.read_bytes()).json()["url"]
    client.post(f"{url}rename/", {"name": '../a"b\r\nX: 1'})
    assert client.get(f"{url}turns.csv")["Content-Disposition"] == 'attachment; filename="a-b-X-1.csv"'
    assert client.post(f"{url}rename/", {"name": " "}).status_code == 400
