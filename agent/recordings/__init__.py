"""Recordings as files: a log and perhaps its sound. docs/using.md has the format."""
