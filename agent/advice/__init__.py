"""Should I turn speculation on? The simulator, run over the pauses of your own recordings."""
