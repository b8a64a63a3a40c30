import json
import re
import subprocess
import sys

import pytest

from agent import parse_scenario, simulate
from agent.personas.desk import Desk, MemoryRecords
from agent.personas.dialogue.acts import ActReader
from agent.personas.dialogue.deciding import decide
from agent.personas.registry import load_persona
from agent.personas.toml_file import parse_persona
from agent.text.chat import Message
from tests.support.serving import ROOT, free_port


def example(page, language, heading=""):
    """The first block of code in `language` after the heading."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.search(f"{heading}\n.*?```{language}\n(.*?)```", text, re.S)[1]


def output_without_django(program, *arguments):
    command = [sys.executable, "-c", f"import sys; sys.modules['django'] = None\n{program}", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=True).stdout


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("README*.md"), ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                assert f"# {anchor.replace('-', ' ')}\n" in target.read_text(encoding="utf-8").lower()


def test_the_example_persona_works(tmp_path):
    (tmp_path / "painter.py").write_text(example("personas.md", "python"), encoding="utf-8")
    persona = load_persona(tmp_path / "painter.py")
    (call,) = decide([Message("user", persona.try_saying["en"])], ActReader(persona.tools)).calls
    assert persona.tools[0].run(call.arguments, Desk(MemoryRecords(), "en")) == "The wall is blue now."


def test_the_example_persona_with_no_code_works():
    tools = parse_persona(example("personas.md", "toml"), "forecast").tools
    (call,) = decide([Message("user", "What is the weather in Delhi?")], ActReader(tools)).calls
    assert (call.name, call.arguments) == ("get_weather", {"city": "Delhi"})


def test_the_example_scenario_discards_a_draft():
    assert simulate(parse_scenario(json.loads(example("scenarios.md", "json"))))["discards"] == [
        "words_changed"
    ]


def test_the_example_program_speculates_around_its_own_model_without_django_or_the_hub(engines, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    said = output_without_django(example("library.md", "python"), "static/samples/afterthought.wav")
    assert re.search(r"You said: What is the tallest mountain.*Africa.* \(\d+ ms\)\nKept: 1 ", said)


def test_the_example_event_loop_prints_what_the_page_shows():
    program, shown = (
        example("library.md", kind, "## Drive the machine yourself") for kind in ("python", "text")
    )
    assert output_without_django(program) == shown


@pytest.mark.slow
def test_the_example_runner_keeps_a_draft_and_gets_its_audio(tmp_path, monkeypatch):
    """With the page's own example engines, which need no model."""
    (tmp_path / "mine.py").write_text(example("library.md", "python", "## Add an engine"), encoding="utf-8")
    for kind in ("STT", "LLM", "TTS"):
        monkeypatch.setenv(f"SPECDEMO_{kind}", str(tmp_path / "mine.py"))
    program = example("library.md", "python", "## Run a live conversation")
    said = output_without_django(program, "static/samples/question.wav")
    assert re.search(r"draft_kept \nYou said: What is the capital of France\?\n0.8 s of audio\n$", said)
