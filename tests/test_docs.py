import json
import re

from agent.personas.desk import Desk, MemoryRecords
from agent.personas.registry import load_persona
from agent.personas.requests import read_request
from agent.runtime.scenario import parse_scenario
from agent.runtime.simulator import simulate
from agent.text.chat import Message
from tests.serving import ROOT


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)[1]


def test_every_link_leads_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                assert f"# {anchor.replace('-', ' ')}\n" in target.read_text(encoding="utf-8").lower()


def test_the_example_persona_works(tmp_path):
    (tmp_path / "painter.py").write_text(example("personas.md", "python"), encoding="utf-8")
    persona = load_persona(tmp_path / "painter.py")
    request = read_request([Message("user", persona.try_saying["en"])], persona.tools)
    assert request.values == {"colour": ["blue"]}
    assert request.tool.run({"colour": "blue"}, Desk(MemoryRecords(), "en")) == "The wall is blue now."


def test_the_example_scenario_discards_a_draft():
    assert simulate(parse_scenario(json.loads(example("scenarios.md", "json"))))["discards"] == [
        "words_changed"
    ]
