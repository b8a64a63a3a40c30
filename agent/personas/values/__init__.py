"""More kinds of tool argument. The basic ones are in slots.py and menu.py."""
