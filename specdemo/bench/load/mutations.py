"""Seeded damage to JSON and to bytes."""

import copy
import json
from random import Random
from typing import Any

ODD_VALUES: tuple[Any, ...] = (
    *(None, True, False, 0, 1, -1, 2, 0.5, 10**3, 3_600_000, 10**30, 1e308, float("inf"), float("nan")),
    *(
        "",
        " ",
        "0",
        "-1",
        "1e999",
        "\0",
        "\ud800",
        "é" * 6000,
        "word " * 900,
        "好" * 1000,
        "<b>",
        "ready",
        "off",
    ),
    *([], [None], [[]] * 3000, ["a"], [1], {}, {"en": 1}, {"en": {"zh": []}}, {"type": {}}),
)


def mutated(value: Any, dice: Random) -> Any:
    """A copy with one to three of its parts replaced, removed, repeated or swapped."""
    root = [copy.deepcopy(value)]
    for _ in range(dice.choice((1, 1, 2, 3))):
        places = _places(root)
        holder, key = dice.choice(places)
        match dice.choice(("odd", "odd", "near", "other", "remove", "repeat")):
            case "near" if type(holder[key]) is int:
                holder[key] = dice.choice((holder[key] + 1, holder[key] - 1, holder[key] * 10, 0))
            case "other":
                other_holder, other_key = dice.choice(places)
                holder[key] = copy.deepcopy(other_holder[other_key])
            case "remove" if holder is not root:
                del holder[key]
            case "repeat" if isinstance(holder, list) and holder is not root:
                holder.extend(copy.deepcopy(holder[key]) for _ in range(dice.choice((1, 30))))
            case _:
                holder[key] = copy.deepcopy(dice.choice(ODD_VALUES))
    return root[0]


def damaged(value: Any, dice: Random) -> bytes:
    """As a file: mostly JSON with wrong contents, and sometimes bytes that are cut or garbled."""
    if dice.random() < 0.8:
        return json.dumps(mutated(value, dice)).encode()
    data = json.dumps(value).encode()
    start = dice.randrange(len(data))
    patch = dice.choice((b"", dice.randbytes(4), b"[" * 20_000, b"9" * 5000, b"\xff\xfe"))
    return data[:start] + patch + data[start + dice.choice((0, 1, 20, len(data))) :]


def _places(holder: Any) -> list[tuple[Any, Any]]:
    keys = holder if isinstance(holder, dict) else range(len(holder)) if isinstance(holder, list) else ()
    return [place for key in keys for place in [(holder, key), *_places(holder[key])]]
