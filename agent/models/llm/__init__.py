"""The local language model: trees of tokens, caches and decoding."""
