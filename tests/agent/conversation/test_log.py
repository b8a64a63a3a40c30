"""The log's definition against the docs, the page's types, real logs and the page's way of folding them."""

import json
import re
import subprocess
from dataclasses import FrozenInstanceError, fields
from pathlib import Path
from random import Random
from typing import Literal, get_args, get_origin

import pytest
from playwright._impl._driver import compute_driver_executable

from agent import load_scenario, simulate
from agent.conversation import log
from agent.conversation.ledger.accounts import Ledger
from agent.conversation.ledger.gap import STAGES
from agent.conversation.report import report
from agent.recordings.log_check import checked_log
from agent.simulation.scenario import REUSE
from scripts import log_types
from tests.agent.conversation.test_properties import PHRASES, SETTINGS, World
from tests.agent.conversation.test_repair import FINAL, ask
from tests.support.recordings import VERSION_1
from tests.support.scripting import converse, of, said
from tests.support.serving import ROOT

ASK = said(0, 1500, "When are you open?")
BOOK = [{"say": "It is booked.", "tool": {"name": "book", "arguments": {"people": 2}}}]
TROUBLES = {
    "a failed request": {"failing_requests": [1]},
    "two failed requests": {"timing": {"first_token_ms": 900}, "failing_requests": [1, 2]},
    "a voice that never answers": {"timing": {"tts_ms": 99_000}},
    "a tool call": {"replies": BOOK},
    "failures after a tool call": {"replies": BOOK, "failing_requests": [2, 3]},
}


def random_run(seed):
    """Has what no scenario can script, such as a voice that fails halfway."""
    dice = Random(seed)
    world = World(dice.choice(SETTINGS), dice.choice(list(REUSE.values())))
    world.announce()
    for phrase in dice.choices(PHRASES, k=25):
        pick = dice.randint(0, 8)
        for name in phrase.split():
            world.move(name, pick)
    world.move("close", 0)
    return report(world.entries, [])


@pytest.fixture(scope="module")
def reports():
    made = {f"random {seed}": random_run(seed) for seed in range(150)}
    for mode in ("off", "llm", "llm-tts"):
        for file in sorted(ROOT.glob("tests/scenarios/*/*.json")):
            made[f"{file.stem}, {mode}"] = simulate(load_scenario(file), mode)
        for name, trouble in TROUBLES.items():
            made[f"{name}, {mode}"] = converse(ASK, settings={"mode": mode}, **trouble)
    return made


def summary(run):
    """As fold_logs.js prints it."""
    ledger = Ledger(run["events"])
    requests = [entry["request"] for entry in of(run, "llm_requested") + of(run, "tts_requested")]
    reopened = {e["turn"]: e["type"] == "turn_continued" for e in run["events"] if e["type"][:5] == "turn_"}
    return {
        "words": [entry["text"] for entry in of(run, "turn_confirmed")],
        "replies": [
            [entry["text"], None if entry["outcome"] == "played" else entry["heard"]]
            for entry in of(run, "reply_finished")
        ],
        "turns": [
            {name: turn[name] for name in ("turn", "text", "reply", "heard", "confirmed_ms", "gap_ms")}
            for turn in run["turns"]
            if not reopened[turn["turn"]]
        ],
        "wasted": {str(request): ledger.is_wasted(request) for request in requests},
    }


def test_python_and_javascript_fold_the_same_logs_alike(reports):
    node, _ = compute_driver_executable()  # Playwright brings a Node.js, so none has to be installed
    logs = json.dumps([run["events"] for run in reports.values()]).encode()
    folded = json.loads(subprocess.check_output([node, Path(__file__).with_name("fold_logs.js")], input=logs))
    for (name, run), page in zip(reports.items(), folded, strict=True):
        assert page == summary(run), name


def test_the_random_runs_work_ahead_and_reuse_audio(reports):
    randoms = [run for name, run in reports.items() if name.startswith("random")]
    assert any(of(run, "tts_reused") for run in randoms)
    assert any("repairs" in draft for run in randoms for draft in of(run, "draft_started"))


def test_real_logs_have_every_type_of_entry_with_exactly_its_fields(reports):
    logs = [json.loads(VERSION_1.read_bytes())["events"], *(run["events"] for run in reports.values())]
    logs.append(ask(interims=[(500, "Which river"), (1000, FINAL)])["events"])
    shapes = {(entry["type"], *entry) for entries in logs for entry in checked_log(entries)}
    assert {kind for kind, *_ in shapes} == log.ENTRY_TYPES.keys()
    for kind, *names in shapes:
        defined = fields(log.Header) + fields(log.ENTRY_TYPES[kind])
        assert names == [field.name for field in defined if field.default is not None or field.name in names]


def test_an_entry_is_frozen_and_leaves_out_only_optional_fields():
    wait = log.WaitStarted(turn=1, from_ms=0, until_ms=500, cue=None)
    assert wait.as_dict() == {"turn": 1, "from_ms": 0, "until_ms": 500, "cue": None}
    with pytest.raises(FrozenInstanceError):
        wait.turn = 2


def test_the_pages_types_are_up_to_date():
    assert log_types.FILE.read_text(encoding="utf-8") == log_types.declarations(), (
        "python -m scripts.log_types"
    )


def documented(heading):
    """The rows of a section's table in docs/protocol.md. Each cell is the list of its `names`."""
    section = (ROOT / "docs/protocol.md").read_text(encoding="utf-8").split(f"## {heading}\n")[1]
    rows = re.findall(r"^\| (`.*)\|$", section.split("\n## ")[0], re.MULTILINE)
    return [[re.findall(r"`(\w+)`", cell) for cell in row.split("|")] for row in rows]


def test_the_docs_list_every_type_of_entry_with_its_fields_and_choices():
    rows = documented("Events")
    assert sorted(kind for kinds, *_ in rows for kind in kinds) == sorted(log.ENTRY_TYPES)
    for kinds, names, meaning in rows:
        defined = [field for kind in kinds for field in fields(log.ENTRY_TYPES[kind])]
        assert set(names) == {field.name for field in defined}, kinds
        hints = [hint for field in defined for hint in (field.type, *get_args(field.type))]
        choices = {choice for hint in hints if get_origin(hint) is Literal for choice in get_args(hint)}
        assert choices <= set(meaning), kinds


def test_the_docs_list_every_figure():
    listed = [name for names, _ in documented("The ledger") for name in names]
    assert sorted(listed) == sorted(field.name for field in fields(log.TurnFigures)[1:])


def test_the_docs_and_the_page_name_every_stage_of_a_gap():
    listed = [name for names, _ in documented("The parts of a gap") for name in names]
    page = (ROOT / "static/js/panels/gap-parts.js").read_text(encoding="utf-8")
    assert sorted(listed) == sorted(STAGES) == sorted(re.findall(r'\["(\w+)", _\(', page))
