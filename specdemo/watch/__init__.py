"""The watch link: an audience follows one browser's conversations, read-only."""
