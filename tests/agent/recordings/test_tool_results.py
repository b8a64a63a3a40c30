"""A tool's result in an imported recording. The page draws it as text."""

import json

import pytest

from agent.errors import AgentError
from agent.recordings.file import read_recording
from tests.test_released import EXPORTED

pytestmark = pytest.mark.parametrize("kind", ["tool_expected", "tool_finished"])


def recording_with(**fields):
    top = json.loads(EXPORTED.read_bytes())
    next(entry for entry in top["events"] if entry["type"] == "tool_finished").update(fields)
    return json.dumps(top).encode()


@pytest.mark.parametrize("result", [None, 7, ["Done."], {"toString": 1}])
def test_one_that_is_not_text_is_refused(kind, result):
    with pytest.raises(AgentError, match=r"events\[\d+\]\.text must be text"):
        read_recording(recording_with(type=kind, text=result))


def test_it_may_be_longer_than_other_texts(kind):
    long = "x" * 100_000
    events = read_recording(recording_with(type=kind, text=long)).events
    assert long in [entry["text"] for entry in events if entry["type"] == kind]
