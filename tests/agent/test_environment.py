"""The typed variables, and their agreement with .env.example."""

import os
import re
from types import SimpleNamespace

import pytest

from agent.engines.selection import KINDS, Selection, configured, speaker_of
from agent.environment import VARIABLES, environment
from agent.errors import AgentError
from tests.support.serving import ROOT

EXAMPLE = re.findall(r"^#(\w+)=(.*)", (ROOT / ".env.example").read_text("utf-8"), re.M)


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    return os.environ


def test_the_example_lists_each_variable_once():
    assert sorted(name for name, _ in EXAMPLE) == sorted(VARIABLES)


def test_the_example_shows_the_real_defaults(variables):
    def in_effect():
        specs = [configured(kind, Selection()) for kind in KINDS]
        typed = {name: value for name, value in environment() if not isinstance(value, str)}
        return specs, [speaker_of("zh", spec) for spec in specs], typed

    defaults = in_effect()
    variables.update(EXAMPLE)
    assert in_effect() == defaults


def test_no_other_module_reads_a_variable_of_ours():
    files = [file for top in ("agent", "specdemo") for file in (ROOT / top).rglob("*.py")]
    reading = re.compile(r"""(environ\.get\(|getenv\(|environ\[)"(SPECDEMO|OPENAI)_\w+"(?!\] = )""")
    assert [file for file in files if reading.search(file.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    ("name", "value", "wanted"),
    [
        ("SPECDEMO_MAX_TALKERS", "0", "a whole number"),
        ("SPECDEMO_MAX_IDLE_S", "1.5", "a whole number"),
        ("SPECDEMO_THREADS", "-1", "a whole number"),
        ("SPECDEMO_STALL_S", "nan", "a number of seconds"),
        ("SPECDEMO_LLM_EXTRA_BODY", '{"key": hunter2', "a JSON object"),
        ("SPECDEMO_TTS_EXTRA_BODY", '["hunter2"]', "a JSON object"),
        ("SPECDEMO_LOG_LEVEL", "debug", "INFO, WARNING or ERROR"),
        ("SPECDEMO_DEBUG", "maybe", "0 or 1"),
    ],
)
def test_a_bad_value_is_named_in_one_line_and_never_shown(variables, name, value, wanted):
    variables[name] = value
    with pytest.raises(AgentError, match=rf"^{name} must be {wanted}.*\.$") as refusal:
        environment()
    assert "hunter2" not in str(refusal.value)


def test_wide_digits_are_read(variables):
    variables.update(SPECDEMO_MAX_TALKERS="１２", SPECDEMO_STALL_S="３")
    assert (environment().max_talkers, environment().stall_s) == (12, 3)


def test_spaces_around_a_value_are_dropped_except_from_the_secret_key(variables):
    variables.update(SPECDEMO_STALL_S=" ", OPENAI_API_KEY=" key\n", SPECDEMO_SECRET_KEY="secret\n")
    chosen = environment()
    assert (chosen.stall_s, chosen.openai_api_key, chosen.secret_key) == (8, "key", "secret\n")


@pytest.mark.parametrize(
    ("name", "nearest"),
    [
        ("SPECDEMO_PASCODE", "SPECDEMO_PASSCODE"),
        ("specdemo_voice", "SPECDEMO_VOICE"),
        ("SPECDEMO_OPENAI_LLM_MODEL", "SPECDEMO_LLM_MODEL"),
    ],
)
def test_an_unknown_variable_is_named_once(variables, caplog, name, nearest):
    for value in ("hunter2", "another"):
        variables[name] = value
        environment()
    (message,) = caplog.messages
    assert message.startswith(f"{name} is not a setting, and is ignored. The nearest is {nearest}.")


def test_the_variables_of_a_program_around_the_library_stop_nothing(variables, caplog):
    variables.update(DATABASE_URL="mysql://127.0.0.1/shop", OPENAI_BASE_URL="nonsense", DEBUG="maybe")
    assert configured("llm", Selection()).choice == "local"
    assert caplog.messages == []


def test_windows_has_limits_that_fit_and_refuses_one_that_does_not(variables, monkeypatch):
    monkeypatch.setattr("agent.environment.sys", SimpleNamespace(platform="win32"))
    chosen = environment()
    assert chosen.max_connections + 5 * chosen.max_talkers < 512
    assert chosen.max_talkers + chosen.max_comparisons + 2 * chosen.max_watchers < chosen.max_connections
    variables["SPECDEMO_MAX_CONNECTIONS"] = "600"
    with pytest.raises(AgentError, match="to 500 on Windows"):
        environment()
