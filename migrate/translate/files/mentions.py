"""Keeps mentions of moved files true: those that OpenCode follows are updated, and the others reported."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from ...findings import Finding, FindingData
from ...syntax.tree import Entry
from ..job import Draft, Job
from .ids import naming_path
from .included_files import FILE_PLACEHOLDER

_BEFORE_KIND_FOLDER = r"(?:^|/)(?=(?:agent|mode|command|skill)s?/)"
_NAME_CHARACTER = re.compile(r"[\w-]")


class PathMention(NamedTuple):
    """These sort in the order in which the texts are searched."""

    file_number: int
    line: int
    file: str


def translate(job: Job) -> None:
    moves = dict(job.moved)
    for draft in job.drafts:
        if draft.path != draft.source.path:
            moves[draft.source.path] = draft.path
    if not moves:
        return

    # Updated references are blank during the search, because one file's new path can be another's old one.
    updates = {}
    for config in job.own("config"):
        for entry in config.root.walk():
            if type(entry.node.value) is not str or entry.node.layout:
                continue
            updated = _with_moves(config, entry, moves, lambda new_reference: new_reference)
            if updated != entry.value:
                updates[entry] = updated
                entry.assign(_with_moves(config, entry, moves, lambda _: ""))
    mentions = first_mentions(job, moves)
    for entry, updated in updates.items():
        entry.assign(updated)

    names = {naming_path(draft.source): draft.name for draft in job.drafts}
    for old, mention in mentions.items():
        detail = f"It mentions {old}, which is now {moves[old]}."
        data = FindingData(names.get(old, ""), outdated_text=old)
        job.findings.append(
            Finding("moved-file-mentioned", mention.file, mention.line, None, detail, data=data)
        )


def _with_moves(config: Draft, entry: Entry, moves: Mapping[str, str], spell: Callable[[str], str]) -> str:
    """A string whose `{file:}` placeholders, or whose path under `instructions`, follow the moves."""
    place = config.source.place

    def follow(reference: str, base: str) -> str:
        new_path = _after_moves(posixpath.normpath(posixpath.join(base, reference)), moves)
        if new_path is None:
            return reference
        relative = posixpath.relpath(new_path, base or ".")
        if reference.startswith("./"):
            relative = f"./{relative}"
        return spell(relative)

    text = FILE_PLACEHOLDER.sub(lambda hit: "{file:" + follow(hit[1], place.path) + "}", entry.value)
    if entry.field.startswith("instructions["):
        return follow(text, place.start or "")
    return text


def _after_moves(path: str, moves: Mapping[str, str]) -> str | None:
    """The new path, if the file or a folder above it moves."""
    moving = path
    while moving:
        if moving in moves:
            return moves[moving] + path.removeprefix(moving)
        moving = moving.rpartition("/")[0]
    return None


def first_mentions(job: Job, paths: Collection[str]) -> dict[str, PathMention]:
    """Where another file first spells each path from its kind's folder on, or a pattern that covers it."""
    tails = {path: re.split(_BEFORE_KIND_FOLDER, path, maxsplit=1)[-1] for path in paths}
    by_spelling = _search(_texts(job), set(tails.values()))
    found = {}
    for path, tail in tails.items():
        candidates = []
        for spelling in (tail, f"{_first_folder(tail)}/*"):
            for mention in by_spelling.get(spelling, {}).values():
                if mention.file != path:
                    candidates.append(mention)
                    break
        if candidates:
            found[path] = min(candidates)
    return found


def _texts(job: Job) -> dict[str, str]:
    texts = {draft.source.path: draft.document.render() for draft in job.drafts if not draft.personal}
    for name in ("AGENTS.md", "CLAUDE.md"):
        content = job.setup.files.read(name) or b""
        texts[name] = content.decode(errors="replace")
    return texts


def _search(texts: Mapping[str, str], tails: set[str]) -> dict[str, dict[str, PathMention]]:
    """For each spelling, its first mention in each file. Each text is read only once."""
    folders = {_first_folder(tail) for tail in tails}
    any_folder = "|".join(re.escape(folder) for folder in sorted(folders))
    beginning = re.compile(rf"(?<![\w-])(?={any_folder})")
    lengths = {len(tail) for tail in tails}

    def spellings_at(text: str, offset: int) -> Iterator[str]:
        for folder in folders:
            if text.startswith(f"{folder}/*", offset):
                yield f"{folder}/*"
        for length in lengths:
            candidate = text[offset : offset + length]
            if candidate in tails and not _NAME_CHARACTER.match(text, offset + length):
                yield candidate

    found: dict[str, dict[str, PathMention]] = {}
    for file_number, (file, text) in enumerate(texts.items()):
        line, counted = 1, 0
        for hit in beginning.finditer(text):
            line += text.count("\n", counted, hit.start())
            counted = hit.start()
            for spelling in spellings_at(text, hit.start()):
                by_file = found.setdefault(spelling, {})
                by_file.setdefault(file, PathMention(file_number, line, file))
    return found


def _first_folder(tail: str) -> str:
    return tail.partition("/")[0]
