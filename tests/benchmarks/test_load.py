"""The parts of `bench load`, small, for what they show apart from speed."""

import json

import pytest

from agent.recordings.file import read_recording
from benchmarks.caller import Call
from benchmarks.load import crowds, fuzzed_readers, fuzzed_sockets, leaks, neighbours, outages, phones
from benchmarks.load.visitor import Watcher
from benchmarks.manifest import bundled_manifest, read_manifest
from specdemo.serving.static import assets

pytestmark = pytest.mark.on_demand


@pytest.fixture(scope="module")
def question():
    return read_manifest(bundled_manifest())[0]


async def test_several_hosted_talkers_are_all_answered(question):
    figures = await crowds.hosted_talkers(question, 5, seconds=1)
    assert figures["answered"] == figures["calls"] >= 5


async def test_a_phone_follows_a_lessons_imports():
    figures = await phones.phones(2)
    assert 35 < figures["requests"] / 2 < len(assets().files)


def test_the_long_recording_is_one_that_can_be_imported():
    file = neighbours.long_recording(100_000)
    assert len(file) > 100_000 and len(read_recording(file).events) > 400


async def test_dropped_connections_leave_no_task_and_no_seat(question):
    figures = await leaks.drops(question, 40, at_once=40)
    assert figures["end"]["tasks"] == figures["start"]["tasks"] and figures["answers_afterwards"]
    assert [figures["end"][kind] for kind in ("talkers", "comparisons", "watchers", "uploads")] == [0] * 4


async def test_talking_goes_on_without_redis_and_watchers_catch_up(question):
    figures = await outages.redis_outage(question, watchers=5, turns=2, stop_after_s=1, outage_s=4)
    assert (figures["replies"], figures["got_every_event_in_order"]) == ("2 of 2", 5)
    assert json.loads(json.dumps(figures))["replies_in_the_outage"] >= 1


async def test_a_kill_in_mid_save_leaves_each_recording_whole_or_absent():
    figures = await outages.kills_in_mid_save(2)
    assert figures["whole"] == figures["recordings_found"] >= figures["saves_confirmed"] >= 2
    assert figures["confirmed_but_lost"] == 0


async def test_damaged_frames_crash_and_hang_nothing(question):
    figures = await fuzzed_sockets.fuzz_sockets(question, 30, seed=1)
    assert (figures["crashes"], figures["hangs"], figures["answers_afterwards"]) == ([], 0, True)
    assert figures["frames"] > 500


def test_damaged_files_crash_and_hang_nothing():
    for figures in fuzzed_readers.fuzz_readers(400, seed=1).values():
        assert figures["crashes_and_hangs"] == [] and 0 < figures["refused"] < 400


@pytest.mark.parametrize(
    ("seen", "whole"), [([0, 1, 2], True), ([0, 2, 1], False), ([0, 2], False), ([], False)]
)
def test_the_benchmark_notices_a_watcher_that_missed_an_event(question, seen, whole):
    def entry(seq):
        return {"type": "levels" if seq else "ready", "seq": seq, "t_ms": seq}

    watcher = Watcher([(0, json.dumps({"entries": [entry(seq)]})) for seq in seen])
    assert (watcher.arrivals([Call(question, entries=[entry(1), entry(2)])]) is not None) == whole
