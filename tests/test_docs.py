import json
import re
import subprocess
import sys

from agent import parse_scenario, simulate
from agent.personas.desk import Desk, MemoryRecords
from agent.personas.dialogue.acts import ActReader
from agent.personas.dialogue.deciding import decide
from agent.personas.registry import load_persona
from agent.text.chat import Message
from tests.support.serving import ROOT, free_port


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
    request = decide([Message("user", persona.try_saying["en"])], ActReader(persona.tools)).request
    assert request.values == {"colour": ["blue"]}
    assert request.tool.run({"colour": "blue"}, Desk(MemoryRecords(), "en")) == "The wall is blue now."


def test_the_example_scenario_discards_a_draft():
    assert simulate(parse_scenario(json.loads(example("scenarios.md", "json"))))["discards"] == [
        "words_changed"
    ]


def test_the_example_program_speculates_around_its_own_model_without_django_or_the_hub(engines, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    program = f"import sys; sys.modules['django'] = None\n{example('library.md', 'python')}"
    command = [sys.executable, "-c", program, "static/samples/afterthought.wav"]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=True).stdout
    assert re.search(r"You said: What is the tallest mountain.*Africa.* \(\d+ ms\)\nKept: 1 ", said)
