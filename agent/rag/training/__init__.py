"""Tuning a drafter: examples.py finds the passages, teacher.py writes the targets, tuning.py fits a LoRA."""
