"""Definitions that a `{file:}` placeholder also uses as text, header and all."""

import posixpath
import re

from ...syntax.tree import Entry
from ..job import Draft, Job
from ..layer_order import v1_position, v2_position

FILE_PLACEHOLDER = re.compile(r"\{file:([^}]+)\}")


def included_paths(job: Job) -> dict[str, list[tuple[Draft, Entry]]]:
    """The placeholders for each path, spelt as the path will be."""
    found: dict[str, list[tuple[Draft, Entry]]] = {}
    for draft in job.own("config"):
        if "{file:" not in draft.source.text:
            continue
        for entry in draft.root.walk():
            for path in FILE_PLACEHOLDER.findall(str(entry.node.value)):
                if job.setup.is_config_folder:
                    path = path.removeprefix("~/.config/opencode/")
                found.setdefault(posixpath.normpath(draft.source.place.join(path)), []).append((draft, entry))
    return found


def translate(job: Job) -> None:
    placeholders = included_paths(job)
    for draft in job.own("agent", "mode", "command"):
        if draft.path not in placeholders or draft.document.render() == draft.source.text:
            continue
        for config, entry in placeholders[draft.path]:
            if not _is_replaced_by_body(config, entry, draft):
                detail = f"It includes {draft.path}, whose header changes."
                job.report("included-file-changes", config, entry, detail)
                break


def _is_replaced_by_body(config: Draft, entry: Entry, included: Draft) -> bool:
    """Where an agent's prompt includes its own file, both versions send just the body of that."""
    if included.source.kind == "command" or not included.document.body.strip():
        return False
    system = config.root.entry_at("agents", included.name, "system")
    if entry is not system or entry.field.startswith("mode."):
        return False
    file, json = included.source, config.source
    is_later_on_v1 = (v1_position(file) or ()) > (v1_position(json) or ())
    return file.place.start == json.place.start and is_later_on_v1 and v2_position(file) > v2_position(json)
