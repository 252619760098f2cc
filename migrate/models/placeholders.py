"""The placeholders in a set-up's rules, and the set-up as OpenCode sees it once they are filled in."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..opencode.patterns import matches
from ..setups import Setup, Source, once_for_each_setup
from .calls import expanded
from .rules import Block, Rule
from .written import WrittenRule, holders, rules_of

PLACEHOLDER = re.compile(r"\{(?:env|file):(?:[^{}\r\n]|\{env:[^{}\r\n]*\})+\}")
HOME = "{env:HOME}"
_ROOTED = r"/|~/|[A-Za-z]:|\{env:HOME\}"
_ABSOLUTE_VARIABLE = r"\{env:(?:HOME|PWD|TMPDIR|USERPROFILE|(?:LOCAL)?APPDATA|XDG_\w+)\}"
_BEFORE_BARE_VALUE = re.compile(r'"\s*:\s*$')
_LONGEST_GAP = 40


class PlaceholderUse(NamedTuple):
    placeholder: str
    part: str
    """`agent`, `action`, `resource` or `effect`."""
    text: str
    """All of that part."""
    rule: WrittenRule


def is_absolute_path(placeholder: str) -> bool:
    """Whether the system says what kind of value it has."""
    return re.fullmatch(_ABSOLUTE_VARIABLE, placeholder) is not None


@once_for_each_setup
def uses_in(setup: Setup) -> tuple[PlaceholderUse, ...]:
    """Only in JSON: OpenCode fills in nothing in markdown."""
    uses: list[PlaceholderUse] = []
    for source in setup.sources:
        if source.kind == "config" and PLACEHOLDER.search(source.text):
            uses += _uses_in_config(source)
    return tuple(uses)


def _uses_in_config(source: Source) -> Iterator[PlaceholderUse]:
    filled_in = {_unescaped(written) for written in PLACEHOLDER.findall(source.text)}
    if not filled_in:
        return
    for holder in holders(source):
        parts = []
        if holder.entry:
            name = WrittenRule("", "", "", "name", holder, holder.entry)
            parts.append(("agent", holder.entry.key, name))
        for rule in rules_of(holder):
            if "{" not in rule.action + rule.resource + rule.effect:
                continue
            parts += [("action", rule.action, rule), ("resource", rule.resource, rule)]
            parts.append(("effect", rule.effect, rule))
        for part, text, rule in parts:
            for placeholder in PLACEHOLDER.findall(text):
                if placeholder in filled_in:
                    yield PlaceholderUse(placeholder, part, text, rule)


def _unescaped(written: str) -> str:
    return written.replace("\\/", "/").replace("\\\\", "\\")


def with_files_anchored(setup: Setup) -> Setup:
    """The `{file:}` paths of rules start at the project, so that equal text means one file."""
    by_source: dict[str, dict[str, str]] = {}
    for use in uses_in(setup):
        source = use.rule.holder.source
        by_source.setdefault(source.path, {})[use.placeholder] = _anchored(use.placeholder, source)
    if not by_source:
        return setup
    sources = [_substituted(source, by_source.get(source.path, {})) for source in setup.sources]
    return replace(setup, sources=tuple(sources))


def _anchored(placeholder: str, source: Source) -> str:
    kind, _, path = placeholder[1:-1].partition(":")
    if kind == "env" or re.match(_ROOTED, path):
        return placeholder
    path = posixpath.normpath(posixpath.join(posixpath.dirname(source.path), path))
    if not re.match(_ROOTED, path) and not path.startswith("../"):
        path = f"./{path}"
    return f"{{file:{path}}}"


def with_values(setup: Setup, values: Mapping[str, str]) -> Setup:
    return replace(setup, sources=tuple(_substituted(source, values) for source in setup.sources))


def filled(text: str, values: Mapping[str, str]) -> str:
    return PLACEHOLDER.sub(lambda placeholder: values.get(placeholder[0], placeholder[0]), text)


def _substituted(source: Source, values: Mapping[str, str]) -> Source:
    """In the text, as OpenCode does it, so that keys which come out equal are one key."""
    if source.kind != "config" or not values:
        return source

    def value(placeholder: re.Match[str]) -> str:
        name, start = _unescaped(placeholder[0]), placeholder.start()
        is_bare = _BEFORE_BARE_VALUE.search(source.text, max(start - _LONGEST_GAP, 0), start)
        if is_bare or name not in values:
            return placeholder[0]
        return json.dumps(values[name], ensure_ascii=False)[1:-1]

    text = PLACEHOLDER.sub(value, source.text)
    if text == source.text:
        return source
    return replace(source, text=text)


def rules_left_open(blocks: Sequence[Block], decider: Rule, call: tuple[str, str], home: str) -> list[Rule]:
    """The rules with a placeholder that may decide a call otherwise than the text of the rules does."""
    action, resource = call
    found = []
    for block in reversed(blocks):
        for rule in reversed(block.rules):
            is_open = rule.effect != decider.effect or bool(PLACEHOLDER.search(rule.effect))
            if is_open and _has_placeholder(rule):
                pattern = PLACEHOLDER.sub("**", expanded(rule, block.version, home))
                if matches(PLACEHOLDER.sub("**", rule.action), action) and matches(pattern, resource):
                    found.append(rule)
            if rule == decider:
                return found
    return []  # A policy has decided, above all rules.


def _has_placeholder(rule: Rule) -> bool:
    is_markdown = (rule.file or "").endswith(".md")
    return not is_markdown and any(PLACEHOLDER.search(text.replace(HOME, "")) for text in rule.plain)
