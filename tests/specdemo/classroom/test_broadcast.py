"""How long a process keeps a finished conversation for its watchers."""

import asyncio
import gc
import weakref

import pytest

from specdemo.classroom import broadcast
from specdemo.classroom.models import Link

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
async def no_channel(monkeypatch):
    """The process's channel would outlive this test's event loop."""
    monkeypatch.setattr(broadcast.Broadcast, "_send_new_lines", lambda _: asyncio.sleep(0))
    monkeypatch.setattr(broadcast, "_kept", {})
    yield
    await Link.objects.acount()  # queues behind any last read, which would lock the tables' flush


async def finished(visitor, *, shared=True):
    if shared:
        await Link.objects.aget_or_create(visitor=visitor)
    await (conversation := broadcast.Broadcast(visitor)).finish()
    return weakref.ref(conversation)


async def until_forgotten(conversation):
    async with asyncio.timeout(30):
        while conversation():
            await asyncio.sleep(0.05)
            gc.collect()


async def test_a_conversation_without_a_link_is_not_kept():
    await until_forgotten(await finished("a", shared=False))


async def test_a_shared_conversation_is_kept_only_for_a_time(monkeypatch):
    monkeypatch.setattr(broadcast, "KEPT_FOR_S", 0.01)
    await until_forgotten(await finished("a"))


@pytest.mark.parametrize("next_visitor", ["a", "b"])
async def test_the_next_conversation_takes_its_place_if_it_is_the_same_visitors_or_there_is_no_room(
    monkeypatch, next_visitor
):
    monkeypatch.setattr(broadcast, "MOST_KEPT", 1)
    first, second = await finished("a"), await finished(next_visitor)
    await until_forgotten(first)
    assert second()
