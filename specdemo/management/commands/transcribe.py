import asyncio
import time
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agent.audio.files import read_audio
from agent.engines.protocols import Job, Priority, Speech
from agent.runtime.catalogue import CHOICES, Selection
from agent.text.words import LANGUAGES
from specdemo.engines import shelf
from specdemo.management.base import FileCommand


class Command(FileCommand):
    help = "Turn audio files into text, with the recogniser of a live conversation."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--language", choices=LANGUAGES, default="en")
        parser.add_argument("--stt", choices=CHOICES["stt"])

    def handle(self, *args: Any, **options: Any) -> None:
        async def transcribe(file: Path) -> dict[str, Any]:
            speech = Speech(read_audio(file), options["language"])
            recogniser, _ = await shelf.engine("stt", Selection(options["language"], stt=options["stt"]))
            started = time.perf_counter()
            text = await recogniser.transcribe(speech, Job(Priority.FINAL))
            return {"file": str(file), "text": text, "seconds": round(time.perf_counter() - started, 3)}

        def show(result: dict[str, Any]) -> None:
            self.stdout.write(f"{result['file']}: {result['text']}")

        with asyncio.Runner() as loop:
            self.each(options["files"], lambda file: loop.run(transcribe(file)), show, options["json"])
