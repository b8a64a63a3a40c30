"""The benchmarks' stand-in for the hosted engines, in a thread of its own, and more behaviours for it."""

import asyncio
import threading
from contextlib import contextmanager

from aiohttp import web

from tests.support.stand_in import StandIn, streams

KEY = "sk-stand-in-0123456789"


@contextmanager
def stand_in():
    listening, loop = StandIn().listening(), asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield asyncio.run_coroutine_threadsafe(listening.__aenter__(), loop).result()
    finally:
        asyncio.run_coroutine_threadsafe(listening.__aexit__(None, None, None), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def calls(name, arguments):
    pieces = [{"name": name}, *({"arguments": arguments[at : at + 7]} for at in range(0, len(arguments), 7))]
    return streams(
        *({"tool_calls": [{"index": 0, "function": piece}]} for piece in pieces), ending="tool_calls"
    )


def refuses(status, **headers):
    async def behaviour(request):
        message = f"Not for you, {request.headers.get('Authorization')}"  # real services quote the key too
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return web.json_response({"error": {"message": message}}, status=status, headers=named)

    return behaviour
