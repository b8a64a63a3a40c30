"""Speculative RAG (Wang and others, arXiv 2407.08223): a small model drafts, and a larger one picks.

answering.py is the method from top to bottom. subsets.py groups the passages, drafting.py writes a draft
from each subset, verifying.py scores the drafts without the passages, and drafts.py picks the winner.
"""
