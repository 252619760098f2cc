"""The outside folders that V1 opened because the configuration names them, for the restored prompt.

A path that leads out of the project with `../` gets no rule: V2 would need this machine's absolute path.
The gate reports that V2 asks there.
"""

import posixpath
from collections.abc import Iterator

from ....models.paths.clones import clone_folder
from ....models.paths.open_folders import folders_with_skills
from ....models.paths.references import opened_references
from ....opencode.permissions import permission_facts
from ....opencode.platforms import has_drive
from ....syntax.tree import Entry
from ...job import Draft, Job


def named_folders(job: Job, start: str) -> list[str]:
    """A pattern for each. What the user's own layers name stays out of the project."""
    configs = [draft for draft in job.v1_stack(start, "config") if not draft.personal]
    folders = [*_skill_folders(job, start, configs), *_references(job, configs)]
    patterns = [posixpath.join(folder, "*") for folder in folders]
    if any(draft.root.members_at("skills", "urls") for draft in configs):
        patterns += permission_facts().folders["fetched_skills"]
    return list(dict.fromkeys(patterns))


def _skill_folders(job: Job, start: str, configs: list[Draft]) -> Iterator[str]:
    """V1 opened each skill's own folder, and not the rest of the named one."""
    for draft, item, named in _skill_paths(configs):
        folders = list(folders_with_skills(job.setup.files, named))
        if not folders and draft.source.place.start == start:
            detail = f"There is no skill in {named} on this machine, so no rule opens a folder there."
            job.report("skills-unseen", draft, item, detail)
        # V2 could take a name with a brace for a placeholder.
        yield from (folder for folder in folders if "{" not in folder)


def _skill_paths(configs: list[Draft]) -> Iterator[tuple[Draft, Entry, str]]:
    """In V1's merge the last list replaced the others."""
    with_paths = [draft for draft in configs if draft.root.entry_at("skills", "paths")]
    for draft in with_paths[-1:]:
        for item in draft.root.members_at("skills", "paths"):
            if folder := _same_for_everyone(item.value):
                yield draft, item, folder


def _references(job: Job, configs: list[Draft]) -> Iterator[str]:
    for _, reference in opened_references(job.setup, [draft.source for draft in configs]):
        local = _same_for_everyone(reference.node.value_at("path") or reference.value)
        if folder := local or clone_folder(reference.value):
            yield folder


def _same_for_everyone(path: object) -> str:
    """The folder, if its spelling does not depend on where the project lies."""
    if not isinstance(path, str):
        return ""
    path = path.replace("\\", "/").replace("{env:HOME}/", "~/")
    if path.startswith(("/", "~/")) or has_drive(path):
        return posixpath.normpath(path)
    return ""
