"""Downloading, converting and running the local models."""
