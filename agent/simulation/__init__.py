"""The conversation machine in virtual time, with scripted engines."""
