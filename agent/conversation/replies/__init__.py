"""One reply, hidden or confirmed: its text, its voice, its tools, and what interrupts it."""
