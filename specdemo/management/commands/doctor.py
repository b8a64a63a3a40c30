import asyncio
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from agent.audio.files import read_audio
from agent.engines.checkup import check_llm, check_recogniser, check_voice
from agent.engines.selection import Selection, choose_hosted, destination
from agent.tasks import explain
from agent.text.words import LANGUAGES
from specdemo.engines import engine_pool
from specdemo.management.base import AgentCommand

NAMES = {"stt": "recogniser", "llm": "language model", "tts": "voice"}


class Command(AgentCommand):
    help = "Try each configured engine once, and print its latency or what is wrong."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--hosted", action="store_true", help="the engines of `demo --hosted`")
        parser.add_argument("--language", choices=LANGUAGES, default="en")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["hosted"]:
            choose_hosted()
        with asyncio.Runner() as loop:
            passed = [loop.run(self._check(kind, options["language"])) for kind in NAMES]
        if not all(passed):
            raise SystemExit(1)

    async def _check(self, kind: str, language: str) -> bool:
        try:
            engine, spec = await engine_pool.engine(kind, Selection(language))
            if kind == "stt":
                seen = await check_recogniser(
                    engine, read_audio(settings.BUNDLED / "static/samples/question.wav")
                )
            else:
                seen = await (check_llm if kind == "llm" else check_voice)(engine, language)
        except Exception as error:
            self.stdout.write(f"FAILED  {NAMES[kind]}: {explain(error, NAMES[kind])}")
            return False
        self.stdout.write(f"ok      {NAMES[kind]} {spec.model} ({destination(spec) or 'local'}): {seen}")
        return True
