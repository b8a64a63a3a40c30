"""Lessons: scenarios with captions, run on the real machine. docs/writing-lessons.md has the format."""
