"""Each turn's gap, saving and waste, folded from the event log."""
