"""Scalars by the rules of js-yaml 3, which OpenCode uses and which match neither YAML 1.1 nor 1.2."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from .jsonc_print import json_text

_WORDS: dict[str, Any] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(
    r"([-+]?)(?:0b([01_]+)|0x([0-9a-fA-F_]+)|(0[0-7_]*)|([1-9][0-9_]*(?::[0-5]?[0-9])*))(?<!_)"
)
_FLOAT = re.compile(r"(?:[-+]?(?:0|[1-9][0-9_]*)(?:\.[0-9_]*)?|\.[0-9][0-9_]*)(?:[eE][-+]?[0-9]+)?(?<!_)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d[-+.:\dZ \t]*")
_SAFE_PLAIN = re.compile(r"[A-Za-z_][\w./@#-]*", re.A)
_BOOLEAN_ELSEWHERE = {"y", "n", "yes", "no", "on", "off"}
_LONGEST_NUMBER = 100


@dataclass(frozen=True)
class Date:
    """Not a string, which is all that matters about it."""

    text: str

    def __str__(self) -> str:
        return self.text


def resolve(text: str) -> Any:
    """The value of an unquoted scalar."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "0123456789+-." or len(text) > _LONGEST_NUMBER:
        return text
    if match := _INTEGER.fullmatch(text):
        sign, binary, hexadecimal, octal, decimal = (
            part and part.replace("_", "") for part in match.groups()
        )
        value = int(binary or "0", 2) + int(hexadecimal or "0", 16) + int(octal or "0", 8)
        for part in decimal.split(":") if decimal else ():
            value = value * 60 + int(part)
        return -value if sign == "-" else value
    if _FLOAT.fullmatch(text):
        return float(text.replace("_", ""))
    return Date(text) if _DATE.fullmatch(text) else text


@lru_cache(maxsize=1024, typed=True)
def spell(value: Any, quote: str = '"') -> str:
    """Text that reads back as the value, in block and flow style alike."""
    if isinstance(value, Date):
        return value.text
    if not isinstance(value, str):
        return json_text(value)
    if _SAFE_PLAIN.fullmatch(value) and value not in _WORDS and value.lower() not in _BOOLEAN_ELSEWHERE:
        return value
    if quote == "'" and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    return json_text(str(value))
