"""The conversation machine in real time, with real engines."""
