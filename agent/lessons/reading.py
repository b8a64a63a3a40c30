"""Reads a lesson from a scenario file. What its `lesson` key leaves out comes from defaults.json."""

import json
from collections.abc import Collection
from dataclasses import replace
from functools import cache, partial
from keyword import iskeyword
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, StrictBool, ValidateAs

from agent.errors import AgentError, Phrase
from agent.lessons import figures, techniques
from agent.lessons.broken import BROKEN
from agent.lessons.captions import read_captions
from agent.lessons.crowd import Crowd
from agent.lessons.lesson import Case, Invitation, Lesson, Plot
from agent.lessons.mechanisms.scenario import parse_scenario
from agent.lessons.showing import ask
from agent.lessons.sliders import SLIDERS, positions
from agent.lessons.texts import ConditionField, TemplateField
from agent.simulation.scenario import in_language, load_json
from agent.text.fields import Items, Model, OptionalText, Text, must_be, one_of, whole
from agent.text.validation import validated

LARGEST_FILE_BYTES = 100_000
LATEST_MS = 120_000
MOST_CASES = 6
_MERGED = ("settings", "timing", "guessing")  # a case changes these key by key
_REPLACED = ("user", "replies", "changes", "failing_requests", "prompt_tokens", "fusion")  # and these whole


def _some_of(allowed: Collection[str]) -> ValidateAs:
    def without_repeats(chosen: tuple[str, ...]) -> tuple[str, ...]:
        for item in chosen:
            if item not in allowed:
                raise ValueError(
                    Phrase(
                        "may only name %(choices)s, not %(given)s",
                        choices=", ".join(allowed),
                        given=repr(item[:40]),
                    )
                )
        return tuple(dict.fromkeys(chosen))

    return ValidateAs(Items[str], without_repeats)


class _File(BaseModel):
    title: Text = ""
    lesson: dict[str, Any] = {}


_MOST_CALLERS = SLIDERS["callers"].highest
_Size = Annotated[
    int,
    whole(_MOST_CALLERS),
    Field(ge=1),
    must_be(Phrase("at least 1 and at most %(most)s", most=_MOST_CALLERS)),
]


class _Crowd(Model):
    callers: _Size = Crowd.callers
    slots: _Size = Crowd.slots


_CrowdChanges = Annotated[dict[str, int], ValidateAs(_Crowd, partial(_Crowd.model_dump, exclude_unset=True))]


class _Case(Model, extra="allow"):
    OTHER_KEYS = _REPLACED

    name: Text
    label: OptionalText = None
    watch: Annotated[StrictBool, must_be(Phrase("true or false"))] = True
    crowd: _CrowdChanges = Field(default={})
    settings: dict[str, Any] = Field(default={})
    timing: dict[str, Any] = Field(default={})
    guessing: dict[str, Any] = Field(default={})


class _Cases(BaseModel):
    """These are read first, because a formula can name a case."""

    crowd: _CrowdChanges = {}
    cases: list[_Case] = Field(min_length=1, max_length=MOST_CASES)


class _Choice(Model):
    say: TemplateField
    right_if: ConditionField = None


class _Takeaway(Model):
    if_: ConditionField = None
    say: TemplateField


class _Texts(Model):
    OTHER_KEYS = ("cases", "crowd", "captions")

    summary: Text
    sliders: Annotated[tuple[str, ...], _some_of(SLIDERS)]
    intro: TemplateField
    question: TemplateField
    choices: list[_Choice] = Field(min_length=2, max_length=6)
    takeaways: Items[_Takeaway]
    table: Annotated[tuple[str, ...], _some_of(figures.COLUMNS)]
    plot: Annotated[Plot | None, ValidateAs(Plot, lambda plot: plot)] = None
    breaks: Annotated[str | None, one_of(BROKEN)] = None
    try_: dict[str, Any] = Field(default={})


def load_lesson(path: Path, language: str) -> Lesson:
    """An error names the file, but not the folder that it is in."""
    return load_json(path, LARGEST_FILE_BYTES, partial(parse_lesson, language=language), path.name)


def parse_lesson(data: Any, language: str) -> Lesson:
    """Texts are in `language` where the file has it. The conversation is too, if `user` is translated."""
    scenario = parse_scenario(data)
    if not scenario.user:
        raise AgentError("user must have at least one stretch of speech.")
    translated = in_language(data, language)
    file = validated(_File, translated)
    same_speech = translated.get("user") == in_language(data, scenario.language)["user"]
    spoken = scenario.language if same_speech else language
    script = {**in_language(data, spoken), "language": spoken}
    scenario = parse_scenario(script)
    defaults = in_language(_defaults(), language)
    if ("question" in file.lesson) != ("choices" in file.lesson):
        raise AgentError("lesson.question and lesson.choices must be given together.")
    given = {**defaults["lesson"], **file.lesson}
    written = validated(_Cases, given, "lesson")
    cases = _cases(written, script)
    names = [case.name for case in cases]
    known = {*figures.NAMES, *(f"{case}.{figure}" for case in names for figure in figures.NAMES)}
    texts = validated(_Texts, given, "lesson", known)
    at = positions(scenario, Crowd(**written.crowd))
    for name in (*texts.sliders, *([texts.plot.over] if texts.plot else [])):
        if at[name] is None:
            raise AgentError(
                "lesson uses the slider %(name)s, so the scenario needs %(key)s.",
                name=name,
                key=techniques.KEYS[name],
            )
    speech = " … ".join(said.text for said in scenario.user if said.text)
    lesson = Lesson(
        title=file.title,
        language=spoken,
        summary=texts.summary,
        cases=cases,
        sliders={name: at[name] for name in texts.sliders if name != "pause_ms" or len(scenario.user) > 1},
        intro=texts.intro,
        question=texts.question,
        choices=tuple(replace(choice.say, condition=choice.right_if) for choice in texts.choices),
        captions=read_captions(given, known, names),
        narration=read_captions(defaults, known, names),
        takeaways=tuple(replace(takeaway.say, condition=takeaway.if_) for takeaway in texts.takeaways),
        table=texts.table,
        plot=texts.plot,
        breaks=texts.breaks,
        invitation=validated(Invitation, {"say": speech, **texts.try_}, "lesson.try"),
    )
    if (right := sum(choice.right for choice in ask(lesson).choices)) != 1:
        raise AgentError(
            "lesson.choices must have exactly one whose right_if holds in the run, not %(count)s.",
            count=right,
        )
    return lesson


@cache
def _defaults() -> Any:
    return json.loads(Path(__file__).with_name("defaults.json").read_text(encoding="utf-8"))


def _cases(written: _Cases, script: dict[str, Any]) -> tuple[Case, ...]:
    cases: list[Case] = []
    for index, item in enumerate(written.cases):
        name, field = item.name, f"lesson.cases[{index}].name"
        taken = ["event", *(case.name for case in cases)]
        if not (name.isascii() and name.isidentifier()) or iskeyword(name) or name in taken:
            raise AgentError(
                "%(field)s must be a new word of letters, digits and _, not %(name)s.",
                field=field,
                name=repr(name[:40]),
            )
        merged = {
            key: {**script.get(key, {}), **getattr(item, key)}
            for key in _MERGED
            if key in script or getattr(item, key)
        }
        try:
            scenario = parse_scenario({**script, **merged, **(item.model_extra or {})})
        except AgentError as error:
            raise AgentError(
                "%(field)s %(name)s: %(cause)s", field=field, name=repr(name), cause=error
            ) from None
        if not scenario.user or scenario.user[-1].until_ms > LATEST_MS:
            raise AgentError(
                "user must have speech that ends within %(most)s ms, in a lesson.", most=f"{LATEST_MS:,}"
            )
        label, crowd = name if item.label is None else item.label, Crowd(**written.crowd | item.crowd)
        fixed = frozenset([*item.settings, *item.timing, *item.guessing, *item.crowd])
        cases.append(Case(name, label, scenario, crowd, item.watch, fixed))
    if not any(case.watch for case in cases):
        raise AgentError("lesson.cases must have one to watch.")
    return tuple(cases)
