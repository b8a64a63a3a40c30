import json

import pytest

from agent import load_scenario, parse_scenario, simulate
from agent.errors import AgentError
from agent.lessons.mechanisms.scenario import Utterance

GOOD = {"language": "zh", "user": [{"at_ms": 0, "until_ms": 900, "text": "你好"}], "replies": [{"say": "好"}]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    file = tmp_path / "scenario.json"
    file.write_text(json.dumps(GOOD, indent=1, ensure_ascii=False), encoding=encoding, newline="\r\n")
    assert load_scenario(file).user[0].text == "你好"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "line 1 is not valid JSON"),
        (b"[]", "must be a JSON object"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(b" " * 1_000_001, "larger than", id="large"),
        ('{\n"title": "你好"}'.encode("gb18030"), "line 2 is not UTF-8"),
        ({"user": None}, "user must be a list"),
        ({"usr": []}, "'usr' is not one of"),
        ({"language": "fr"}, "language must be one of en, zh"),
        ({"timing": {"tts_ms": float("nan")}}, "timing.tts_ms must be a number"),
        ({"settings": {"wait_ms": "long"}}, "wait_ms must be"),
        ({"user": [{"at_ms": 5, "until_ms": 5, "text": ""}]}, r"user\[0\].until_ms must be after"),
        ({"user": GOOD["user"] * 2}, r"user\[1\].at_ms must not be before"),
        (
            {"user": [GOOD["user"][0] | {"end_chance": 2}]},
            r"user\[0\].end_chance must be a number from 0 to 1",
        ),
        ({"user": [GOOD["user"][0] | {"hearing": None}]}, r"user\[0\].hearing must be a JSON object"),
        ({"prompt_tokens": True}, "prompt_tokens must be a number"),
        ({"title": "x" * 5001}, r"title must be text of at most 5000 characters, not 'x{39}\.$"),
        ({"replies": [{"when": "x"}]}, r"replies\[0\].say is missing"),
        ({"changes": [{"at_ms": 1, "mode": "fast"}]}, "mode must be one of"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_the_field_and_the_reason(tmp_path, content, cause):
    file = tmp_path / "bad.json"
    file.write_bytes(content if isinstance(content, bytes) else json.dumps(GOOD | content).encode())
    with pytest.raises(AgentError, match=f"bad.json: .*{cause}"):
        load_scenario(file)


def test_odd_but_harmless_values_are_accepted():
    said = {"at_ms": 0.4, "until_ms": 900.0, "text": "half \ud800"}
    user = [said, {"at_ms": 1000, "until_ms": 1100, "text": "", "final_ms": None}]
    scenario = parse_scenario(GOOD | {"user": user, "timing": {"final_ms": 7}, "changes": [{}], "expect": 1})
    assert scenario.user == (Utterance(0, 900, "half ?", 7), Utterance(1000, 1100, "", None))
    assert scenario.changes == ()


@pytest.mark.parametrize(
    ("detection", "chances", "wait_ms"),
    [
        ("words", [None], 500),
        ("words", [0], 1500),
        ("words", [0.9], 500),
        ("eager", [None], 500),
        ("eager", [0.8], 300),
        ("silence", [0], 500),
        ("eager", [0, 1], 250),
        ("words", [0, None], 500),
    ],
)
def test_end_chance_is_the_end_detectors_answer_after_its_stretch(detection, chances, wait_ms):
    user = [
        {"at_ms": 2000 * place, "until_ms": 2000 * place + 900, "text": "Tea"}
        | ({} if chance is None else {"end_chance": chance})
        for place, chance in enumerate(chances)
    ]
    data = {"user": user, "replies": [{"say": "Yes."}], "settings": {"turn_detection": detection}}
    events = simulate(parse_scenario(data))["events"]
    confirmations = [event["t_ms"] for event in events if event["type"] == "turn_confirmed"]
    assert confirmations == [user[-1]["until_ms"] + wait_ms]


@pytest.mark.parametrize(("method", "reply"), [("speculative", "In the hall."), ("standard", "Room 12.")])
def test_a_file_may_write_out_its_rag_drafts(method, reply):
    passages = [{"source": "exam.md", "text": text, "cluster": 1} for text in ("Room 12.", "In the hall.")]
    scores = {"rationale": "It says so.", "draft": 0.5, "consistency": 0.5}
    drafts = [
        {"passages": [1], "answer": "In room 12.", "reflection": 0.1, **scores},
        {"passages": [2], "answer": "In the hall.", "reflection": 0.9, **scores},
        {"passages": [1, 2]},
    ]
    replies = [{"say": "Room 12.", "rag": {"passages": passages, "drafts": drafts}}]
    report = simulate(parse_scenario(GOOD | {"settings": {"rag": method}, "replies": replies}))
    assert report["turns"][0]["reply"] == reply


def test_a_path_can_be_a_string(tmp_path):
    (file := tmp_path / "tea.json").write_text('{"title": "Tea", "user": [], "replies": []}')
    assert load_scenario(str(file)).title == "Tea"
