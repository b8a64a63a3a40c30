"""How long one visitor's Save takes while two others upload long PDFs."""

import asyncio
import io
import json
import random
import statistics
import time
from typing import Any

import aiohttp

from benchmarks.load.neighbours import WORDS, long_recording
from benchmarks.load.visitor import visiting
from tests.support.pdf import pdf
from tests.support.serving import Server, manage_after, serving

PAGES, LINES_A_PAGE, WORDS_A_LINE = 1000, 40, 12
LOG_BYTES = 200_000
SAVE_EVERY_S = 1


async def saves_beside_uploads(checkout: str = "") -> dict[str, Any]:
    log = json.dumps(json.loads(long_recording(LOG_BYTES))["events"]).encode()
    books = [_book(seed) for seed in range(2)]
    with serving(manage=manage_after(checkout=checkout)) as server:
        await asyncio.to_thread(server.wait_for_engines)

        async def save() -> float:
            return await _seconds_to_post(server, "/recordings/save/", "events", "events.json", log)

        await save()  # not counted: it starts the worker
        alone, beside = [await save() for _ in range(5)], []
        uploads = asyncio.gather(
            *(_seconds_to_post(server, "/documents/upload/", "files", "book.pdf", book) for book in books)
        )
        while not (await asyncio.wait([uploads], timeout=SAVE_EVERY_S))[0]:
            beside.append(await save())
    return {
        "median_save_alone_s": statistics.median(alone),
        "saves_beside_s": beside,
        "uploads_s": uploads.result(),
    }


def _book(seed: int) -> bytes:
    rng = random.Random(seed)

    def line() -> str:
        return " ".join(rng.choices(WORDS.split(), k=WORDS_A_LINE)) + "."

    return pdf(*([line() for _ in range(LINES_A_PAGE)] for _ in range(PAGES)))


async def _seconds_to_post(server: Server, path: str, field: str, name: str, content: bytes) -> float:
    async with visiting(server) as visitor:
        (form := aiohttp.FormData()).add_field(field, io.BytesIO(content), filename=name)
        started = time.perf_counter()
        await visitor.post(server, path, form)
        return round(time.perf_counter() - started, 2)
