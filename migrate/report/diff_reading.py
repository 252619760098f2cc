"""Reads a file's patch back with unidiff: to colour its lines."""

from collections.abc import Iterator

from unidiff.patch import PatchedFile, PatchSet

from .diff import FilePatch, lines_of

# unidiff refuses some names that git takes, such as one that holds ` b/`, and only the hunks matter here.
_PLAIN_HEADER = ("--- a\n", "+++ b\n")
_LINE_STYLES = {"+": "added", "-": "removed", "\\": "dim"}


def styled_lines(patch: FilePatch) -> Iterator[tuple[str, str | None]]:
    """Each line without its end, and the name of its style."""
    for header_line in patch.header:
        yield _decoded(header_line).removesuffix("\n"), "bold"
    for hunk in _parsed(patch.hunks):
        old = f"{hunk.source_start},{hunk.source_length}"
        new = f"{hunk.target_start},{hunk.target_length}"
        yield f"@@ -{old} +{new} @@", "hunk"
        for line in hunk:
            yield str(line).removesuffix("\n").removesuffix("\r"), _LINE_STYLES.get(line.line_type)


def _parsed(hunks: bytes) -> PatchedFile:
    return PatchSet([*_PLAIN_HEADER, *map(_decoded, lines_of(hunks))])[0]


def _decoded(line: bytes) -> str:
    return line.decode(errors="backslashreplace")
