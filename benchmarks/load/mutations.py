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


def mutated(value: Any, rng: Random) -> Any:
    """A copy with one to three of its parts replaced, removed, repeated or swapped."""
    root = [copy.deepcopy(value)]
    for _ in range(rng.choice((1, 1, 2, 3))):
        places = _places(root)
        holder, key = rng.choice(places)
        match rng.choice(("odd", "odd", "near", "other", "remove", "repeat")):
            case "near" if type(holder[key]) is int:
                holder[key] = rng.choice((holder[key] + 1, holder[key] - 1, holder[key] * 10, 0))
            case "other":
                other_holder, other_key = rng.choice(places)
                holder[key] = copy.deepcopy(other_holder[other_key])
            case "remove" if holder is not root:
                del holder[key]
            case "repeat" if isinstance(holder, list) and holder is not root:
                holder.extend(copy.deepcopy(holder[key]) for _ in range(rng.choice((1, 30))))
            case _:
                holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
    return root[0]


def damaged(value: Any, rng: Random) -> bytes:
    """A file that is usually valid JSON with wrong contents, and sometimes cut or garbled."""
    if rng.random() < 0.8:
        return json.dumps(mutated(value, rng)).encode()
    data = json.dumps(value).encode()
    start = rng.randrange(len(data))
    patch = rng.choice((b"", rng.randbytes(4), b"[" * 20_000, b"9" * 5000, b"\xff\xfe"))
    return data[:start] + patch + data[start + rng.choice((0, 1, 20, len(data))) :]


def _places(holder: Any) -> list[tuple[Any, Any]]:
    keys = holder if isinstance(holder, dict) else range(len(holder)) if isinstance(holder, list) else ()
    return [place for key in keys for place in [(holder, key), *_places(holder[key])]]
