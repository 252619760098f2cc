"""Keeps keys and tokens out of findings and reports."""

import json
import re
from functools import lru_cache
from typing import Any

MASK = "***"
_WORD = (
    r"(?:api[-_]?key|secret|token|passw(?:or)?d|passphrase|credentials?|authorization|cookie|[-_]key|_pat)"
)
_SECRET_NAME = rf"(?i:{_WORD}s?$|^(?:key|auth|pass|pwd)$|secret)|[a-z]Key$"
_SECRET_HOLDERS = frozenset({"headers", "environment", "env", "credentials"})
# A placeholder only names a secret, and an effect under a pattern such as `*.secret` is none.
_HARMLESS = r"(?:Bearer )?\{(?:env|file):[^}]*\}|allow|ask|deny"
_VALUE = r"""(?![{*$])[^\s&"'`\\]+"""

# Each form's one group is what leads up to the secret, and stays.
_FORMS = (
    r"()-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*-----)?",
    r"()\b(?:sk|ctx7sk|gsk|tvly|pplx|glpat|xox[a-z]|gh[pousr]|github_pat)[-_][\w-]{12,}",
    r"()\b(?:(?:pk|rk|hf|npm)_|xai-(?=[a-zA-Z0-9]{16})|AKIA|ASIA|AIza)[\w-]{16,}",
    r"()(?<![\w-])eyJ[\w-]{8,}\.[\w.-]{8,}",
    r"()(?<![a-zA-Z0-9])(?=[a-zA-Z]*\d)(?=\d*[a-zA-Z])[a-zA-Z0-9]{32,}",
    rf"((?i:authorization): (?:\w+ )?|(?i:\bx-[\w-]{{0,40}}(?:key|token|secret)): )(?!\w+ [{{*$]){_VALUE}",
    r"(\b(?i:bearer) |\bBasic (?=[a-zA-Z]*[\d=+/]))[\w.~+/=-]{8,}",
    r"(://[^\s/:@]{0,200}:)(?![{$])[^\s/]{1,500}(?=@)",
    r"(://)[\w-]{16,500}(?=@)",
    rf"""((?i:{_WORD}|[?&](?:key|sig|auth))=(?:\\?["'])?){_VALUE}""",
    rf"""((?i:--[\w-]{{0,40}}?{_WORD}|--key)(?: |", ")){_VALUE}""",
    rf"(\s(?:-u|--user) [^\s:]{{1,100}}:){_VALUE}",
    rf"""((?i:{_WORD})"?: ?")(?!(?:{_HARMLESS})")(?:[^"\\\n]|\\.)+""",
)
# Most findings hold nothing like a secret, and then the forms need not even be compiled.
_SUSPECT = re.compile(
    r"key|secret|token|pass|credential|authorization|cookie|_pat|bearer|basic |://|-u |--user |sig=|auth="
    r"|[a-z0-9]{16}|eyj|(?:sk|tvly|pplx|glpat|xox.|gh.|pk|rk|hf|npm)[-_]|aiza"
)


@lru_cache(maxsize=1024)
def mask_text(text: str) -> str:
    if not _SUSPECT.search(text.lower()):
        return text
    return re.sub("|".join(_FORMS), lambda hit: hit[hit.lastindex or 0] + MASK, text)


def mask_value(value: Any, key: str = "", *, secret: bool = False) -> Any:
    secret = secret or key in _SECRET_HOLDERS or bool(re.search(_SECRET_NAME, key))
    if isinstance(value, dict):
        return {name: mask_value(item, str(name), secret=secret) for name, item in value.items()}
    if isinstance(value, list):
        return [mask_value(item, secret=secret) for item in value]
    if isinstance(value, str):
        return MASK if secret and value and not re.fullmatch(_HARMLESS, value) else value
    # A number is a secret only as a password or key. Under `maxTokens` it is a count.
    is_count = isinstance(value, bool) or not re.search(r"(?i)(?:passw(?:or)?d|secret|key)$", key)
    return value if value is None or is_count else MASK


def show(value: Any, field: str = "") -> str:
    """A user's value as one line of JSON, masked. `field` is the dotted path at which it stood."""
    *parents, key = field.split(".")
    masked = mask_value(value, key, secret=not _SECRET_HOLDERS.isdisjoint(parents))
    return mask_text(json.dumps(masked, ensure_ascii=False, default=str))
