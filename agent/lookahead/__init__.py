"""Lookahead (Zhao and others, arXiv 2312.12728): several tokens a pass, and exactly the same output.

trie.py remembers n-grams, guessing.py retrieves a tree of guesses, and decoding.py verifies and accepts.
"""
