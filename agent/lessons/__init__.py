"""Lessons: scenarios with captions, run on the real machine. docs/teaching.md has the format."""
