"""A persona that gives verbs and no examples."""

from typing import Annotated, Literal

import pytest

from agent import Count, Message, Tool, cued_by
from agent.personas.dialogue.acts import ActReader
from agent.personas.dialogue.deciding import decide

Riders = Annotated[int, Count(1, 8, people=True)]
Place = Literal["airport", "station"]


@cued_by("call", nouns=["taxi"])
def call_taxi(riders: Riders, place: Place) -> None: ...


@cued_by("change")
def change_taxi(riders: Riders | None = None, place: Place | None = None) -> None: ...


@cued_by("cancel")
def cancel_taxi() -> None: ...


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ("No, four people.", [("change_taxi", {"riders": 4})]),
        ("Sorry, I meant the station.", [("change_taxi", {"place": "station"})]),
        ("Great, a taxi for two to the airport, thanks.", []),
        ("Call one for three to the station.", [("call_taxi", {"riders": 3, "place": "station"})]),
        ("Can I cancel later?", []),
        ("Cancel it.", [("cancel_taxi", {})]),
    ],
)
def test_what_follows_an_act(turn, expected):
    reader = ActReader([Tool(call_taxi), Tool(change_taxi), Tool(cancel_taxi)])
    messages = [Message("user", "A taxi for two to the airport")]
    (call,) = decide(messages, reader).calls
    messages += [Message("assistant", "", call), Message("tool", "Done."), Message("user", turn)]
    assert [(call.name, call.arguments) for call in decide(messages, reader).calls] == expected
