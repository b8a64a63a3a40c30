"""Engines that run on this computer."""
