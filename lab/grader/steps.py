"""The five steps and their scenarios, from steps.json."""

import json
import random
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from agent import parse_scenario
from agent.simulation.scenario import Scenario, in_language

_FILE = json.loads(Path(__file__).with_name("steps.json").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Step:
    number: int
    title: dict[str, str]
    lesson: str  # the name of the lesson that teaches it
    scenarios: dict[str, dict[str, Any]]


STEPS = [Step(number, **step) for number, step in enumerate(_FILE["steps"], 1)]
STEP_OF = {name: step for step in STEPS for name in step.scenarios}


def title_of(name: str, language: str) -> str:
    return str(in_language(STEP_OF[name].scenarios[name]["title"], language))


def scenario_for(name: str, language: str, source: str) -> Scenario:
    """$a, $b and $c are drawn from the student's source: a grade repeats, but they cannot be hard-coded."""
    given, common = STEP_OF[name].scenarios[name], _FILE["common"]
    data = {**common, **given, "settings": common["settings"] | given.get("settings", {})}
    numbers = dict(zip("abc", random.Random(source).sample(range(100, 1000), 3), strict=True))
    return parse_scenario(
        {**json.loads(Template(json.dumps(data)).substitute(numbers)), "language": language}
    )
