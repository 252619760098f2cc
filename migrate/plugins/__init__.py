"""Keeps V1 plugins and custom tools running on V2."""
