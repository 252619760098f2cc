"""Keeps text from users' files as text, on a terminal and in markdown."""

import re

# Control characters, line and direction overrides, and the stand-ins for bytes that are not UTF-8.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, keep: str = "") -> str:
    """Spell out whatever a terminal would obey, except the characters in `keep`."""
    return _UNSAFE.sub(lambda hit: hit[0] if hit[0] in keep else ascii(hit[0])[1:-1], text)


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def code_span(text: str) -> str:
    """Only inside code does markdown make no link, mention or issue reference of a text."""
    ticks = "`" * (_longest_backticks(text) + 1)
    space = " " if "`" in text or not text else ""
    return f"{ticks}{space}{printable(text)}{space}{ticks}"


def code_block(text: str) -> str:
    fence = "`" * max(3, _longest_backticks(text) + 1)
    return "\n".join([fence, printable(text, keep="\n"), fence])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
