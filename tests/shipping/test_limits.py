"""Each limit, set low, on a real server."""

import asyncio
import json
import logging
import re
import socket
from contextlib import AsyncExitStack, suppress

import httpx2
import pytest
from filelock import FileLock
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from agent.audio.files import read_audio
from agent.audio.pcm import to_pcm
from agent.documents.passages import Passage
from agent.environment import environment
from agent.errors import AgentError
from specdemo.access.refusals import Closing
from specdemo.documents import store
from specdemo.serving import logs
from tests.support.calling import QUESTION, Presenter, calling, entries_until, watching
from tests.support.serving import ROOT, get, manage_after, serving
from tests.support.stand_in import stand_in

LOW = {"TALKERS": 2, "WATCHERS": 2, "UNREAD_S": 4, "HOSTED_REQUESTS": 3, "BROWSER_MB": 1}
RECORDING = (ROOT / "tests" / "fixtures" / "version-1.specdemo.json").read_bytes()


@pytest.fixture(scope="module")
def service():
    with stand_in() as service:
        yield service


def limited(service, **limits):
    variables = {f"SPECDEMO_MAX_{name}": str(value) for name, value in limits.items()}
    return service.serving("--hosted", env=variables)


@pytest.fixture(scope="module")
def low(service):
    with limited(service, **LOW) as server:
        yield server


@pytest.fixture
async def url(low):
    await until_there_are(low.origin, talkers=0, watchers=0)
    return low.origin


async def until_there_are(url, **wanted):
    async with asyncio.timeout(60), httpx2.AsyncClient(trust_env=False, timeout=None) as client:
        while not wanted.items() <= (await client.get(f"{url}/statusz")).json().items():  # noqa: ASYNC110
            await asyncio.sleep(0.1)


async def ending(call):
    """The close code, and the last error before it."""
    with suppress(ConnectionClosed):
        await call.until("the end")
    return call.socket.close_code, [{"message": ""}, *call.of("error")][-1]["message"]


async def test_the_next_talker_is_told_that_the_room_is_full_until_someone_leaves(url):
    async with calling(url) as first, calling(url) as second:
        await asyncio.gather(first.until("ready"), second.until("ready"))
        async with calling(url, "interface=zh-hans") as third:
            code, message = await ending(third)
        assert code == Closing.FULL and "已满" in message
        await first.socket.close()
        await until_there_are(url, talkers=1)
        async with calling(url) as fourth:
            await fourth.until("ready")


async def test_the_local_engines_have_a_lower_limit_of_their_own(local_server):
    await until_there_are(local_server, talkers=0)
    async with AsyncExitStack() as stack:
        for _ in range(environment().max_local_talkers):
            await (await stack.enter_async_context(calling(local_server))).until("ready")
        assert (await ending(await stack.enter_async_context(calling(local_server))))[0] == Closing.FULL


async def test_talkers_who_speak_at_once_are_all_answered(hosted_server):
    async def ask():
        async with calling(hosted_server) as call:
            await call.until("ready")
            await call.say()
            return (await call.until("reply_finished"))["heard"]

    assert await asyncio.gather(*(ask() for _ in range(3))) == ["Hello there."] * 3


async def test_connections_that_are_cut_leave_no_task_and_no_seat(url):
    presenter = Presenter(url)

    async def use_and_cut():
        async with (
            watching(url, presenter.share()) as watcher,
            presenter.typing() as typist,
            calling(url) as speaker,
            connect(f"{url.replace('http', 'ws')}/ws/compare/", origin=url, proxy=None) as comparer,
        ):
            await comparer.send(to_pcm(read_audio(QUESTION)))
            await asyncio.gather(typist.until("ready"), speaker.until("ready"))
            await speaker.socket.send(to_pcm(read_audio(QUESTION)))
            await typist.control(type="typed", erase=0, text="Hello?")
            await typist.control(type="end_turn")
            await typist.until("chunk_started")
            await until_there_are(url, talkers=2, watchers=1, comparisons=1)
            watcher.transport.abort()
            await until_there_are(url, watchers=0)
            presenter.post("/watch/revoke/")  # first, or the conversation stays on offer, with its tasks
            for line in (typist.socket, speaker.socket, comparer):
                line.transport.abort()
        await until_there_are(url, talkers=0, watchers=0, comparisons=0)

    await use_and_cut()  # the first use starts what the process keeps
    tasks = get(f"{url}/statusz").json()["tasks"]
    await use_and_cut()
    async with asyncio.timeout(60):
        while get(f"{url}/statusz").json()["tasks"] > tasks:  # noqa: ASYNC110
            await asyncio.sleep(0.1)


async def test_audio_may_come_in_a_burst_but_not_go_on_faster_than_real_time(url):
    async with calling(url) as call:
        await call.until("ready")
        await call.socket.send(bytes(32_000 * 14))
        await call.control(type="settings", mode="off")
        await call.until("settings_changed")
        await call.socket.send(bytes(32_000 * 15 + 2))
        code, message = await ending(call)
    assert code == Closing.TOO_FAST and "faster than real time" in message


@pytest.mark.parametrize(("frames", "code"), [([bytes(2**20 + 2)], 1009), ([b""] * 30_000, Closing.TOO_FAST)])
async def test_a_huge_frame_or_a_flood_of_small_ones_closes_the_socket(url, frames, code):
    async with calling(url) as call:
        await call.until("ready")
        with suppress(ConnectionClosed):
            for frame in frames:
                await call.socket.send(frame)
        assert (await ending(call))[0] == code


async def test_a_client_that_is_late_to_read_still_learns_why_it_was_closed(url):
    async with calling(url) as call:
        await call.until("ready")
        call.socket.transport.pause_reading()
        with suppress(ConnectionClosed):
            await call.socket.send(bytes(32_000 * 16))
            await asyncio.sleep(1.5)
            await call.socket.send(bytes(640))
        call.socket.transport.resume_reading()
        code, message = await ending(call)
    assert code == Closing.TOO_FAST and "faster than real time" in message


async def test_hosted_requests_are_counted_and_the_one_past_the_limit_is_not_made(url, service):
    before = sum(len(service.seen[kind]) for kind in ("transcripts", "chat", "speech"))
    async with calling(url) as call:
        await call.until("ready")
        await call.say()
        assert (await call.until("reply_finished"))["outcome"] == "played"
        with suppress(ConnectionClosed):
            await call.say()
        code, message = await ending(call)
    assert code == Closing.LIMIT_REACHED and "3 hosted requests" in message
    assert sum(len(service.seen[kind]) for kind in ("transcripts", "chat", "speech")) == before + 3


async def test_an_idle_conversation_ends_and_so_does_a_long_one(service):
    async def keep_typing(call):
        with suppress(ConnectionClosed):
            while True:
                await call.control(type="typed", erase=0, text="a")
                await asyncio.sleep(0.2)

    with limited(service, IDLE_S=2, CONVERSATION_S=4) as server:
        async with (
            calling(server.origin, "input=typed") as idle,
            calling(server.origin, "input=typed") as busy,
        ):
            _, *endings = await asyncio.gather(keep_typing(busy), ending(idle), ending(busy))
    assert [code for code, _ in endings] == [Closing.LIMIT_REACHED] * 2
    assert "Nothing was said for 2 s" in endings[0][1] and "reached its length limit" in endings[1][1]


async def test_a_watcher_that_stops_reading_is_dropped_and_the_others_miss_nothing(url):
    presenter = Presenter(url)
    link = presenter.share()
    async with watching(url, link) as deaf, watching(url, link) as other, presenter.typing() as call:
        await call.until("ready")
        await until_there_are(url, watchers=2)
        async with watching(url, link) as third:
            await third.wait_closed()
            assert third.close_code == Closing.FULL
        deaf.transport.pause_reading()
        following = asyncio.create_task(entries_until(other, {"text": "the end"}))
        for _ in range(30):
            await call.control(type="typed", erase=2000, text="word " * 399)
        await until_there_are(url, watchers=1)
        await call.control(type="typed", erase=2000, text="the end")
        entries = await following
        deaf.transport.abort()
    assert [entry["seq"] for entry in entries] == list(range(len(entries)))


async def test_a_talker_that_goes_on_sending_but_stops_reading_is_dropped(url):
    async with calling(url) as call:
        await call.until("ready")
        call.socket.transport.pause_reading()
        with pytest.raises(ConnectionClosed):
            for _ in range(1500):
                await call.socket.send(bytes(640))
                await asyncio.sleep(0.02)
    await until_there_are(url, talkers=0)


@pytest.mark.parametrize(
    ("header", "answer"),
    [("Content-Length: 999999999", b"413 .*170 MB"), ("Transfer-Encoding: chunked", b"411 ")],
)
def test_an_upload_is_refused_by_its_headers_alone(low, header, answer):
    with socket.create_connection(("127.0.0.1", low.port), timeout=30) as connection:
        connection.sendall(
            f"POST /recordings/import/ HTTP/1.1\r\nHost: localhost\r\n{header}\r\n\r\n".encode()
        )
        assert re.search(answer, connection.recv(1000), re.S)


async def test_uploads_under_way_share_a_budget_which_a_dropped_one_gives_back(url, low):
    presenter, large = Presenter(url), {"file": RECORDING + b" " * 3_000_000}
    head = b"POST /recordings/import/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 166000000\r\n\r\n"
    hogs = [(await asyncio.open_connection("127.0.0.1", low.port))[1] for _ in range(3)]
    for hog in hogs:
        hog.write(head)
    await until_there_are(url, talkers=0)
    assert "busy with other uploads" in presenter.post("/recordings/import/", files=large).text
    for hog in hogs:
        hog.close()
    await until_there_are(url, talkers=0)
    assert presenter.post("/recordings/import/", files=large).status_code == 201


def test_a_browser_that_has_stored_its_share_is_refused_and_keeps_what_it_has(low):
    recording = json.loads(RECORDING)
    recording["events"][0]["padding"] = ["word " * 1000] * 120
    presenter, file = Presenter(low.origin), {"file": json.dumps(recording).encode()}
    kept = presenter.post("/recordings/import/", files=file).json()["url"]
    assert "One browser may store 1 MB" in presenter.post("/recordings/import/", files=file).text
    assert presenter.browser.get(kept).status_code == 200
    assert Presenter(low.origin).post("/recordings/import/", files=file).status_code == 201


@pytest.mark.django_db
def test_a_full_server_refuses_a_new_browser_and_keeps_the_document_that_was_to_be_replaced(monkeypatch):
    monkeypatch.setenv("SPECDEMO_MAX_STORED_MB", "1")
    store.keep("first", [Passage("notes.txt", "", "Tea.")] * 500)
    for visitor, count in {"second": 500, "first": 900}.items():
        with pytest.raises(AgentError, match="stores 1 MB at most"):
            store.keep(visitor, [Passage("notes.txt", "", "Coffee.")] * count)
    assert [document.total for document in store.collection_of("first")] == [500]


async def test_sigterm_closes_the_sockets_finishes_the_save_and_logs_no_speech(service, tmp_path):
    with service.serving("--hosted", env={"SPECDEMO_LOG_LEVEL": "INFO"}, log=tmp_path / "log") as server:
        presenter = Presenter(server.origin)
        async with calling(server.origin) as call:
            await call.until("ready")
            await call.say()
            await call.until("reply_finished")
            request = presenter.browser.build_request(
                "POST", "/recordings/import/", files={"file": RECORDING}
            )
            request.headers["X-CSRFToken"] = presenter.browser.cookies["csrftoken"]
            with FileLock(server.process.environ()["SPECDEMO_HOME"] + "/storing.lock"):
                saving = asyncio.create_task(asyncio.to_thread(presenter.browser.send, request))
                await until_there_are(server.origin, uploads=1)
                server.process.terminate()
                assert (await ending(call))[0] == Closing.STOPPING
            assert (await saving).status_code == 201
        assert server.process.wait(30) == 0
    log = (tmp_path / "log").read_text("utf-8")
    assert re.search(r"\[(\w{8})\] Started: assistant.*\[\1\] Ended after \d+ s: 1 turns", log, re.S)
    assert not re.search("France|Hello|Traceback|ERROR", log)


@pytest.mark.slow
async def test_sigterm_ends_the_server_even_if_a_request_is_stuck(tmp_path):
    impatient = manage_after(
        "import django; django.setup(); import specdemo.serving.server as it; it.GRACE_S = 1"
    )
    with (
        serving("--lessons-only", env={"SPECDEMO_HOME": tmp_path}, manage=impatient) as server,
        FileLock(tmp_path / "storing.lock"),
    ):
        browser = Presenter(server.origin).browser
        upload = {"files": {"file": RECORDING}, "headers": {"X-CSRFToken": browser.cookies["csrftoken"]}}
        saving = asyncio.create_task(asyncio.to_thread(browser.post, "/recordings/import/", **upload))
        await until_there_are(server.origin, uploads=1)
        server.process.terminate()
        assert await asyncio.to_thread(server.process.wait, 30) == 1
        await asyncio.gather(saving, return_exceptions=True)


async def test_a_conversations_traceback_leaves_out_the_message_which_may_quote_it():
    logs.name_the_conversation()
    try:
        int("my " + "secret")
    except ValueError as error:
        record = logging.makeLogRecord(
            {"msg": "It failed", "exc_info": (ValueError, error, error.__traceback__)}
        )
    line = logs.Formatter().format(record)
    assert "test_limits.py" in line and line.endswith("ValueError") and "my secret" not in line
