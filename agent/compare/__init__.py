"""One utterance run under several settings, fairly."""
