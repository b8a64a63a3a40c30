"""The homework lab. Students read README.md and edit homework.py; `grader` runs it."""
