"""Makes a V1 set-up safe to play and easy to trace, before it is migrated.

Whatever it would run or fetch is taken out or pointed at a mock. Each text gets a mark, `[[file NAME]]` or
`[[text NAME]]`, by which it is known in a request.
"""

import posixpath
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ocmigrate.syntax.documents import parse_document
from ocmigrate.syntax.tree import Entry, Node, ParseError

from scripts.behaviour import catalogs, mcp_server, mock
from scripts.behaviour.catalogs import MOCK
from scripts.comparison.trees import CONFIG_NAMES, GLOBAL, HOME, ROOT, Setup, Tree, is_below
from scripts.real import releases

MARK = re.compile(r"\[\[(?:file|text) [^\]]*\]\]")
VARIABLES = {f"STAND_IN_{number}": f"value-{number}" for number in range(32)}
"""Every `{env:}` is given one of these, so that one server can play all set-ups."""
FALLBACK = "anthropic/claude-sonnet-4-5"
"""The user's choice of model where the files make none that V1 offers."""

# What stays is listed, not what goes, so that an unknown key is left out too.
_KEPT = frozenset({
    "$schema", "agent", "attachment", "command", "compaction", "default_agent", "disabled_providers",
    "enabled_providers", "experimental", "instructions", "mcp", "mode", "model", "permission", "permissions",
    "provider", "reference", "references", "skills", "small_model", "subagent_depth", "tool_output", "tools",
})  # fmt: skip
_CODE = re.compile(r"\.[cm]?[jt]sx?$|(^|/)package(-lock)?\.json$")
_SERVER_SCRIPT = "mocks/mcp_server.py"
_SKILL = "---\nname: {0}\ndescription: Does {0} [[text skill {0}]]\n---\nThe skill.\n"


def staged(setup: Setup) -> Setup:
    files = {name: content for name, content in setup.files.items() if not _CODE.search(name)}
    wanted: set[str] = set()
    for name, content in files.items():
        if posixpath.basename(name) in CONFIG_NAMES:
            text, needs = _staged_config(name, content.decode("utf-8", "replace"), setup.project)
            files[name] = text.encode()
            wanted |= needs
    for name in wanted - files.keys():
        if not any(is_below(other, name) for other in files):
            files[name] = b"stand-in"
    files = _usual_files(setup) | files
    for name, content in files.items():
        files[name] = re.sub(rb"!`[^`]+`", b"!`echo output of a command`", content)
        if name.endswith((".md", ".mdc", ".txt")):
            files[name] += f"\n[[file {name}]]\n".encode()
    files[_SERVER_SCRIPT] = Path(mcp_server.__file__).read_bytes()
    return replace(setup, files=dict(sorted(files.items())))


def named_providers(setup: Setup) -> frozenset[str]:
    """Those of the catalog that the user is taken to have a key for."""
    names = {FALLBACK.partition("/")[0]}
    for name, content in setup.files.items():
        text = content.decode("utf-8", "replace")
        names.update(re.findall(r"""model["']?\s*:\s*["']?([\w.-]+)/""", text))
        if posixpath.basename(name) in CONFIG_NAMES:
            names.update(re.findall(r'"([\w.-]+)"', text))
    return catalogs.playable() & names


def _usual_files(setup: Setup) -> Tree:
    """Instructions and a skill, which most people have beside their configuration."""
    if any(is_below(name, f"home/{GLOBAL}") for name in setup.files):
        layer = f"home/{GLOBAL}"
        instructions = [f"{layer}/AGENTS.md", f"{setup.project}/AGENTS.md"]
    else:
        layer = f"{setup.project}/.opencode"
        instructions = [f"{setup.project}/CLAUDE.md"]
    files = dict.fromkeys(instructions, b"Be brief.")
    files[f"{layer}/skills/release/SKILL.md"] = _SKILL.format("release").encode()
    return files


def _staged_config(name: str, text: str, project: str) -> tuple[str, set[str]]:
    """The new text, and the files that it needs."""
    text = text.replace("{env:HOME}", HOME)
    text = re.sub(r"\{env:([^}]+)\}", _stand_in_variable, text)
    text = re.sub(rf"\{{file:(?!{ROOT}/)/", f"{{file:{ROOT}/elsewhere/", text)
    try:
        document = parse_document(text, markdown=False)
    except ParseError:
        return "{ broken", set()  # as broken as before, and surely harmless
    root = document.root
    for entry in list(root.entries):
        if entry.key not in _KEPT:
            entry.retire()
    for provider in root.members_at("provider"):
        _stage_provider(provider)
    for server in root.members_at("mcp"):
        _stage_server(server.node)
    _stage_texts(root, name)
    needed = set(_stage_instructions(root, project))
    _drop_remote_sources(root)
    text = document.render()
    for path in re.findall(r"\{file:([^}]+)\}", text):
        needed.add(_resolved(path, posixpath.dirname(name)))
    return text, {path for path in needed if not path.startswith(("/", ".."))}


def _stand_in_variable(match: re.Match[str]) -> str:
    return f"{{env:STAND_IN_{zlib.crc32(match[1].encode()) % len(VARIABLES)}}}"


def _resolved(path: str, folder: str) -> str:
    if path.startswith("~/"):
        path = HOME + path[1:]
    return posixpath.normpath(posixpath.join(ROOT, folder, path)).removeprefix(f"{ROOT}/")


def _point_at_mock(address: Entry, prefix: str = "") -> None:
    """The host becomes part of the path, so that two addresses stay two."""
    rest = re.sub(r"^\w+:/+", "", str(address.value))
    address.assign(f"{MOCK}{prefix}/{re.sub(r'[{}:@ ]', '_', rest)}")


def _stage_provider(provider: Entry) -> None:
    entries = provider.node.walk()
    packages = {entry.value for entry in entries if entry.key == "npm" and entry.node.kind == "scalar"}
    needs_more = provider.key in catalogs.shipped(releases.V1).keys() - catalogs.playable()
    if needs_more or packages - catalogs.PACKAGES:
        provider.retire()
        return
    for entry in entries:
        if entry.key in ("baseURL", "api", "enterpriseUrl") and entry.node.kind == "scalar" and entry.value:
            _point_at_mock(entry)


def _stage_server(server: Node) -> None:
    if address := server.get("url"):
        _point_at_mock(address, mock.SERVERS)
    if command := server.get("command"):
        names = [entry.key for key in ("environment", "env") for entry in server.members_at(key)]
        stand_in = ["python3", "-IS", f"{ROOT}/{_SERVER_SCRIPT}", ",".join(names)]
        written = command.value
        command.retire()
        server.add("command", [*stand_in, *written] if isinstance(written, list) else "not-a-list")


def _stage_texts(root: Node, file: str) -> None:
    for section, key in (("agent", "prompt"), ("mode", "prompt"), ("command", "template")):
        for definition in root.members_at(section):
            text = definition.node.get(key)
            if text and isinstance(text.value, str) and text.value and "{file:" not in text.value:
                text.assign(f"{text.value} [[text {definition.key} in {file}]]")


def _stage_instructions(root: Node, project: str) -> Iterator[str]:
    """Yields a file for each item to find."""
    for item in root.members_at("instructions"):
        path = str(item.value)
        if re.match(r"https?://", path):
            _point_at_mock(item, mock.INSTRUCTIONS)
        elif "{" not in path:
            if path.startswith("/") and not is_below(path, ROOT):
                path = f"{ROOT}/elsewhere{path}"
                item.assign(path)
            if "/agent" not in path or "*" not in path:  # A file there would be one more agent.
                yield _resolved(path.replace("**", "deep").replace("*", "found"), project)


def _drop_remote_sources(root: Node) -> None:
    if addresses := root.entry_at("skills", "urls"):
        addresses.retire()
    for reference in [*root.members_at("reference"), *root.members_at("references")]:
        path = reference.node.value_at("path") or reference.value
        if reference.node.get("repository") or not str(path).startswith((".", "~")):
            reference.retire()
