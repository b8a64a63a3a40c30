"""From words to an act. model.py wraps a language model with it."""
