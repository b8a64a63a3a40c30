"""The limit on connections, which keeps a server on Windows under its 512 sockets."""

import asyncio

import pytest

from tests.support.serving import serving

ASKING = b"GET /static/css/base.css HTTP/1.1\r\nHost: localhost\r\n\r\n"
UNFINISHED = b"POST /lessons/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n"


@pytest.mark.slow
async def test_connections_past_the_limit_wait_and_idle_ones_make_room():
    async def connect(request):
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        writer.write(request)
        return asyncio.create_task(reader.readline()), writer

    with serving("--lessons-only", env={"SPECDEMO_MAX_CONNECTIONS": "3"}) as server:
        busy = [await connect(UNFINISHED) for _ in range(3)]
        late = [await connect(ASKING) for _ in range(20)]
        answered, _ = await asyncio.wait([answer for answer, _ in late], timeout=0.5)
        assert not answered
        busy[0][1].close()
        assert [await answer for answer, _ in late] == [b"HTTP/1.1 200 OK\r\n"] * 20

        # The last of those is kept alive, and has the only free place.
        late.append(await connect(ASKING))
        assert await late[-1][0] == b"HTTP/1.1 200 OK\r\n"
        for _, writer in busy + late:
            writer.close()
