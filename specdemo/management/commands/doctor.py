import asyncio
import json
from statistics import median
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from agent.audio.files import read_audio
from agent.engines.checkup import Timings, check_llm, check_recogniser, check_voice
from agent.engines.selection import Selection, choose_hosted, destination
from agent.tasks import explain
from agent.text.words import LANGUAGES
from specdemo.engines import engine_pool
from specdemo.management.base import AgentCommand, count_up_to

NAMES = {"stt": "recogniser", "llm": "language model", "tts": "voice"}
RECORDINGS = ("question.wav", "usual.wav", "afterthought.wav", "pause.wav")
Result = dict[str, Any]


class Command(AgentCommand):
    help = "Try each configured engine, and print its latency or what is wrong."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--hosted", action="store_true", help="the engines of `demo --hosted`")
        parser.add_argument("--language", choices=LANGUAGES, default="en")
        parser.add_argument(
            "--repeat", type=count_up_to(100), default=1, metavar="N", help="time each engine on N questions"
        )
        parser.add_argument("--json", action="store_true", help="print one JSON object a line, for `advise`")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["hosted"]:
            choose_hosted()
        passed = True
        with asyncio.Runner() as loop:
            for kind in NAMES:
                result = loop.run(_check(kind, options["language"], options["repeat"]))
                self.stdout.write(json.dumps(result) if options["json"] else _line(result))
                self.stdout.flush()
                passed &= result["ok"]
        if not passed:
            raise SystemExit(1)


async def _check(kind: str, language: str, repeat: int) -> Result:
    timings: Timings = {}
    result: Result = {"check": kind, "ok": False, "model": None, "host": None}
    try:
        engine, spec = await engine_pool.engine(kind, Selection(language))
        result |= {"model": spec.model, "host": destination(spec)}
        seen = [await _try(kind, engine, language, timings, sample) for sample in range(repeat)]
    except Exception as error:
        return result | {"message": explain(error, NAMES[kind]), "timings": timings}
    return result | {"ok": True, "message": seen[0], "timings": timings}


async def _try(kind: str, engine: Any, language: str, timings: Timings, sample: int) -> str:
    if kind == "stt":
        recording = read_audio(settings.BUNDLED / "static/samples" / RECORDINGS[sample % len(RECORDINGS)])
        return await check_recogniser(engine, recording, timings, sample)
    return await (check_llm if kind == "llm" else check_voice)(engine, language, timings, sample)


def _line(result: Result) -> str:
    name = NAMES[result["check"]]
    if not result["ok"]:
        return f"FAILED  {name}: {result['message']}"
    spreads = "".join(
        f"\n        {measure}: median {median(values):.0f}, from {min(values)} to {max(values)}"
        for measure, values in result["timings"].items()
        if len(values) > 1
    )
    return f"ok      {name} {result['model']} ({result['host'] or 'local'}): {result['message']}{spreads}"
