"""Lookahead, Speculative RAG and Delayed Fusion in a scenario: the real algorithms on scripted models."""
