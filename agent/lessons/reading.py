"""Reads a lesson from a scenario file. What its `lesson` key leaves out comes from defaults.json."""

import json
from collections.abc import Collection
from dataclasses import replace
from functools import cache, partial
from keyword import iskeyword
from pathlib import Path
from typing import Any

from agent.conversation.settings import Settings
from agent.errors import AgentError
from agent.lessons import figures
from agent.lessons.broken import BROKEN
from agent.lessons.captions import read_captions
from agent.lessons.crowd import Crowd
from agent.lessons.lesson import Case, Invitation, Lesson, Plot
from agent.lessons.showing import ask
from agent.lessons.sliders import SLIDERS, positions
from agent.lessons.texts import read_formula, read_passage
from agent.simulation.scenario import Scenario, in_language, load_json, parse_scenario
from agent.text.fields import Fields

LARGEST_FILE_BYTES = 100_000
LATEST_MS = 120_000
MOST_CASES = 6
TABLE_COLUMNS = (
    *("asked_ms", "to_tts_ms", "saved_ms", "requests", "kept", "discarded", "wasted_requests"),
    *("wasted_tokens", "wasted_tts_characters", "wasted_cost", "tools_proposed", "tools_run", "reply"),
    *("passes", "small_read", "large_read", "lm_calls", "lm_scored", "words"),
)
_KEYS = (
    *("summary", "cases", "crowd", "sliders", "intro", "question", "choices", "captions", "takeaways"),
    *("table", "plot", "breaks", "try"),
)
_MERGED = ("settings", "timing")  # a case changes these key by key, and replaces the others whole
_REPLACED = ("user", "replies", "changes", "failing_requests", "prompt_tokens", "fusion")


def load_lesson(path: Path, language: str) -> Lesson:
    return load_json(path, LARGEST_FILE_BYTES, partial(parse_lesson, language=language))


def parse_lesson(data: Any, language: str) -> Lesson:
    """In `language` if its speech is translated into it. Otherwise only the texts that can be are."""
    scenario = parse_scenario(data)
    if not scenario.user:
        raise AgentError("user must have at least one stretch of speech.")
    translated = Fields(in_language(data, language))
    same_speech = translated.values.get("user") == in_language(data, scenario.language)["user"]
    spoken = scenario.language if same_speech else language
    script = {**in_language(data, spoken), "language": spoken}
    scenario = parse_scenario(script)
    defaults = in_language(_defaults(), language)
    written = translated.object("lesson", _KEYS)
    if ("question" in written) != ("choices" in written):
        raise written.error("question", "and lesson.choices must be given together")
    top = Fields({**defaults["lesson"], **written.values}, "lesson")
    crowd = _crowd(top, Crowd())
    cases = _cases(top, script, crowd)
    names = [case.name for case in cases]
    known = {*figures.NAMES, *(f"{case}.{figure}" for case in names for figure in figures.NAMES)}
    choices = _between(2, 6, top, "choices", ["say", "right_if"])
    lesson = Lesson(
        title=translated.text("title", default=""),
        language=spoken,
        summary=top.text("summary"),
        cases=cases,
        sliders=_sliders(top, scenario, crowd),
        intro=read_passage(top, known, "intro"),
        question=read_passage(top, known, "question"),
        choices=tuple(read_passage(choice, known, condition="right_if") for choice in choices),
        captions=read_captions(top, known, names),
        narration=read_captions(Fields(defaults), known, names),
        takeaways=tuple(read_passage(item, known) for item in top.objects("takeaways", ["if", "say"])),
        table=tuple(_some_of(TABLE_COLUMNS, top, "table")),
        plot=_plot(top, known) if "plot" in top else None,
        breaks=top.choice("breaks", list(BROKEN)) if "breaks" in top else None,
        invitation=_invitation(top, scenario),
    )
    if (right := sum(choice.right for choice in ask(lesson).choices)) != 1:
        raise top.error("choices", f"must have exactly one whose right_if holds in the run, not {right}")
    return lesson


@cache
def _defaults() -> Any:
    return json.loads(Path(__file__).with_name("defaults.json").read_text(encoding="utf-8"))


def _cases(top: Fields, script: dict[str, Any], crowd: Crowd) -> tuple[Case, ...]:
    cases: list[Case] = []
    for item in _between(
        1, MOST_CASES, top, "cases", ["name", "label", "watch", "crowd", *_MERGED, *_REPLACED]
    ):
        name, watch = item.text("name"), item.values.get("watch", True)
        taken = ["event", *(case.name for case in cases)]
        if not (name.isascii() and name.isidentifier()) or iskeyword(name) or name in taken:
            raise item.error("name", f"must be a new word of letters, digits and _, not {name[:40]!r}")
        if not isinstance(watch, bool):
            raise item.error("watch", "must be true or false")
        merged = {key: {**script.get(key, {}), **item.object(key).values} for key in _MERGED}
        replaced = {key: item.values[key] for key in _REPLACED if key in item}
        try:
            scenario = parse_scenario({**script, **merged, **replaced})
        except AgentError as error:
            raise item.error("name", f"{name!r}: {str(error).removesuffix('.')}") from None
        if not scenario.user or scenario.user[-1].until_ms > LATEST_MS:
            raise AgentError(f"user must have speech that ends within {LATEST_MS:,} ms, in a lesson.")
        fixed = frozenset(key for group in (*_MERGED, "crowd") for key in item.object(group).values)
        cases.append(Case(name, item.text("label", name), scenario, _crowd(item, crowd), watch, fixed))
    if not any(case.watch for case in cases):
        raise top.error("cases", "must have one to watch")
    return tuple(cases)


def _crowd(owner: Fields, crowd: Crowd) -> Crowd:
    given = owner.object("crowd", ["callers", "slots"])
    sizes = {name: given.whole(name, SLIDERS["callers"].highest) for name in given.values}
    for name in sizes:
        if not sizes[name]:
            raise given.error(name, "must be at least 1")
    return replace(crowd, **sizes)


def _sliders(top: Fields, scenario: Scenario, crowd: Crowd) -> dict[str, int]:
    at = positions(scenario, crowd)
    names = _some_of(SLIDERS, top, "sliders")
    return {name: at[name] for name in names if name != "pause_ms" or len(scenario.user) > 1}


def _plot(top: Fields, known: Collection[str]) -> Plot:
    plot = top.object("plot", ["over", "label", "lines"])
    lines = _between(1, 3, plot, "lines", ["label", "value"])
    return Plot(
        plot.choice("over", list(SLIDERS), required=True),
        plot.text("label"),
        {line.text("label"): read_formula(line, "value", known) for line in lines},
    )


def _invitation(top: Fields, scenario: Scenario) -> Invitation:
    given = top.object("try", ["say", "notice", "persona", "settings"])
    settings = given.object("settings").values
    try:
        Settings().changed(settings)
    except AgentError as error:
        raise given.error("settings:", str(error).removesuffix(".")) from None
    return Invitation(
        say=given.text("say", " … ".join(said.text for said in scenario.user if said.text)),
        notice=given.text("notice", ""),
        persona=given.text("persona", "assistant"),
        settings={name: str(value) for name, value in settings.items()},
    )


def _between(fewest: int, most: int, owner: Fields, name: str, allowed: list[str]) -> list[Fields]:
    items = owner.objects(name, allowed)
    if not fewest <= len(items) <= most:
        raise owner.error(name, f"must have {fewest} to {most} items, not {len(items)}")
    return items


def _some_of(allowed: Collection[str], owner: Fields, name: str) -> list[str]:
    chosen = owner.list_of(name, str)
    for item in chosen:
        if item not in allowed:
            raise owner.error(name, f"may only name {', '.join(allowed)}, not {item[:40]!r}")
    return list(dict.fromkeys(chosen))
