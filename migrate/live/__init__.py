"""Asks real OpenCode."""
