"""Predicts how the user's sentence will end, while they still speak (Schwarz and others, arXiv 2305.13794).

`memory` keeps what a user has said before, `matching` finds the known sentence that their words begin, and
`continuing` asks the language model. The machine drafts for a prediction in agent/conversation/prediction.py.
"""
