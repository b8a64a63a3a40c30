"""A pass as the event log holds it. docs/lookahead.md has the fields."""

from collections.abc import Callable
from typing import Any

from agent.lookahead.decoding import Pass


def describe(made: Pass, spell: Callable[[int], str]) -> dict[str, Any]:
    places = {guess.path: place for place, guess in enumerate(made.guesses)}
    guesses = [
        {
            "text": spell(guess.path[-1]),
            "parent": places.get(guess.path[:-1]),
            "chance": round(guess.chance, 2),
            "accepted": list(guess.path) == made.accepted[: len(guess.path)],
        }
        for guess in made.guesses
    ]
    return {"guesses": guesses, "generated": spell(made.generated)}
