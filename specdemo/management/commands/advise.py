import asyncio
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from django.core.management.base import CommandParser

from agent.advice import plotting, presenting
from agent.advice.calls import Estimate, Transcribe, Turn, recordings_in, turns_in
from agent.advice.delays.files import read_delays
from agent.advice.delays.headings import HEADINGS
from agent.advice.delays.samples import Measured
from agent.advice.frameworks import FRAMEWORKS, Framework
from agent.advice.listening import Listening
from agent.advice.options import SEARCHED_WAITS_MS, Option, Study, settings_of
from agent.advice.recommendation import USUAL_LIMIT, Recommendation, recommend, too_few
from agent.advice.runs import Run, Today, is_observed, read_run, today_of
from agent.advice.trial import Pipeline
from agent.conversation.settings import PRICES, RANGES, Settings
from agent.engines.selection import Selection
from agent.errors import AgentError
from agent.text.words import LANGUAGES
from specdemo.management.base import AgentCommand
from specdemo.serving.engines import engine_pool

# Lowest, highest and help. The delays stay inside the machine's deadlines, past which a request fails.
PIPELINE = {
    "final_ms": (0, 2500, "from the end of speech to its final transcript"),
    "first_token_ms": (0, 5000, "from a request to its first token"),
    "tokens_per_s": (5, 10_000, "the speed of the tokens after the first"),
    "tts_ms": (0, 5000, "from a chunk's text to its first audio"),
    "prompt_tokens": (0, 1_000_000, "read by each request, history included"),
    "reply_tokens": (1, 1000, "in a typical reply"),
    "chunk_tokens": (1, 40, "in a chunk that goes to the voice"),
    "max_speech_ms": (1, 600_000, "start no draft later than this in a turn"),
    "playback_ms": (0, 5000, "from audio that may be played to its first sound"),
    "tool_ms": (0, 5000, "from a tool's start to its result"),
}
TOOL_SHARES = {
    "read": "a tool that only reads, and may run while the draft is hidden",
    "act": "a tool that acts, and gives the result that the draft expected",
    "held": "a tool that no draft goes past, as every tool is in LiveKit",
}
LIMITS = {
    **{name: (lowest, highest) for name, (lowest, highest, _) in PIPELINE.items()},
    "channel": (1, 64),
    "turn_gap_ms": (200, 600_000),
    "waits": RANGES["wait_ms"],
    "budgets": (1, RANGES["max_drafts"][1]),
    "seed": (0, 999_999_999),
    "draws": (1, 100),
}
WAITS_MS = (300, 500, 800, 1200)
NEEDS = {"silence": None, "words": "transcribe", "eager": "end_model", "adaptive": "end_model"}


class Command(AgentCommand):
    help = (
        "Should I turn speculation on? Simulates your recordings with your delays, and recommends settings."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        inputs = "observed runs of your agent, or audio of your callers: files or folders"
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help=inputs)
        add = parser.add_argument_group("the recordings").add_argument
        add("--channel", help="the caller's side, counted from 1 (left)")
        add("--turn-gap-ms", default=3000, help="a silence that ends a turn (default: %(default)s)")
        add("--transcribe", action="store_true", help="use the recogniser, to tell words from noise")
        add("--end-model", action="store_true", help="also ask the models whether each pause ends its turn")
        add("--language", choices=LANGUAGES, default="en")

        add = parser.add_argument_group("what to try").add_argument
        add("--framework", choices=FRAMEWORKS, help="try only what it can do (default: that of the runs)")
        usual = f"{100 * USUAL_LIMIT:g}"
        add("--max-talk-overs", default=usual, metavar="PERCENT", help="of the turns (default: %(default)s)")
        add("--turn-detection", default="silence", metavar="NAME[,NAME]", help=f"{', '.join(NEEDS)}, or all")
        add("--max-wait-ms", default=Settings.max_wait_ms, help="after words that look unfinished")
        add("--waits", nargs="+", metavar="MS", help="(default: four, and the shortest within the limit)")
        add("--budgets", nargs="+", default=[1, 3, 6], metavar="DRAFTS")

        add = parser.add_argument_group("your engines (a flag replaces what was measured)").add_argument
        sources = "exported recordings, `replay --json`, `doctor --json` or CSV"
        add("--delays", nargs="+", action="extend", type=Path, default=[], metavar="FILE", help=sources)
        add("--unit", choices=("ms", "s"), help="of a CSV's times, where it states none")
        add("--column", action="append", default=[], metavar="DELAY=HEADING", help="as in first_token=wait")
        add("--seed", default=0, metavar="N", help="for drawing the delays and the intervals")
        add("--draws", metavar="N", help="how often each turn is tried (default: more with fewer turns)")
        for name, (_, _, meaning) in PIPELINE.items():
            add(_flag(name), metavar="N", help=f"{meaning} ({getattr(Pipeline, name)})")
        for name, unit in zip(PRICES, ("prompt tokens", "reply tokens", "voice characters"), strict=True):
            add(_flag(name), default=0, metavar="PRICE", help=f"for a million {unit}")

        add = parser.add_argument_group("your tools (the share of turns that call…)").add_argument
        for name, meaning in TOOL_SHARES.items():
            add(f"--{name}-share", metavar="PERCENT", help=meaning)

        add = parser.add_argument_group("output").add_argument
        add("--table", action="store_true", help="also print every setting that was tried")
        add("--plots", type=Path, default=Path("advice"), metavar="FOLDER", help="(default: %(default)s)")
        add("--json", action="store_true", help="print one JSON object a line")

    def handle(self, *args: Any, **options: Any) -> None:
        options |= {name: _whole(name, options[name]) for name in LIMITS}
        options["transcribe"] |= options["end_model"]
        limit, detectors, shares = (
            _share("max_talk_overs", options),
            _detectors(options),
            _tool_shares(options),
        )
        settings = Settings().changed({name: options[name] for name in (*PRICES, "max_wait_ms")})
        given = {name: options[name] for name in PIPELINE if options[name] is not None}
        measured = read_delays(options["delays"], options["unit"], dict(map(_column, options["column"])))
        for note in measured.notes:
            self.stderr.write(note, str)
        files = [file for path in options["paths"] for file in _files_in(path, options["transcribe"])]
        calls, runs = self._read(files, options)
        if not calls:
            raise SystemExit(1)  # every file has been named, with its fault
        today = today_of(runs)
        chosen = options["framework"] or (
            today.framework if today and today.framework in FRAMEWORKS else None
        )
        framework = FRAMEWORKS[chosen or "specdemo"]
        if unknown := [name for name in detectors if name not in framework.detectors]:
            raise AgentError(f"{framework.title} has no turn detector like {unknown[0]}. Try silence.")
        observed, held = _observed(runs, today)
        given = observed | given
        if held and all(options[f"{name}_share"] is None for name in TOOL_SHARES):
            shares = {"held": held}
        if shares and not framework.drafts_past_tools:
            shares = {"held": sum(shares.values())}
        measured.samples += [sample for run in runs for sample in run.samples]
        # These two flags set the time to the first chunk.
        chunking = {"first_chunk_ms"} if given.keys() & {"tokens_per_s", "chunk_tokens"} else set()
        pipeline, measured = Pipeline(**given), measured.without(given.keys() | chunking)

        study = Study(
            calls, pipeline, options["language"], measured.samples, options["seed"], options["draws"], shares
        )
        lacking = tuple(too_few(len(calls), study.turns, limit, measured))
        shortest_ms = max(framework.shortest_wait_ms, today.shortest_wait_ms if today else 0)
        tried = self._try(
            study, settings, detectors, framework, shortest_ms, None if lacking else limit, options
        )
        present = _present(study, tried, today, settings)
        # The present settings come first, so that they win a tie.
        may_stay = today is not None and today.framework == chosen
        candidates = [present, *tried] if present and may_stay else tried
        found = replace(recommend(candidates, limit), too_few=lacking)
        if found.best and found.rival:
            found = replace(
                found, sooner_interval_ms=study.sooner_interval_ms(settings, found.best, found.rival)
            )

        lines = [*presenting.advice(candidates, found, present)]
        if today and may_stay and today.beats(found.best.gap_mean_ms if found.best else None, limit):
            found, lines = replace(found, best=None, rival=None), [*presenting.keep(today)]
        if today and present:
            lines += ["", *presenting.today(today, present)]
        if found.best and not (may_stay and found.best is present):
            best = settings_of(found.best, settings)
            lines += ["", *_settings(best, chosen, pipeline, bool(shares.keys() & {"read", "act"}))]
        lines += ["", presenting.findings([turn for call in calls for turn in call], len(calls))]
        lines += [*presenting.measurements(measured), _assumptions(pipeline, measured, shares)]
        if shortest_ms > min(options["waits"] or SEARCHED_WAITS_MS):
            lines.append(
                f"No wait under {shortest_ms} ms was tried: your VAD or recogniser holds a turn that long."
            )
        if framework.modes == ("off",):
            lines.append(
                f"No speculation was tried: {framework.title} drafts only when its recogniser ends the turns."
            )
        if present and present not in tried:
            tried = sorted([*tried, present], key=lambda option: option.wait_ms)
        if options["json"]:
            self.stdout.write("\n".join(_json_lines(tried, found, present, today)))
        elif options["table"]:
            lines += ["", *presenting.table(tried, found.best)]
        else:
            lines.append(f"Add --table to see all {len(tried)} settings that were tried.")
        (self.stderr if options["json"] else self.stdout).write("\n".join(lines), str)
        self._plot(plotting.plots(tried, found), options["plots"])
        if len(calls) < len(files):
            raise SystemExit(1)

    def _read(self, files: list[Path], options: dict[str, Any]) -> tuple[list[list[Turn]], list[Run]]:
        """The turns of every file, and the observed runs among them. A bad file is named, and left out."""
        calls, runs = [], []
        with asyncio.Runner() as loop:
            transcribe, estimate = _listeners(Listening(loop, options["language"]), options)
            for number, file in enumerate(files, 1):
                self._progress(f"Reading recording {number} of {len(files)}")
                try:
                    if not _is_run(file):
                        calls.append(
                            turns_in(file, options["channel"], options["turn_gap_ms"], transcribe, estimate)
                        )
                    elif transcribe:
                        raise AgentError(f"{file} has no audio, which --transcribe and --end-model need.")
                    else:
                        runs.append(read_run(file, options["turn_gap_ms"]))
                        calls.append(runs[-1].turns)
                except AgentError as error:
                    self.stderr.write(str(error))
        self._progress("")
        return calls, runs

    def _try(
        self,
        study: Study,
        settings: Settings,
        detectors: list[str],
        framework: Framework,
        shortest_ms: int,
        limit: float | None,
        options: dict[str, Any],
    ) -> list[Option]:
        tried = []
        for detector in detectors:
            tested = replace(settings, turn_detection=detector, max_drafts=options["budgets"][-1])
            waits_ms = options["waits"] or self._waits(study, tested, framework, limit)
            for wait_ms in sorted({max(ms, shortest_ms) for ms in waits_ms}):
                self._progress(f"Simulating a {wait_ms} ms wait by {detector}")
                tried += study.options_at(
                    replace(tested, wait_ms=wait_ms), options["budgets"], framework.modes
                )
        self._progress("")
        return tried

    def _waits(
        self, study: Study, settings: Settings, framework: Framework, limit: float | None
    ) -> list[int]:
        """Adds each mode's own best wait. With only four, chance would decide between the modes."""
        waits_ms = set(WAITS_MS)
        for mode in framework.modes:
            self._progress(f"Finding the wait for {mode} by {settings.turn_detection}")
            if limit is not None and (wait_ms := study.shortest_wait_ms(replace(settings, mode=mode), limit)):
                waits_ms.add(wait_ms)
        return sorted(waits_ms)

    def _progress(self, line: str) -> None:
        if self.stderr.isatty():
            self.stderr.write(line.ljust(50), str, ending="\r")

    def _plot(self, plots: dict[str, str], folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for name, svg in plots.items():
                (folder / name).write_text(svg, encoding="utf-8")
        except OSError as error:
            raise AgentError(
                f"Cannot write plots to {folder}: {error.strerror}. Try another --plots."
            ) from None
        self.stderr.write(f"Plots in {folder}: {', '.join(plots)}", str)


def _is_run(file: Path) -> bool:
    return file.suffix.lower() == ".json" or is_observed(file)


def _files_in(path: Path, needs_audio: bool) -> list[Path]:
    """A run stands for the audio file of the same name, or their call would count twice."""
    found = (file for file in sorted(path.rglob("[!.]*")) if file.suffix.lower() == ".json")
    if needs_audio or not (runs := [file for file in found if is_observed(file)]):
        return recordings_in(path)
    names = {run.stem.removesuffix(".specdemo") for run in runs}
    with suppress(AgentError):  # the folder has no audio
        runs += [file for file in recordings_in(path) if file.stem not in names]
    return runs


def _observed(runs: list[Run], today: Today | None) -> tuple[dict[str, int], float]:
    """The flags that the runs fill in, and the share of their turns that called a tool."""
    flags = {"max_speech_ms": today.max_speech_ms} if today and today.max_speech_ms else {}
    if not (tools_ms := [ms for run in runs for ms in run.tools_ms]):
        return flags, 0
    flags["tool_ms"] = min(round(median(tools_ms)), LIMITS["tool_ms"][1])
    return flags, min(1, round(len(tools_ms) / sum(len(run.turns) for run in runs), 3))


def _present(study: Study, tried: list[Option], today: Today | None, others: Settings) -> Option | None:
    """The row of today's settings."""
    if not today:
        return None
    option = study.option(replace(today.settings, **{name: getattr(others, name) for name in PRICES}))
    return tried[tried.index(option)] if option in tried else option


def _listeners(listening: Listening, options: dict[str, Any]) -> tuple[Transcribe | None, Estimate | None]:
    """Loads only the engines that were asked for."""
    if not options["transcribe"]:
        return None, None
    selection = Selection(listening.language)
    transcribe = partial(listening.transcribe, listening.loop.run(engine_pool.engine("stt", selection))[0])
    if not options["end_model"]:
        return transcribe, None
    engines = listening.loop.run(engine_pool.engines(selection))
    return transcribe, partial(listening.estimate, engines, listening.detector_of(engines))


def _assumptions(pipeline: Pipeline, measured: Measured, shares: dict[str, float]) -> str:
    unmeasured = (name for name in PIPELINE if not measured.values(name) and (shares or name != "tool_ms"))
    flags = [
        f"{_flag(name)} {value}" for name in unmeasured if (value := getattr(pipeline, name)) is not None
    ]
    flags += [f"--{name}-share {100 * share:g}%" for name, share in shares.items()]
    return f"Simulated, with {' '.join(flags)}"


def _json_lines(
    tried: list[Option], found: Recommendation, present: Option | None, today: Today | None
) -> Iterator[str]:
    measured_ms = round(median(today.gaps_ms)) if today and today.gaps_ms else None
    for option in tried:
        marks = {"recommended": option is found.best, "too_few": bool(found.too_few)}
        observed = {
            "present": option is present,
            "measured_gap_ms": measured_ms if option is present else None,
        }
        yield json.dumps({**asdict(option), **marks, **observed, "simulated": True})


def _settings(best: Settings, chosen: str | None, pipeline: Pipeline, tools_in_drafts: bool) -> Iterator[str]:
    for name in [chosen] if chosen else FRAMEWORKS:
        framework = FRAMEWORKS[name]
        if not framework.can_run(best, tools_in_drafts):
            yield f"{framework.title} cannot do this. Add --framework {name} for the best that it can do."
        elif len(code := [*framework.code(best, pipeline.max_speech_ms)]) == 1:
            yield f"In {framework.title}: {code[0]}"
        else:
            yield from (f"In {framework.title}:", *(f"  {line}" for line in code))


def _detectors(options: dict[str, Any]) -> list[str]:
    possible = [name for name, flag in NEEDS.items() if not flag or options[flag]]
    if options["turn_detection"] == "all":
        return possible
    names = [name.strip() for name in options["turn_detection"].split(",")]
    for name in names:
        if name not in NEEDS:
            raise AgentError(f"--turn-detection takes {', '.join(NEEDS)} or all, not {name[:40]!r}.")
        if name not in possible:
            needed = "the words" if name == "words" else "the models' view of each pause"
            raise AgentError(f"--turn-detection {name} needs {needed}. Add {_flag(str(NEEDS[name]))}.")
    return [name for name in NEEDS if name in names]


def _tool_shares(options: dict[str, Any]) -> dict[str, float]:
    shares = {name: share for name in TOOL_SHARES if (share := _share(f"{name}_share", options))}
    flags = [f"--{name}-share" for name in shares or TOOL_SHARES]
    if round(sum(shares.values()), 6) > 1:
        raise AgentError(f"{' and '.join(flags)} add up to more than 100%. A turn calls one tool at most.")
    if options["tool_ms"] is not None and all(options[f"{name}_share"] is None for name in TOOL_SHARES):
        raise AgentError(f"--tool-ms needs the share of turns that call a tool: {' or '.join(flags)}.")
    return shares


def _share(name: str, options: dict[str, Any]) -> float:
    text = "0" if options[name] is None else str(options[name]).strip()
    if not re.fullmatch(r"(\d{1,3}(\.\d+)?|\.\d+) ?%?", text) or (percent := float(text.rstrip("%"))) > 100:
        raise AgentError(f"{_flag(name)} must be a percentage from 0 to 100, not {text[:40]!r}.")
    if 0 < percent < 1 and not text.endswith("%"):
        raise AgentError(
            f"{_flag(name)} {text} can be read in two ways. Write {text}% or {100 * percent:g}%."
        )
    return round(percent / 100, 6)


def _column(pair: str) -> tuple[str, str]:
    name, _, heading = pair.partition("=")
    names = {known.removesuffix("_ms"): known for known in HEADINGS}
    if not heading or not (known := names.get(name.replace("-", "_").removesuffix("_ms"))):
        raise AgentError(
            f"--column takes DELAY=HEADING, not {pair[:40]!r}. The delays are {', '.join(names)}."
        )
    return known, heading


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
