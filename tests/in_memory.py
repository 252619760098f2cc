"""Set-ups that exist only as values, for quick tests of the models, the checks and the gate."""

import json
import posixpath
from dataclasses import replace

from ocmigrate.gate.permissions import prove
from ocmigrate.gate.verdicts import Migration
from ocmigrate.setups import Place, Setup, Source

from tests.samples import rules

HOME = "/home/user"
GLOBAL = "~/.config/opencode"
OWN_CONFIG = f"{GLOBAL}/opencode.json"
CONFIG = "opencode.json"


def place_of(path):
    if path.startswith(GLOBAL):
        return Place("global", GLOBAL, None)
    if path.startswith("~/.opencode/"):
        return Place("home", "~/.opencode", None)
    if path.startswith("/"):
        return Place("above", posixpath.dirname(path), None)
    start, dot, _ = path.partition(".opencode/")
    if dot:
        return Place("dot", f"{start}.opencode", start.rstrip("/"))
    return Place("plain", posixpath.dirname(path), posixpath.dirname(path))


def source_of(path, content):
    """`content` is text, or data to write as JSON."""
    place = place_of(path)
    text = content if isinstance(content, str) else json.dumps(content, indent=2)
    if not path.endswith(".md"):
        return Source(path, place, "config", posixpath.basename(path), text)
    folder, _, name = path.removeprefix(f"{place.path}/").partition("/")
    return Source(path, place, folder.rstrip("s"), name.removesuffix(".md").removesuffix("/SKILL"), text)


def setup_of(files, **fields):
    sources = tuple(source_of(path, content) for path, content in files.items())
    places = tuple(dict.fromkeys(source.place for source in sources))
    starts = tuple(sorted({"", *(place.start for place in places if place.start)}))
    return Setup(places, sources, None, starts, home=HOME, **fields)


def v1(**permission):
    return {"permission": permission}


def native(*lines):
    return {"permissions": rules(*lines)}


def verdict_on(before, after, on_disk=None, in_git=True, **fields):
    """The gate's answer to a migration that is written by hand. The user's own layers stay as they are."""
    personal = {path: content for path, content in before.items() if path.startswith(("~", "/"))}
    result = setup_of(personal | after)
    migration = Migration(
        before=setup_of(before, in_git=in_git),
        after=result,
        on_disk=result if on_disk is None else setup_of(personal | on_disk),
        first=False,
        layered_as_v1=True,
        restore=(),
        chose_v2_defaults=True,
        reported_as_stricter={},
        restated=(),
        moves={},
        changes_anything=False,
    )
    return prove(replace(migration, **fields))


def codes_on(before, after, on_disk=None, **fields):
    return sorted({finding.code for finding in verdict_on(before, after, on_disk, **fields).findings})
