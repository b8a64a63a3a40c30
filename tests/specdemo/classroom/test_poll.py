"""The class poll's rules, through its sockets and views in this process."""

import json
import re
import secrets
from contextlib import AsyncExitStack

import pytest
from channels.db import database_sync_to_async
from channels.testing import WebsocketCommunicator
from django.core import serializers
from django.utils import timezone

from specdemo.access import passcode
from specdemo.access.refusals import Closing
from specdemo.asgi import application
from specdemo.classroom import consumers, room, store
from specdemo.classroom.models import Link, Poll, Presentation

pytestmark = pytest.mark.django_db(transaction=True)
TEACHER = "7" * 32
SHOW = {"lesson": "wrong-guess", "query": "", "at_ms": 0, "choices": 3, "right": 2}


class Client(WebsocketCommunicator):
    async def until(self, **wanted):
        while True:
            poll = (await self.receive_json_from(30))["poll"]
            if poll and wanted.items() <= poll.items():
                return poll

    async def refusal(self):
        """The last frame's message, and the close code."""
        while (output := await self.receive_output(30))["type"] != "websocket.close":
            frame = json.loads(output["text"])
        return frame["message"], output["code"]


@pytest.fixture
async def connect(monkeypatch):
    for pause in ("READ_EVERY_S", "LEAST_PAUSE_S"):
        monkeypatch.setattr(room, pause, 0.005)

    async def connect(path, **cookies):
        cookie = "; ".join(f"specdemo_{name}={value}" for name, value in cookies.items())
        headers = [(b"host", b"localhost"), (b"origin", b"http://localhost"), (b"cookie", cookie.encode())]
        client = Client(application, path, headers)
        client.scope["client"] = ("127.0.0.1", 1)
        await client.connect(30)
        stack.push_async_callback(client.disconnect, timeout=30)
        return client

    async with AsyncExitStack() as stack:
        yield connect
    await Link.objects.acount()  # queues behind a room's last read, which would lock the tables' flush


@pytest.fixture
def token():
    token = store.start(TEACHER).token
    show()
    return token


def show(**changes):
    store.show(TEACHER, **SHOW | changes)


def voter():
    return secrets.token_hex(16)


async def test_nobody_sees_the_counts_before_the_reveal_or_the_answer_before_the_result(token, connect):
    teacher, same = await connect("/ws/poll/", visitor=TEACHER), voter()
    tab, other_tab, neighbour = [await connect(f"/ws/poll/{token}/", voter=v) for v in (same, same, voter())]
    key = (await tab.until(mine=None))["key"]
    for phone, choice in ((tab, 0), (other_tab, 1), (neighbour, 2)):
        await phone.send_json_to({"type": "vote", "poll": key, "choice": choice})
        await phone.until(mine=choice)
    hidden = {"key": key, "state": "open", "counts": None, "right": None}
    assert await tab.until(mine=1) == hidden | {"mine": 1}
    assert await teacher.until(voted=2) == hidden | {"voted": 2}

    await teacher.send_json_to({"type": "reveal", "poll": key})
    assert (await tab.until(counts=[0, 1, 1]))["right"] is None
    await teacher.send_json_to({"type": "show", **SHOW, "query": "slide=result"})
    await neighbour.until(right=2)
    await teacher.send_json_to({"type": "show", **SHOW})
    await teacher.send_json_to({"type": "again", "poll": key})
    assert (await tab.until(state="open", mine=None, counts=None, right=None))["key"] != key


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        *(({"type": kind, **SHOW}, "types: vote") for kind in ("reveal", "reopen", "again", "show", [])),
        *(({"choice": choice}, "valid choice") for choice in (-1, True, 1.0, "1", None, 10**30)),
        ({"choice": 3}, "only 3 choices"),
        ({"poll": "\0"}, "valid poll"),
        *((junk, "JSON") for junk in ("", "{", "[]", "[" * 4000, b"\xff")),
    ],
    ids=lambda value: repr(value)[:20],
)
async def test_a_phone_can_only_vote(token, connect, message, cause, caplog):
    phone = await connect(f"/ws/poll/{token}/", voter=voter())
    vote = {"type": "vote", "poll": (await phone.until())["key"], "choice": 0}
    junk = json.dumps(vote | message) if isinstance(message, dict) else message
    await phone.send_input(
        {"type": "websocket.receive", "bytes" if isinstance(junk, bytes) else "text": junk}
    )
    reason, code = await phone.refusal()
    assert cause in reason and code == Closing.REFUSED and not caplog.records
    poll = await Poll.objects.aget()
    assert (poll.key, poll.state, poll.votes) == (vote["poll"], "open", {})


async def test_a_phone_without_a_cookie_or_with_a_flood_of_votes_is_told_why(token, connect, monkeypatch):
    monkeypatch.setattr(consumers, "MESSAGES_A_SECOND", 0)
    path = f"/ws/poll/{token}/"
    no_cookie, flood = await connect(path), await connect(path, voter=voter())
    vote = {"type": "vote", "poll": (await no_cookie.until())["key"], "choice": 0}
    for phone in (no_cookie, *[flood] * (consumers.MESSAGES_IN_A_BURST + 1)):
        await phone.send_json_to(vote)
    assert "cookie" in (await no_cookie.refusal())[0]
    assert (await flood.refusal())[1] == Closing.TOO_FAST


async def test_steering_needs_the_teachers_cookie_and_the_passcode(token, connect, settings):
    settings.PASSCODE_REQUIRED = True
    admitted = {"pass": passcode.pass_for(passcode.passcode())}
    key = (await (await connect(f"/ws/poll/{token}/")).until())["key"]
    await database_sync_to_async(store.start)(colleague := voter())
    for cookies in ({"visitor": TEACHER}, {"visitor": colleague, **admitted}, admitted):
        stranger = await connect("/ws/poll/", **cookies)
        await stranger.send_json_to({"type": "reveal", "poll": key})
        await stranger.send_json_to({"type": "again", "poll": key})
        await stranger.disconnect(timeout=30)
    assert (await (await connect("/ws/poll/", visitor=TEACHER)).refusal())[1] == Closing.NO_PASSCODE
    assert (await (await connect("/ws/poll/", visitor=TEACHER, **admitted)).until(state="open"))["key"] == key


async def test_revoking_the_link_ends_the_poll_and_deletes_it(token, connect):
    clients = [await connect(f"/ws/poll/{token}/"), await connect("/ws/poll/", visitor=TEACHER)]
    for client in clients:
        await client.until()
    await Link.objects.all().adelete()
    assert [(await client.refusal())[1] for client in clients] == [Closing.REVOKED] * 2
    assert not await Poll.objects.aexists()


@pytest.mark.parametrize(
    ("presses", "status", "told"),
    [
        (["poll/start"], 404, "Ending the poll revokes the link."),
        (["watch/share", "poll/start"], 200, "until you revoke it"),
        (["poll/start", "watch/share"], 200, "until you revoke it"),
    ],
)
def test_ending_the_poll_revokes_the_link_unless_the_teacher_asked_to_share(client, presses, status, told):
    client.cookies["specdemo_visitor"] = TEACHER
    for path in presses:
        client.post(f"/{path}/")
    assert told in client.post("/poll/start/").text
    token = Link.objects.get().token
    client.post("/poll/end/")
    assert not Presentation.objects.exists()
    assert client.get(f"/watch/{token}/").status_code == status


@pytest.mark.parametrize("close", [lambda key: store.reveal(TEACHER, key), lambda key: show(query="slide=a")])
def test_voting_closes_at_the_reveal_or_the_run_and_the_votes_stay(token, close):
    key, early = Poll.objects.get().key, voter()
    store.vote(token, early, key, 1)
    close(key)
    for elsewhere in (lambda: show(lesson="the-cost"), lambda: store.show_talk(TEACHER)):
        elsewhere()
        assert store.start(TEACHER).token == token
        show()
        store.vote(token, early, key, 0)
        store.vote(token, voter(), key, 0)
        assert list(store.snapshot(token).poll.votes.values()) == [1]


@pytest.mark.parametrize("slip", [{"type": "reveal"}, {"type": "show", **SHOW, "query": "slide=a"}])
async def test_voting_can_be_reopened_with_its_votes(token, connect, slip):
    teacher = await connect("/ws/poll/", visitor=TEACHER)
    key = (await teacher.until())["key"]
    await database_sync_to_async(store.vote)(token, voter(), key, 1)
    for message in (slip, {"type": "show", **SHOW}, {"type": "reopen"}):
        await teacher.send_json_to(message | {"poll": key})
    await teacher.disconnect(timeout=30)
    phone = await connect(f"/ws/poll/{token}/", voter=voter())
    assert (await phone.until()).items() >= {"key": key, "state": "open", "counts": None}.items()
    await phone.send_json_to({"type": "vote", "poll": key, "choice": 0})
    await phone.until(mine=0)
    assert sorted((await Poll.objects.aget()).votes.values()) == [0, 1]


async def test_a_state_is_repeated_so_that_a_page_can_tell_that_its_connection_is_alive(
    token, connect, monkeypatch
):
    monkeypatch.setattr(consumers, "REPEAT_EVERY_S", 0)
    phone = await connect(f"/ws/poll/{token}/")
    assert await phone.receive_json_from(30) == await phone.receive_json_from(30)


def test_a_question_that_was_skipped_opens_when_the_teacher_comes_back(token):
    show(query="slide=result")
    show()
    assert (Poll.objects.get().state, Poll.objects.get().right) == ("open", None)


def test_a_vote_counts_only_through_its_own_link(token):
    store.vote(store.start(voter()).token, voter(), Poll.objects.get().key, 0)
    assert Poll.objects.get().votes == {}


def test_what_is_stored_links_no_vote_to_a_browser_or_to_another_vote(token, client):
    client.get(f"/watch/{token}/")
    cookies = {name: client.cookies[f"specdemo_{name}"].value for name in ("voter", "visitor")}
    for lesson in ("wrong-guess", "the-cost"):
        show(lesson=lesson)
        store.vote(token, cookies["voter"], store.snapshot(token).poll.key, 0)
    stored = serializers.serialize("json", [*Poll.objects.all(), *Presentation.objects.all()])
    assert not any(cookie[:8] in stored for cookie in cookies.values())
    assert len({name for poll in Poll.objects.all() for name in poll.votes}) == 2
    client.get(f"/watch/{token}/")
    assert client.cookies["specdemo_voter"].value == cookies["voter"] != cookies["visitor"]


def test_the_next_days_class_starts_with_no_votes(token):
    Presentation.objects.update(changed=timezone.now() - store.KEPT_FOR)
    show()
    assert store.snapshot(token) == store.Snapshot()
    assert store.start(TEACHER).token == token and not Poll.objects.exists()


def test_a_ballot_needs_no_passcode_and_its_choices_look_alike(client, settings):
    settings.PASSCODE_REQUIRED = True
    ballot = client.get("/lessons/wrong-guess/ballot/", headers={"accept-language": "zh-hans"}).text
    assert re.findall(r'<button type="button" data-vote="\d" aria-pressed="false"><kbd>(.)', ballot) == [
        *"ABC"
    ]
    assert re.search("[一-鿿]", ballot)
    assert client.get("/lessons/missing/ballot/").status_code == 404
