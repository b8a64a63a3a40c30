"""The watch link, through a real server."""

import asyncio
import json

from django.test import RequestFactory, override_settings

from specdemo.access.refusals import Closing
from specdemo.classroom.address import origin_for_audience
from specdemo.classroom.packed_log import BLOCK
from tests.support.calling import Presenter, entries_until, watching


async def say(call, text):
    await call.control(type="typed", erase=0, text=text)
    return await call.until("transcript")


async def test_a_late_watcher_gets_the_whole_log_in_order_and_then_follows(server):
    presenter = Presenter(server)
    path = presenter.share()
    async with presenter.typing() as call:
        await call.until("ready")
        for count in range(3 * BLOCK + 50):
            await call.control(type="settings", max_drafts=count % 2)
            await call.until("settings_changed")
        await say(call, "early")
        async with watching(server, path) as socket:
            entries = await entries_until(socket, {"text": "early"})
            await say(call, " and late")
            while not any("late" in entry.get("text", "") for entry in entries):
                entries += json.loads(await socket.recv())["entries"]
    assert [entry["seq"] for entry in entries] == list(range(len(entries)))
    assert entries[: len(call.frames)] == call.frames[: len(entries)]
    assert len(entries) > 3 * BLOCK


async def test_a_watcher_sees_only_its_presenter_and_moves_on_to_their_next_conversation(server):
    presenter, stranger = Presenter(server), Presenter(server)
    async with watching(server, presenter.share()) as socket, stranger.typing() as other:
        await other.until("ready")
        await say(other, "private")
        await socket.send(json.dumps({"type": "typed", "erase": 0, "text": "heckle"}))
        seen = []
        for words in ("first", "second"):
            async with presenter.typing() as call:
                await call.until("ready")
                await say(call, words)
                seen += await entries_until(socket, {"text": words})
    assert {entry["text"] for entry in seen if entry["type"] == "transcript"} == {"first", "second"}
    assert [entry["type"] for entry in seen].count("ready") == 2


async def test_a_conversations_last_words_arrive_although_the_next_starts_at_once(server):
    presenter = Presenter(server)
    async with watching(server, presenter.share()) as socket:
        for number in range(4):
            async with presenter.typing() as call:
                await call.until("ready")
                await say(call, "hello")
                seen = await entries_until(socket, {"text": "hello"})
                assert not number or f"goodbye{number - 1}" in json.dumps(seen)
                await say(call, f" goodbye{number}")


async def converse(presenter, words):
    async with presenter.typing() as call:
        await call.until("ready")
        await say(call, words)
    return call.frames


async def test_a_watcher_who_comes_after_the_end_gets_the_whole_of_the_last_conversation(server):
    presenter = Presenter(server)
    path = presenter.share()
    await converse(presenter, "first")
    said = await converse(presenter, "last")
    for _reload in range(2):
        async with watching(server, path) as socket:
            entries = await entries_until(socket, {"text": "last"})
        assert entries[: len(said)] == said


async def test_a_new_link_shows_no_conversation_that_ended_before_it_but_its_socket_is_not_silent(server):
    presenter = Presenter(server)
    old = presenter.share()
    await converse(presenter, "for the old link")
    async with watching(server, old) as socket:
        await entries_until(socket, {"text": "for the old link"})
    presenter.post("/watch/revoke/")
    async with watching(server, presenter.share()) as socket, asyncio.timeout(60):
        assert json.loads(await socket.recv()) == {"entries": [], "now_ms": 0, "live": False}


async def test_revoking_closes_the_watchers_and_the_next_link_is_another(server):
    presenter = Presenter(server)
    path = presenter.share()
    assert presenter.share() == path
    Presenter(server).post("/watch/revoke/")
    assert presenter.browser.get(f"{path}qr.svg").headers["content-type"] == "image/svg+xml"
    async with watching(server, path) as socket:
        presenter.post("/watch/revoke/")
        await socket.wait_closed()
        assert socket.close_code == Closing.REVOKED
    assert presenter.share() != path
    assert presenter.browser.get(path).status_code == 404
    async with watching(server, path) as socket:
        await socket.wait_closed()
        assert socket.close_code == Closing.REVOKED


def test_the_link_names_an_address_that_the_room_can_reach(monkeypatch):
    monkeypatch.setattr("specdemo.classroom.address._own_address", lambda: "192.0.2.7")
    request = RequestFactory().get("/", headers={"host": "localhost:8000"})
    assert origin_for_audience(request) == ("http://localhost:8000", False)
    with override_settings(ALLOWED_HOSTS=["*"]):
        assert origin_for_audience(request) == ("http://192.0.2.7:8000", True)
