"""Keeps keys and tokens out of findings and reports."""

import json
import re
from typing import Any

MASK = "***"
_SECRET_WORD = r"(?:api[-_]?key|secret|token|passw(?:or)?d|credentials?|authorization|cookie|[-_]key)"
_SECRET_NAME = re.compile(rf"{_SECRET_WORD}s?$|^key$|secret", re.I)
_SECRET_HOLDERS = {"headers", "environment", "env"}
_PLACEHOLDER = re.compile(r"(?:Bearer )?\{(?:env|file):[^}]*\}")
_SECRET_TEXT = re.compile(
    r"\b(?:sk|pk|rk|ctx7sk|gsk|xai|glpat|xox[a-z]|gh[pousr]|github_pat|hf|npm)[-_][\w-]{16,}"
    r"|\b(?:AKIA|AIza)[\w-]{16,}|\beyJ[\w-]{8,}\.[\w.-]{8,}"
    r"|(?P<scheme>\b(?:Bearer|Basic) )[\w.~+/=-]{8,}"
    r"|(?P<user>://[^\s/:@]{0,200}:)[^\s/@]+(?=@)"
    rf"|(?P<name>(?:{_SECRET_WORD}|[?&]key)=|--[\w-]{{0,40}}{_SECRET_WORD}(?: |\", \"))(?![{{*$])[^\s&\"']+",
    re.I,
)


def mask_text(text: str) -> str:
    return _SECRET_TEXT.sub(lambda hit: (hit["scheme"] or hit["user"] or hit["name"] or "") + MASK, text)


def mask_value(value: Any, key: str = "", *, secret: bool = False) -> Any:
    secret = secret or key in _SECRET_HOLDERS or bool(_SECRET_NAME.search(key))
    if isinstance(value, dict):
        return {name: mask_value(item, name, secret=secret) for name, item in value.items()}
    if isinstance(value, list):
        return [mask_value(item, secret=secret) for item in value]
    if secret and isinstance(value, str) and value and not _PLACEHOLDER.fullmatch(value):
        return MASK
    return value


def show(value: Any, field: str = "") -> str:
    """A user's value as one line of JSON, masked. `field` is the dotted path at which it stood."""
    *parents, key = field.split(".")
    masked = mask_value(value, key, secret=bool(parents) and parents[-1] in _SECRET_HOLDERS)
    return mask_text(json.dumps(masked, ensure_ascii=False, default=str))
