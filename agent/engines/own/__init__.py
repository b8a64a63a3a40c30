"""Engines that the user wrote, and named in the environment. See docs/library.md."""
