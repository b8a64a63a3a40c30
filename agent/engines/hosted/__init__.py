"""Engines that call a service."""
