import asyncio
import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agent.advice import presenting
from agent.advice.calls import Turn, recordings_in, turns_in
from agent.advice.options import Option, options_at
from agent.advice.trial import Pipeline
from agent.audio.pcm import Samples
from agent.conversation.settings import PRICES, RANGES, Settings
from agent.engines.protocols import Job, Priority, Speech
from agent.engines.selection import Selection
from agent.errors import AgentError
from agent.text.words import LANGUAGES
from specdemo.engines import engine_pool
from specdemo.management.base import AgentCommand

# Lowest, highest and help. The delays stay inside the machine's deadlines, past which a request fails.
PIPELINE = {
    "final_ms": (0, 2500, "from the end of speech to its final transcript"),
    "first_token_ms": (0, 5000, "from a request to its first token"),
    "tokens_per_s": (5, 10_000, "the speed of the tokens after the first"),
    "tts_ms": (0, 5000, "from a chunk's text to its first audio"),
    "prompt_tokens": (0, 1_000_000, "read by each request, history included"),
    "reply_tokens": (1, 300, "in a typical reply"),
    "chunk_tokens": (1, 40, "in a chunk that goes to the voice"),
    "max_speech_ms": (1, 600_000, "start no draft later than this in a turn"),
}
LIMITS = {
    **{name: (lowest, highest) for name, (lowest, highest, _) in PIPELINE.items()},
    "channel": (1, 64),
    "turn_gap_ms": (200, 600_000),
    "waits": RANGES["wait_ms"],
    "budgets": (1, RANGES["max_drafts"][1]),
}


class Command(AgentCommand):
    help = "Should I turn speculation on? Simulates each mode, wait and budget on your recordings' pauses."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("folder", type=Path)
        add("--channel", help="the caller's side, counted from 1 (left)")
        add("--turn-gap-ms", default=3000, help="a silence that ends a turn (default: %(default)s)")
        add("--transcribe", action="store_true", help="use the recogniser, to tell words from noise")
        add("--language", choices=LANGUAGES, default="en")
        add("--turn-detection", choices=("silence", "words"), default="silence")
        add("--max-wait-ms", default=Settings.max_wait_ms, help="after words that look unfinished")
        add("--waits", nargs="+", default=[300, 500, 800, 1200], metavar="MS")
        add("--budgets", nargs="+", default=[1, 3, 6], metavar="DRAFTS")
        for name, (_, _, meaning) in PIPELINE.items():
            add(_flag(name), default=getattr(Pipeline, name), metavar="N", help=f"{meaning} (%(default)s)")
        for name, unit in zip(PRICES, ("prompt tokens", "reply tokens", "voice characters"), strict=True):
            add(_flag(name), default=0, metavar="PRICE", help=f"for a million {unit}")
        add("--plots", type=Path, default=Path("advice"), metavar="FOLDER", help="(default: %(default)s)")
        add("--json", action="store_true", help="print one JSON object a line")

    def handle(self, *args: Any, **options: Any) -> None:
        options |= {name: _whole(name, options[name]) for name in LIMITS}
        pipeline = Pipeline(**{name: options[name] for name in PIPELINE})
        settings = Settings().changed(
            {name: options[name] for name in (*PRICES, "turn_detection", "max_wait_ms")}
        )
        if settings.turn_detection != "silence" and not options["transcribe"]:
            raise AgentError(f"--turn-detection {settings.turn_detection} needs the words. Add --transcribe.")
        files = recordings_in(options["folder"])
        calls = self._read(files, options)
        if not (turns := [turn for call in calls for turn in call]):
            raise SystemExit(1)  # every file has been named, with its fault
        (self.stderr if options["json"] else self.stdout).write(presenting.findings(turns, len(calls)), str)

        tried: list[Option] = []
        for wait_ms in options["waits"]:
            self._progress(f"Simulating a {wait_ms} ms wait")
            at_wait = replace(settings, wait_ms=wait_ms)
            tried += options_at(at_wait, options["budgets"], turns, pipeline, options["language"])
        self._progress("")
        self._print(tried, pipeline, options["json"])
        self._plot(tried, options["plots"])
        if len(calls) < len(files):
            raise SystemExit(1)

    def _read(self, files: list[Path], options: dict[str, Any]) -> list[list[Turn]]:
        """A bad file is named, and the others are still used."""
        language, calls = options["language"], []
        with asyncio.Runner() as loop:
            recogniser = options["transcribe"] and loop.run(engine_pool.engine("stt", Selection(language)))[0]

            def transcribe(samples: Samples) -> str:
                return str(loop.run(recogniser.transcribe(Speech(samples, language), Job(Priority.FINAL))))

            to_text = transcribe if recogniser else None
            for number, file in enumerate(files, 1):
                self._progress(f"Reading recording {number} of {len(files)}")
                try:
                    calls.append(turns_in(file, options["channel"], options["turn_gap_ms"], to_text))
                except AgentError as error:
                    self.stderr.write(str(error))
        self._progress("")
        return calls

    def _progress(self, line: str) -> None:
        if self.stderr.isatty():
            self.stderr.write(line.ljust(40), str, ending="\r")

    def _print(self, tried: list[Option], pipeline: Pipeline, as_json: bool) -> None:
        if as_json:
            lines = [json.dumps({**asdict(option), "simulated": True}) for option in tried]
        else:
            given = [
                f"{_flag(name)} {value}" for name, value in asdict(pipeline).items() if value is not None
            ]
            heading = f"Simulated, with {' '.join(given)}"
            lines = [heading, "", *presenting.table(tried), "", *presenting.advice(tried)]
        self.stdout.write("\n".join(lines))

    def _plot(self, tried: list[Option], folder: Path) -> None:
        plots = presenting.plots(tried)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for name, svg in plots.items():
                (folder / name).write_text(svg, encoding="utf-8")
        except OSError as error:
            raise AgentError(
                f"Cannot write plots to {folder}: {error.strerror}. Try another --plots."
            ) from None
        self.stderr.write(f"Plots in {folder}: {', '.join(plots)}", str)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _whole(name: str, value: Any) -> Any:
    if value is None:
        return None
    if isinstance(value, list):
        return sorted({_whole(name, one) for one in value})
    lowest, highest = LIMITS[name]
    if not (str(value).isdecimal() and len(str(value)) < 10 and lowest <= int(value) <= highest):
        raise AgentError(
            f"{_flag(name)} must be a whole number from {lowest} to {highest}, not {value[:40]!r}."
        )
    return int(value)
