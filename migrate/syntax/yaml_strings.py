"""Reads the text of a scalar in each of YAML's styles: plain, quoted and block."""

import re
from functools import cache

from .yaml_cursor import Cursor

_NEVER_OPENS_PLAIN = ",[]{}#&*!|>'\"%@` \t\r\n"
# Most headers have only simple lines, which need none of these, so they are compiled on first use.
_compiled = cache(re.compile)
_BLOCK_WORD = r"(?>(?:[^ \t\r\n:]++|:(?![ \t\r\n]))+)"
_FLOW_WORD = r"(?>(?:[^ \t\r\n:,\[\]{}]++|:(?![ \t\r\n,\[\]{}]))+)"
_BLOCK_LINE = rf"(?!#){_BLOCK_WORD}(?>(?:[ \t]++(?!#){_BLOCK_WORD})*)"
_FLOW_LINE = rf"(?!#){_FLOW_WORD}(?>(?:[ \t]++(?!#){_FLOW_WORD})*)"
_LINE_BREAKS = r"(?>(?:[ \t]*+[\r\n])+)( *+)[ \t]*+"
_LINE_BREAK = r"\r\n?|\n"
_LINE = r"( *+)([^\r\n]*+)(?:\r\n?|\n|\Z)"
_BLOCK_OPENING = r"([|>])([-+][1-9]?|[1-9][-+]?|)(?:[ \t]++(#[^\r\n]*+)?)?(?:\r\n?|\n)"
_NOT_PRINTABLE = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]"
_QUOTED_RUN = {"'": r"[^'\x00-\x08\x0a-\x1f]*+", '"': r'[^"\\\x00-\x08\x0a-\x1f]*+'}
_ESCAPES = dict(zip('0abt\tnvfre "/\\N_LP', '\0\a\b\t\t\n\v\f\r\x1b "/\\\x85\xa0\u2028\u2029', strict=True))
_HEX_ESCAPE = r"x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}"
_CONTROL_CHARACTER = "the header holds a control character"


def read_plain(cursor: Cursor, least_indent: int, *, in_flow: bool) -> tuple[str, int] | None:
    """The text of an unquoted scalar and its end, if one starts here."""
    text = cursor.text
    first = cursor.peek()
    if first in _NEVER_OPENS_PLAIN or cursor.at_document_mark():
        return None
    if first in "?-":
        following = text[cursor.at + 1]
        if following in " \t\r\n" or (in_flow and following in ",[]{}"):
            return None
    pattern = _compiled(_FLOW_LINE if in_flow else _BLOCK_LINE)
    start = end = cursor.at
    parts: list[str] = []
    fold = ""
    while not cursor.at_document_mark() and (line := pattern.match(text, cursor.at)):
        parts += fold, line[0]
        end = cursor.at = line.end()
        breaks = _compiled(_LINE_BREAKS).match(text, end)
        if not breaks or len(breaks[1]) < least_indent:
            break
        fold = _pass_breaks(cursor, breaks)
    if not parts:
        return None
    _refuse_control_characters(cursor, start, end)
    return "".join(parts), end


def read_quoted(cursor: Cursor) -> str:
    start = cursor.at
    quote = cursor.peek()
    cursor.at += 1
    parts = []
    while not cursor.at_end() and not cursor.at_document_mark():
        run = _compiled(_QUOTED_RUN[quote]).match(cursor.text, cursor.at)
        assert run
        parts.append(run[0])
        cursor.at = run.end()
        if quote == "'" and cursor.text.startswith("''", cursor.at):
            parts.append("'")
            cursor.at += 2
        elif cursor.peek() == quote:
            cursor.at += 1
            return _with_pairs_joined("".join(parts))
        elif cursor.peek() == "\\":
            parts.append(_read_escape(cursor))
        elif breaks := _compiled(_LINE_BREAKS).match(cursor.text, cursor.at):
            parts.append(_pass_breaks(cursor, breaks))
        else:
            raise cursor.error(_CONTROL_CHARACTER)
    raise cursor.error(f"a {quote} is never closed", start)


def read_block(cursor: Cursor, least_indent: int) -> tuple[str, int]:
    """The text of a scalar that opens with `|` or `>`, and its end."""
    opening = _compiled(_BLOCK_OPENING).match(cursor.text, cursor.at)
    if not opening:
        raise cursor.error(f"a value that starts with {cursor.peek()} needs quotes")
    style, options, comment = opening.groups()
    if comment:
        cursor.comments[opening.start(3)] = comment.rstrip()
    cursor.at = opening.end()
    indent = _block_indent(cursor, least_indent, options.strip("+-"))
    lines, end = _block_lines(cursor, indent, opening.end(2))
    literal = "".join([line + "\n" for line in lines])
    value = literal.rstrip("\n")
    final_breaks = literal[len(value) :]
    if style == ">":
        value = _folded(value)
    if "+" in options:
        return value + final_breaks, cursor.line_start
    if value and "-" not in options:
        value += "\n"
    return value, end


def read_repaired(cursor: Cursor, first_line: str) -> tuple[str, int]:
    """A value that OpenCode's second try turns into a `|-` block, indented by two spaces."""
    end = cursor.at + len(first_line)
    _refuse_control_characters(cursor, cursor.at, end)
    rest = _compiled(_LINE).match(cursor.text, end)
    assert rest
    cursor.at = rest.end()
    lines, end = _block_lines(cursor, 2, end)
    return "\n".join([first_line, *lines]).rstrip("\n"), end


def _block_indent(cursor: Cursor, indent: int, digit: str) -> int:
    """What the digit after `|` says, or else the deepest indentation up to the first line with text."""
    if digit:
        return indent + int(digit) - 1
    for line in _compiled(_LINE).finditer(cursor.text, cursor.at):
        indent = max(indent, len(line[1]))
        if line[2]:
            break
    return indent


def _block_lines(cursor: Cursor, indent: int, end: int) -> tuple[list[str], int]:
    """The lines of a block without their indentation, and the end of the last one that is not empty."""
    cursor.unusual = True
    start = cursor.at
    lines = []
    for line in _compiled(_LINE).finditer(cursor.text, start):
        spaces, rest = line.groups()
        if not line[0] or (rest and len(spaces) < indent):
            cursor.enter_line(line.start(), len(spaces), line.end(1))
            break
        lines.append(spaces[indent:] + rest)
        if lines[-1]:
            end = line.end(2)
    _refuse_control_characters(cursor, start, end)
    return lines, end


def _folded(text: str) -> str:
    """Joins the lines of each paragraph. Indented lines keep their breaks."""
    return re.sub(r"(?m)^([^ \t\n].*)\n(\n*)(?=[^ \t\n])", lambda hit: hit[1] + (hit[2] or " "), text)


def _pass_breaks(cursor: Cursor, breaks: re.Match[str]) -> str:
    """Moves to the next line with text. One break reads as a space, and each further one as itself."""
    cursor.enter_line(breaks.start(1), len(breaks[1]), breaks.end())
    count = len(re.findall(_LINE_BREAK, breaks[0]))
    return "\n" * (count - 1) or " "


def _read_escape(cursor: Cursor) -> str:
    cursor.at += 1
    letter = cursor.peek()
    if letter in _ESCAPES:
        cursor.at += 1
        return _ESCAPES[letter]
    if breaks := _compiled(_LINE_BREAKS).match(cursor.text, cursor.at):
        _pass_breaks(cursor, breaks)
        return ""
    code = _compiled(_HEX_ESCAPE).match(cursor.text, cursor.at)
    if not code:
        raise cursor.error("a string has an invalid \\ escape; write \\\\ for a backslash")
    cursor.at = code.end()
    return chr(int(code[0][1:], 16))


def _with_pairs_joined(text: str) -> str:
    """In JavaScript, two escapes such as \\ud83d\\ude00 make one character."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def _refuse_control_characters(cursor: Cursor, start: int, end: int) -> None:
    if hit := _compiled(_NOT_PRINTABLE).search(cursor.text, start, end):
        raise cursor.error(_CONTROL_CHARACTER, hit.start())
