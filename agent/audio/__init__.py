"""Voice activity, resampling and audio files."""
