"""Recordings as files: a log and perhaps its sound. docs/recordings.md has the format."""
