"""Counts word errors. Case and punctuation are ignored, but "2" for "two" is an error."""

import re
import unicodedata


def units(text: str, language: str = "en") -> list[str]:
    """The words of a text, or its characters if it is Chinese."""
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    return re.findall(r"\w" if language == "zh" else r"\w+(?:'\w+)*", text)


def edit_distance(said: list[str], heard: list[str]) -> int:
    row = list(range(len(heard) + 1))
    for unit in said:
        above, row = row, [row[0] + 1]
        for column, other in enumerate(heard):
            row.append(min(above[column] + (unit != other), above[column + 1] + 1, row[column] + 1))
    return row[-1]
