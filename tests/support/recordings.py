"""A recording of each format version. Every later release must open them, so they are never edited."""

from pathlib import Path

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "version-1.specdemo.json"
