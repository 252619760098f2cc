"""YAML and JSON: workflows, Compose files, `package.json` and the like. A string's key says what it is."""

import re
from typing import NamedTuple

from ...syntax.documents import parse_document
from ...syntax.limits import MAX_DEPTH
from ...syntax.tree import Entry, ParseError
from .arguments import is_command_word
from .line_files import read_lines
from .names import VARIABLE, packages_under, set_variable
from .programs import is_opencode
from .scripts import ScriptReader
from .shell import commands_in
from .words import Passage, Word

_COMMAND_KEY = re.compile(
    r"(?i)(^|[._-])(run|bash|sh|shell|pwsh|powershell|exec|entry|entrypoint|install|test|init|start|hook)$"
    r"|(script|command|cmd)s?$|^\.|^(args|tasks|steps|before|lint-staged)$"
)
_PROSE_KEYS = frozenset({"name", "description", "desc", "summary", "title", "label", "displayName", "prompt"})
_NAMED_COMMANDS = re.compile(r"scripts|tasks|lint-staged|\w+Command")
"""Keys whose every member is a command."""
_ARGUMENT_KEYS = ("entrypoint", "command", "args")


class _Field(NamedTuple):
    """A member of a map or an item of a list."""

    key: Word | None
    value: Word | None
    """None for a container."""
    members: list["_Field"]

    def member(self, name: str) -> "_Field | None":
        return next((member for member in self.members if member.key and member.key.text == name), None)


def read_json(text: str, reader: ScriptReader) -> None:
    try:
        root = parse_document(text, markdown=False, editable=False).root
    except ParseError:
        _read_template(text, reader)
        return
    _read_container(_Field(None, None, [_json_field(entry) for entry in root.members()]), "", reader)


def _json_field(entry: Entry) -> _Field:
    line = Passage("", None, (entry.line or 1) - 1)
    key = None
    if entry.keyed:
        key = Word(entry.key, line, 0)
    if entry.node.kind == "scalar":
        return _Field(key, Word(str(entry.value if entry.value is not None else ""), line, 0), [])
    return _Field(key, None, [_json_field(member) for member in entry.node.members()])


def read_yaml(text: str, reader: ScriptReader) -> None:
    documents = _yaml_documents(text)
    if documents is None:
        _read_template(text, reader)
    else:
        _read_container(documents, "", reader)


def _yaml_documents(text: str) -> _Field | None:
    """From the parser's events, so that no alias is expanded and no tag is built. None if it is no YAML."""
    import yaml

    whole = Passage(text)
    open_fields = [_Field(None, None, [])]
    are_maps = [False]
    key = None
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.CollectionStartEvent):
                open_fields[-1].members.append(_Field(key, None, []))
                open_fields.append(open_fields[-1].members[-1])
                are_maps.append(isinstance(event, yaml.MappingStartEvent))
                key = None
            elif isinstance(event, yaml.CollectionEndEvent):
                del open_fields[-1], are_maps[-1]
                key = None
            elif isinstance(event, yaml.NodeEvent) and event.start_mark:
                word = Word(_text_of(event), whole, event.start_mark.index)
                if are_maps[-1] and key is None:
                    key = word
                else:
                    open_fields[-1].members.append(_Field(key, word, []))
                    key = None
            if len(open_fields) > MAX_DEPTH:
                return None
    except yaml.YAMLError:
        return None
    return open_fields[0]


def _text_of(event: object) -> str:
    """An alias, or no value at all, stands for one that comes from elsewhere."""
    text: str = getattr(event, "value", "")
    if text or getattr(event, "style", None):
        return text
    return "$value"


def _read_template(text: str, reader: ScriptReader) -> None:
    """What does not parse, such as a Helm chart, is read a line at a time."""
    text = re.sub(rf"""(?m)^[ \t-]*(?:name: *)?["']?({VARIABLE.pattern})["']?(?:: *|$)""", r"\1=_", text)
    text = re.sub(rf"(?m)^[ \t-]*(?:{'|'.join(_PROSE_KEYS)}):.*|^[ \t]*- ", "", text)
    read_lines(text, reader)


def _read_container(container: _Field, holder: str, reader: ScriptReader) -> None:
    """`holder` is the nearest key."""
    if words := _split_command(container):
        reader.read_words(words)
    is_plugin = container.member("@opencode-ai/plugin") is not None  # It needs the SDK for its types.
    for member in container.members:
        key = holder
        if member.key:
            key = member.key.text
            reader.uses += set_variable(member.key, key, member.value and member.value.text)
            if not is_plugin:
                reader.uses += packages_under(holder, member.key)
        if member.value is None:
            _read_container(member, key, reader)
            if _holds_commands(key, holder):
                reader.read_words(_argument_list(member))
        elif "opencode" in member.value.text.lower():
            _read_string(member.value, key, holder, reader)


def _holds_commands(key: str, holder: str) -> bool:
    return bool(_COMMAND_KEY.search(key) or (_NAMED_COMMANDS.fullmatch(holder) and key not in _PROSE_KEYS))


def _read_string(value: Word, key: str, holder: str, reader: ScriptReader) -> None:
    reader.uses += packages_under(key, value)
    name, equals, setting = value.text.removeprefix("--env=").partition("=")
    if _holds_commands(key, holder):
        reader.read_script(value.as_passage())
    elif equals and key == holder:  # An item of a list.
        reader.uses += set_variable(value, name, setting)
    elif key in (holder, "name", "key") and re.search(r"(?i)env|variables|runArgs", holder):
        reader.uses += set_variable(value, name, None)


def _argument_list(field: _Field) -> list[Word]:
    """Empty for a list of scripts, whose first item has several words."""
    words = [member.value for member in field.members if member.value and member.key is None]
    if not words or len(words) < len(field.members) or " " in words[0].text:
        return []
    return words


def _split_command(container: _Field) -> list[Word]:
    """The words of a command that is spread over `image`, `entrypoint`, `command` and `args`."""
    parts = [_words_of(part) for name in _ARGUMENT_KEYS if (part := container.member(name))]
    words = [word for part in parts for word in part]
    image = container.member("image")
    lacks_program = words and (words[0].text.startswith("-") or is_command_word(words[0].text))
    if lacks_program and image and image.value and is_opencode(image.value.text):
        return [image.value, *words]
    if len(parts) > 1:
        return words
    return []


def _words_of(field: _Field) -> list[Word]:
    if field.value is None:
        return [member.value for member in field.members if member.value]
    return commands_in(field.value.as_passage())[0].words
