"""Serves a stand-in's routes on loopback, in the caller's event loop."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web


@asynccontextmanager
async def on_loopback(application: web.Application, port: int) -> AsyncIterator[None]:
    """A handler is cancelled when its client hangs up, which is how the stand-ins notice."""
    runner = web.AppRunner(application, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", port).start()
        yield
    finally:
        await runner.cleanup()
