"""Recognisers, language models and voices, behind the protocols in protocols.py."""
