import asyncio
import json
from collections.abc import Callable
from statistics import median
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from agent.audio.files import read_audio
from agent.audio.pcm import Samples
from agent.engines.protocols import Chat, Job
from agent.engines.selection import DETECTOR, Selection, choose_hosted, destination, kinds_in_use
from agent.live.checkup import (
    Timings,
    check_detector,
    check_llm,
    check_recogniser,
    check_tools,
    check_voice,
)
from agent.personas.assistant import PERSONA
from agent.tasks import explain
from agent.text.words import LANGUAGES
from specdemo.management.base import AgentCommand, count_up_to
from specdemo.serving.engines import engine_pool

NAMES = {
    "stt": "recogniser",
    "llm": "language model",
    "tools": "tool calls",
    "tts": "voice",
    DETECTOR: DETECTOR,
}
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
        results = []

        def report(result: Result) -> None:
            results.append(result)
            self.stdout.write(json.dumps(result) if options["json"] else _line(result))
            self.stdout.flush()

        with asyncio.Runner() as loop:
            for kind in kinds_in_use():
                loop.run(_check(kind, options["language"], options["repeat"], report))
        if not all(result["ok"] for result in results):
            raise SystemExit(1)


async def _check(kind: str, language: str, repeat: int, report: Callable[[Result], None]) -> None:
    timings: Timings = {}
    result: Result = {"check": kind, "ok": False, "model": None, "host": None}
    try:
        engine, spec = await engine_pool.engine(kind, Selection(language))
        result |= {"model": spec.model, "host": destination(spec)}
        if is_chat_server := hasattr(engine, "advice_on_tools"):
            await engine.prepare(Chat(PERSONA.opening(language)), Job())
            await engine.wait_until_loaded()
            await check_llm(engine, language, {}, sample=-1)  # not timed, because a first reply can be slower
        seen = [await _try(kind, engine, language, timings, sample) for sample in range(repeat)]
    except Exception as error:
        report(result | {"message": explain(error, NAMES[kind]), "timings": timings})
        return
    report(result | {"ok": True, "message": seen[0], "timings": timings})
    if is_chat_server:
        report(result | {"check": "tools", "timings": {}} | await _tools(engine, language))


async def _tools(llm: Any, language: str) -> Result:
    """A model that makes no call can still talk, so that is only a warning."""
    advice = llm.advice_on_tools()
    try:
        call = await check_tools(llm, language)
    except Exception as error:
        return {"ok": False, "message": f"{explain(error, NAMES['llm']).rstrip('.')}. {advice}"}
    if not call:
        return {"ok": True, "warning": True, "message": f"It was asked to book, and called no tool. {advice}"}
    seen = f"called {call.name} with {json.dumps(call.arguments, ensure_ascii=False)}"
    if call.extra.get("was_text"):
        return {
            "ok": True,
            "warning": True,
            "message": f"It {seen}, but as text, which is less sure. {advice}",
        }
    return {"ok": True, "message": seen}


async def _try(kind: str, engine: Any, language: str, timings: Timings, sample: int) -> str:
    if kind == "stt":
        return await check_recogniser(engine, _recording(sample), timings, sample)
    if kind == DETECTOR:
        return await check_detector(engine, _recording(0))
    return await (check_llm if kind == "llm" else check_voice)(engine, language, timings, sample)


def _recording(sample: int) -> Samples:
    return read_audio(settings.BUNDLED / "static/samples" / RECORDINGS[sample % len(RECORDINGS)])


def _line(result: Result) -> str:
    name = NAMES[result["check"]]
    if not result["ok"]:
        return f"FAILED  {name}: {result['message']}"
    if result.get("warning"):
        return f"WARNING {name}: {result['message']}"
    spreads = "".join(
        f"\n        {measure}: median {median(values):.0f}, from {min(values)} to {max(values)}"
        for measure, values in result["timings"].items()
        if len(values) > 1
    )
    return f"ok      {name} {result['model']} ({result['host'] or 'local'}): {result['message']}{spreads}"
