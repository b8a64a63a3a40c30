"""Text handling for English and Chinese, and the reading and checking of text from outside."""
