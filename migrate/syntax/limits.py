"""Bounds on input, far above real files, so that no file can stall a run."""

MAX_FILE_BYTES = 2_000_000
MAX_DEPTH = 64
MAX_ALIAS_VALUES = 10_000
MAX_RULES = 20_000
