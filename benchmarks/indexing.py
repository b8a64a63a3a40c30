"""How the time to index a PDF grows with its pages, from the upload to the first search.

    python -m benchmarks.indexing [PAGES...]

Each page is 300 words of this project's docs, shuffled. It goes through the real views, with scratch data.
"""

import asyncio
import os
import random
import re
import sys
import tempfile
import textwrap
import time

import django

from tests.support.pdf import pdf
from tests.support.serving import ROOT


def book(pages: int) -> bytes:
    text = " ".join(file.read_text(encoding="utf-8") for file in sorted((ROOT / "docs").glob("*.md")))
    words, chance = re.findall(r"\b[a-z]+\b", text), random.Random(0)

    def page() -> list[str]:
        return textwrap.wrap(
            " ".join(" ".join(chance.choices(words, k=20)).capitalize() + "." for _ in range(15)), 100
        )

    return pdf(*(page() for _ in range(pages)))


def measure(pages: int) -> None:
    from django.core.files.uploadedfile import SimpleUploadedFile
    from django.test import Client

    from specdemo.documents import store
    from specdemo.models import Document

    client, file = Client(headers={"host": "localhost"}), SimpleUploadedFile(f"{pages}.pdf", book(pages))
    started, shown = time.perf_counter(), set()
    panel = client.post("/documents/upload/", {"files": [file]}).text
    while bar := re.search(r'<progress value="(\d+)"', panel):
        shown.add(bar[1])
        time.sleep(1)
        panel = client.get("/documents/").text
    passages = store.index_of((Document.objects.get(name=file.name).pk,)).passages
    seconds = time.perf_counter() - started
    print(
        f"{pages} pages, {len(passages)} passages: {seconds:.1f} s, {len(shown)} states of the progress bar"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SPECDEMO_HOME=home, DJANGO_SETTINGS_MODULE="specdemo.settings")
        django.setup()
        from django.core.management import call_command

        import agent.rag.librarian  # noqa: F401 (loading is not timed)
        from specdemo.serving.engines import engine_pool

        call_command("migrate", verbosity=0)
        asyncio.run(engine_pool.embedder())
        for pages in sys.argv[1:] or ("100", "1000"):
            measure(int(pages))


if __name__ == "__main__":
    main()
