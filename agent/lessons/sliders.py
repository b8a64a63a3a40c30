"""What a student can vary, and how each value rewrites a scenario."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise

from agent.errors import AgentError
from agent.lessons import techniques
from agent.lessons.crowd import Crowd
from agent.lessons.mechanisms.scenario import Scenario, Utterance


@dataclass(frozen=True)
class Slider:
    lowest: int
    highest: int
    step: int


SLIDERS = {
    "wait_ms": Slider(0, 1500, 50),
    "first_token_ms": Slider(0, 1500, 50),
    "tts_ms": Slider(0, 1000, 50),
    "tool_ms": Slider(0, 1500, 50),
    "pause_ms": Slider(50, 1500, 50),
    "max_drafts": Slider(0, 12, 1),
    "callers": Slider(1, 16, 1),
    "max_wait_ms": Slider(0, 2000, 100),
    "break_in_ms": Slider(250, 5250, 250),
    "min_confidence": Slider(0, 100, 5),
    **{name: Slider(*bounds) for name, bounds in techniques.RANGES.items()},
}


def positions(scenario: Scenario, crowd: Crowd) -> dict[str, int]:
    """Each slider's value in this scenario. `pause_ms` and `break_in_ms` are the first pause's length."""
    values = {**asdict(scenario.settings), **asdict(scenario.timing), **asdict(crowd)}
    values |= techniques.positions(scenario)
    values["pause_ms"] = values["break_in_ms"] = next(iter(_pauses(scenario)), 0)
    return {name: values[name] for name in SLIDERS}


def checked(name: str, text: str, written: int) -> int:
    """A slider's value from a request. The range is widened to include the lesson's `written` value."""
    slider = SLIDERS[name]
    lowest, highest = min(slider.lowest, written), max(slider.highest, written)
    if not (text.isdecimal() and len(text) < 10 and lowest <= int(text) <= highest):
        raise AgentError(
            "%(name)s must be a whole number from %(lowest)s to %(highest)s, not %(given)s.",
            name=name,
            lowest=lowest,
            highest=highest,
            given=repr(text[:40]),
        )
    return int(text)


def moved(scenario: Scenario, crowd: Crowd, values: Mapping[str, int]) -> tuple[Scenario, Crowd]:
    def among(*names: str) -> dict[str, int]:
        return {name: values[name] for name in names if name in values}

    scenario = replace(
        scenario,
        settings=scenario.settings.changed(among("wait_ms", "max_drafts", "max_wait_ms", "min_confidence")),
        timing=replace(scenario.timing, **among("first_token_ms", "tts_ms", "tool_ms")),
    )
    if "pause_ms" in values:
        scenario = _with_pauses(scenario, [values["pause_ms"]] * (len(scenario.user) - 1))
    if "break_in_ms" in values and (pauses := _pauses(scenario)):
        scenario = _with_pauses(scenario, [values["break_in_ms"], *pauses[1:]])
    return techniques.moved(scenario, values), replace(crowd, **among("callers"))


def _pauses(scenario: Scenario) -> list[int]:
    return [later.at_ms - earlier.until_ms for earlier, later in pairwise(scenario.user)]


def _delayed(said: Utterance, ms: int) -> Utterance:
    return replace(
        said,
        at_ms=said.at_ms + ms,
        until_ms=said.until_ms + ms,
        interims=tuple((max(0, at_ms + ms), text) for at_ms, text in said.interims),
        predictions=tuple(replace(made, at_ms=max(0, made.at_ms + ms)) for made in said.predictions),
    )


def _with_pauses(scenario: Scenario, pauses: Sequence[int]) -> Scenario:
    """Changes move with the stretch that they follow."""
    user = list(scenario.user[:1])
    for said, pause_ms in zip(scenario.user[1:], pauses, strict=True):
        user.append(_delayed(said, user[-1].until_ms + pause_ms - said.at_ms))

    def shifted(at_ms: int) -> int:
        pairs = zip(scenario.user[::-1], user[::-1], strict=True)
        return at_ms + next((new.at_ms - old.at_ms for old, new in pairs if old.at_ms <= at_ms), 0)

    changes = tuple((shifted(at_ms), change) for at_ms, change in scenario.changes)
    return replace(scenario, user=tuple(user), changes=changes)
