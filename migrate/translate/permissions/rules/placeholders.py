"""`{env:}` and `{file:}` in rules, which must mean the same in whichever file a rule ends up.

Between reading and writing, a rule's text is portable: its `{file:}` paths start at the project, and braces
that OpenCode does not fill in, as in markdown, are marked as literal.
"""

import json
import posixpath
import re
from functools import lru_cache

from ....setups import Source
from ....syntax.tree import Node

_PLACEHOLDER = re.compile(r"\{(?:env|file):(?:[^{}]|\{env:[^{}]*\})+\}")
_RELATIVE_FILE = r"(?<=\{file:)(?![/{]|~/|[A-Za-z]:)[^}]+"
_LITERAL_BRACE = "{\N{WORD JOINER}"
_ESCAPED_BRACE = "\\u007b"
_HOME = "{env:HOME}"
_ABSOLUTE_VARIABLE = r"\{env:(?:HOME|PWD|TMPDIR|USERPROFILE|(?:LOCAL)?APPDATA|XDG_\w+)\}"


def holds_placeholder(text: str) -> bool:
    return "{" in text and _PLACEHOLDER.search(text) is not None


def widest(pattern: str) -> str:
    """A pattern for all that this one may match, whatever its placeholders hold. Home is known."""
    if "{" not in pattern:
        return pattern
    if pattern.startswith(_HOME):
        return _HOME + widest(pattern.removeprefix(_HOME))
    return _PLACEHOLDER.sub("**", pattern)


def may_be_relative(path_pattern: str) -> bool:
    """Whether it starts with a placeholder that need not hold an absolute path."""
    return bool(_PLACEHOLDER.match(path_pattern)) and not re.match(_ABSOLUTE_VARIABLE, path_pattern)


class RuleTexts:
    """Converts between the portable text of rules and the text of one file."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._folder = posixpath.dirname(source.path)
        self._as_written: dict[str, str] = {}

    def read(self, text: str) -> str:
        if "{" not in text:
            return text
        return _PLACEHOLDER.sub(self._portable, text)

    def _portable(self, placeholder: re.Match[str]) -> str:
        written = placeholder[0]
        is_escaped = _ESCAPED_BRACE in self._source.text.lower() and written not in self._source.text
        if self._source.kind != "config" or is_escaped:
            return written.replace("{", _LITERAL_BRACE)
        portable = re.sub(_RELATIVE_FILE, self._from_project, written)
        self._as_written.setdefault(portable, written)
        return portable

    def _from_project(self, path: re.Match[str]) -> str:
        return _explicit(posixpath.normpath(posixpath.join(self._folder, path[0])))

    def _from_here(self, path: re.Match[str]) -> str:
        # Below a root that is deep enough for every `..` in either path.
        root = "/root" * (1 + path[0].count("..") + self._folder.count(".."))
        return _explicit(posixpath.relpath(f"{root}/{path[0]}", f"{root}/{self._folder}"))

    def _local(self, placeholder: re.Match[str]) -> str:
        return self._as_written.get(placeholder[0]) or re.sub(_RELATIVE_FILE, self._from_here, placeholder[0])

    def written(self, portable: str) -> Node:
        """The scalar that says so in this file."""
        if "{" not in portable:
            return _shared_scalar(portable)
        marked = _PLACEHOLDER.sub(self._local, portable)
        value = marked.replace(_LITERAL_BRACE, "{")
        if value == marked or self._source.kind != "config":
            return Node.of(value)
        # OpenCode fills in placeholders before it parses JSON, so an escape hides one from it.
        spelling = json.dumps(marked, ensure_ascii=False).replace(_LITERAL_BRACE, _ESCAPED_BRACE)
        return Node("scalar", value, spelling)


@lru_cache(maxsize=256)
def _shared_scalar(text: str) -> Node:
    return Node("scalar", text)


def _explicit(path: str) -> str:
    if path.startswith(("/", "~/", "../")) or path[1:2] == ":":
        return path
    return f"./{path}"
