"""A fault of the server closes a socket with 4500, wherever it arises."""

import pytest
from channels.testing import WebsocketCommunicator

from agent.errors import AgentError
from specdemo.classroom.consumers import WatchConsumer
from specdemo.compare.consumers import CompareConsumer
from specdemo.talk.consumers import TalkConsumer


async def close_code(consumer):
    client = WebsocketCommunicator(consumer.as_asgi(), "/")
    await client.connect()
    while (message := await client.receive_output(5))["type"] != "websocket.close":
        pass
    await client.disconnect()
    return message["code"]


def raising(error):
    async def method(*_):
        raise error

    return method


@pytest.mark.parametrize("consumer", [TalkConsumer, CompareConsumer, WatchConsumer])
@pytest.mark.parametrize(("error", "code"), [(KeyError("bug"), 4500), (AgentError("Bad request."), 4400)])
async def test_an_exception_while_serving(monkeypatch, consumer, error, code):
    monkeypatch.setattr(consumer, "serve", raising(error))
    assert await close_code(consumer) == code


@pytest.mark.parametrize("consumer", [TalkConsumer, CompareConsumer])
async def test_an_exception_while_sending(monkeypatch, consumer):
    monkeypatch.setattr(consumer, "serve", raising(AgentError("Bad request.")))
    monkeypatch.setattr(consumer, "send_frame", raising(KeyError("bug")))
    assert await close_code(consumer) == 4500
