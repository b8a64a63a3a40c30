"""The local speech models."""
