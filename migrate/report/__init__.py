"""Diffs and reports."""
