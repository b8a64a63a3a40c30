import json

import pytest

from agent.errors import AgentError
from agent.simulation.scenario import load_scenario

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
        ({"replies": [{"when": "x"}]}, r"replies\[0\].say is missing"),
        ({"changes": [{"at_ms": 1, "mode": "fast"}]}, "mode must be one of"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_the_field_and_the_reason(tmp_path, content, cause):
    file = tmp_path / "bad.json"
    file.write_bytes(content if isinstance(content, bytes) else json.dumps(GOOD | content).encode())
    with pytest.raises(AgentError, match=f"bad.json: .*{cause}"):
        load_scenario(file)
