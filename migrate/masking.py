"""Keeps keys and tokens out of findings and reports.

Where a value stood says most: under which key, in which block, after which option. Only a secret that
nothing introduces has to be known by its looks.
"""

import json
import re
from functools import lru_cache
from typing import NamedTuple

MASK = "***"
# How the name of a key, variable, option or URL parameter ends if it holds a secret.
_WORD = (
    r"(?:(?:api|access|account|private|license)[-_]?key|secret|token|passw(?:or)?d|passphrase|pwd|credentials?"
    r"|authorization|cookie|signature|[-_](?:key|pat|pw)|(?<![a-z])pass|pgpass)"
)
# How those and the further words below end. A text without one is not searched.
_WORD_ENDS = (
    *("key", "secret", "token", "password", "passwd", "passphrase", "pwd", "credential", "credentials"),
    *("authorization", "cookie", "signature", "pat", "pw", "pass", "sig", "auth", "bearer", "jwt"),
)
_SECRET_NAME = rf"(?i:{_WORD}s?$|^(?:key|pw)$|(?:^|[-_])(?:auth|bearer|jwt)$|secret)|[a-z](?:Key|Pass|Auth)$"
_SECRET_OPTION = rf"(?i:--?(?:[\w-]{{0,40}}?{_WORD}|key|auth|bearer))"
_SECRET_BLOCKS = frozenset({"headers", "environment", "env", "credentials"})
_PLAIN_HEADER = r"(?i:accept[\w-]*|content-type|user-agent):"
_SCHEME = r"(?>(?i:bearer |basic |token |apikey )?)"
# A placeholder only names a secret, and an effect under a pattern such as `*.secret` is none.
_HARMLESS = r"(?:Bearer )?\{(?:env|file):[^}]*\}|allow|ask|deny"
_WRITTEN_OUT = r"(?![{$]|\*)"
_BARE_VALUE = r"""(?:(?!;[\w ]{1,40}=)[^\s&"'`\\])+"""
# A quoted value runs to its closing quote. Inside JSON, that quote follows a backslash.
_OPENING_QUOTE = r"""(?:\\?["'])?"""
_VALUE = rf"""{_WRITTEN_OUT}(?:(?<=")(?!\s)[^"\n]*[^"\\\n](?=\\?")|(?<=')[^'\n]+(?=')|{_BARE_VALUE})"""
_NEXT_ARGUMENT = rf"""(?: +|", "){_OPENING_QUOTE}"""


class _Form(NamedTuple):
    cues: tuple[str, ...]
    """A text holds one of these, in lower case, if the form can match. Compiling a form costs time."""
    lead: str
    """What introduces the secret, and stays."""
    secret: str
    marks: tuple[str, ...] = ("",)
    """Further cues, of which the text must hold one too."""


def _word_before(*signs: str) -> tuple[str, ...]:
    return tuple(word + sign for word in _WORD_ENDS for sign in signs)


_FORMS = (
    _Form(("-----begin",), "", r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*-----)?"),
    _Form(("authorization: ",), r"(?i:authorization): (?:\w+ )?", r"(?!\w+ [{*$])(?![{*$])" + _BARE_VALUE),
    _Form(
        ("-h ", '-h"', "--header"),
        rf"""(?:-H|--header)(?:={_OPENING_QUOTE}|{_NEXT_ARGUMENT})(?!{_PLAIN_HEADER})[\w-]+: ?{_SCHEME}""",
        r"(?![{*$])" + _BARE_VALUE,
    ),
    _Form(
        ("-key: ", "-token: ", "-secret: ", "cookie: "),
        r"""(?i:(?:\bx-|(?<=["'*]))[\w-]{0,40}(?:key|token|secret|cookie)): """,
        r"(?![{*$])" + _BARE_VALUE,
    ),
    _Form(("bearer ", "basic "), r"\b(?i:bearer) |\bBasic (?=[a-zA-Z]*[\d=+/])", r"[\w.~+/=-]{8,}"),
    _Form(("://",), r"://[^\s/:@]{0,200}:", r"(?![{$])[^\s/]{1,500}(?=@)", ("@",)),
    _Form(("://",), "://", r"[\w-]{16,500}(?=@)", ("@",)),
    _Form(("hooks",), r"hooks\.slack\.com/\w+/|/api/webhooks/", r"[\w/-]{8,}"),
    _Form(("=",), rf"(?i:{_WORD}|[?&](?:key|sig|auth)|[-_]auth)={_OPENING_QUOTE}", _VALUE, _word_before("=")),
    _Form(("--",), rf"(?=--){_SECRET_OPTION}{_NEXT_ARGUMENT}", f"(?!--){_VALUE}", _word_before(" ", '"')),
    _Form(
        ("-u", "-user"),
        rf"""(?<![\w-])(?:-u|--(?:proxy-)?user)(?:=|{_NEXT_ARGUMENT})[^\s:"]{{1,100}}:""",
        _VALUE,
    ),
    _Form(("mysql", "mariadb"), r"""\b(?:mysql|mariadb)[^\n;|&]{0,200}?[ "]-p'?""", _VALUE),
    _Form(
        ("sshpass", "login"),
        rf"""\b(?:sshpass|login)\b[^\n;|&]{{0,200}}?(?<=[ "])-p{_NEXT_ARGUMENT}""",
        _VALUE,
        ("-p",),
    ),
    _Form(
        (':"', ': "'),
        rf'(?i:{_WORD})"?: ?"',
        rf'(?!(?:{_HARMLESS})")(?:[^"\\\n]|\\.)+',
        _word_before(":", '":'),
    ),
    _Form(
        ("sk-", "sk_", "tvly", "pplx", "glpat", "xox", "ghp", "gho", "ghu", "ghs", "ghr", "github_pat"),
        "",
        r"\b(?:sk|ctx7sk|gsk|tvly|pplx|glpat|xox[a-z]|gh[pousr]|github_pat)[-_][\w-]{12,}",
    ),
    _Form(
        ("pk_", "rk_", "hf_", "npm_", "xai-", "akia", "asia", "aiza"),
        "",
        r"\b(?:(?:pk|rk|hf|npm)_|xai-(?=[a-zA-Z0-9]{16})|AKIA|ASIA|AIza)[\w-]{16,}",
    ),
    _Form(("eyj",), "", r"(?<![\w-])eyJ[\w-]{8,}\.[\w.-]{8,}"),
)
_SHORTEST_RANDOM = 32
_RANDOM = rf"(?<![a-zA-Z0-9])(?=[a-zA-Z]*\d)(?=\d*[a-zA-Z])[a-zA-Z0-9]{{{_SHORTEST_RANDOM},}}"
_LETTERS_AND_DIGITS_AS_X = bytes(ord("x") if bytes([code]).isalnum() else 0 for code in range(256))
_ALL_CUES = frozenset(cue for form in _FORMS for cue in form.cues)
_NAME_ENDS = _word_before("", "s")
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)


def _patterns_for(text: str) -> list[str]:
    """Each has two groups: the lead and the secret."""
    lowered = text.lower()
    cues = {cue for cue in _ALL_CUES if cue in lowered}
    patterns = []
    if cues:
        for form in _FORMS:
            if not cues.isdisjoint(form.cues) and any(map(lowered.__contains__, form.marks)):
                patterns.append(f"({form.lead})({form.secret})")
    if b"x" * _SHORTEST_RANDOM in text.encode("ascii", "replace").translate(_LETTERS_AND_DIGITS_AS_X):
        patterns.append(f"()({_RANDOM})")
    return patterns


@lru_cache(maxsize=1024)
def mask_text(text: str) -> str:
    for pattern in _patterns_for(text):
        text = re.sub(pattern, lambda hit: hit[1] + MASK, text)
    return text


def mask_like(text: str, origin: str) -> str:
    """For a text that was made from `origin`, as a call from a rule, and may hold its secrets bare."""
    for pattern in _patterns_for(origin):
        for _, secret in re.findall(pattern, origin):
            for piece in re.findall(r"[^*?]{4,}", secret):
                text = text.replace(piece, MASK)
    return mask_text(text)


def mask_value(value: object, key: str = "", *, secret: bool = False) -> object:
    """`secret` says that the value lies in a block or under a key that holds secrets."""
    secret = secret or key in _SECRET_BLOCKS or _is_secret_name(key)
    if isinstance(value, dict):
        return {name: mask_value(item, str(name), secret=secret) for name, item in value.items()}
    if isinstance(value, list):
        return _masked_arguments(value, secret=secret)
    if isinstance(value, str):
        if secret and value and not re.fullmatch(_HARMLESS, value):
            return MASK
        return mask_text(_masked_pairs(value))
    if value is None or isinstance(value, bool):
        return value
    # A number is a secret only as a password or key. Under `maxTokens` it is a count.
    if secret and re.search(r"(?i)(?:pass(?:w(?:or)?d)?|pwd?|secret|key)$", key):
        return MASK
    return value


@lru_cache(maxsize=256)
def _is_secret_name(name: str) -> bool:
    lowered = name.lower()
    if "secret" not in lowered and not lowered.rstrip().endswith(_NAME_ENDS):
        return False
    return bool(re.search(_SECRET_NAME, name))


def _masked_arguments(items: list[object], *, secret: bool) -> list[object]:
    """A list may be a command line, in which an option says what the next item is."""
    masked = []
    previous = ""
    for item in items:
        follows_option = previous.startswith("-") and bool(re.fullmatch(_SECRET_OPTION, previous))
        if follows_option and not str(item).startswith(("--", "$")):
            masked.append(mask_value(item, "secret"))
        else:
            masked.append(mask_value(item, secret=secret))
        previous = str(item)
    return masked


def _masked_pairs(value: str) -> str:
    """In a user's value, unlike in the prose of a finding, `name: value` is a header or a setting."""
    if ":" not in value:
        return value

    def masked(pair: re.Match[str]) -> str:
        if _is_secret_name(pair[2]):
            return pair[1] + MASK
        return pair[0]

    return re.sub(r"(?m)^(\s*([\w-]+): ?)(?!(?:\w+ )?[{$]).+", masked, value)


def show(value: object, field: str = "") -> str:
    """A user's value as one line of JSON, masked. `field` is the dotted path at which it stood."""
    *parents, key = field.split(".")
    masked = mask_value(value, key, secret=not _SECRET_BLOCKS.isdisjoint(parents))
    return mask_text(_ENCODER.encode(masked))
