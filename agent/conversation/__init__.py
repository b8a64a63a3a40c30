"""The rules of a conversation, as a pure state machine. Start with machine.py and draft.py."""
