"""The last stage: gives each layer the code that the stages before it have asked for."""

import json

from ...findings import Finding, FindingData
from ...opencode.behaviours import V1_RULES, behaviours
from ..config_layers import JsonValue, merged
from ..job import Job, Need
from .faults import faults_of
from .folders import CodeFolder, code_places
from .signed_files import content_of, is_edited, needs_writing


def translate(job: Job) -> None:
    for place in code_places(job.setup):
        needs = [need for need in job.needs if need.start == place.start]
        folder = CodeFolder(job, place)
        if not needs and not folder.is_in_use:
            continue
        if folder.obstacle:
            job.findings += faults_of(folder)
        else:
            _update(job, folder, needs)
    _name_what_like_v1_restores(job)


def _update(job: Job, folder: CodeFolder, needs: list[Need]) -> None:
    listed = folder.listed or {}
    # The rules that --keep-v1 holds are worked out anew by each run, and native files need none.
    lasting = {name: data for name, data in listed.items() if name != V1_RULES}
    wanted = merged(lasting, *({need.name: need.data} for need in needs))
    if not job.setup.files.exists(folder.list_path):
        wanted = _with_unlisted(job, folder, wanted)
    if not wanted:
        _remove(job, folder)
        return
    if wanted != listed:
        # ASCII, so that any text survives, half a surrogate pair included.
        job.written[folder.list_path] = (json.dumps(wanted, indent=2) + "\n").encode()
    code = folder.code_for(wanted)
    for path, text in code.items():
        present = folder.text(path)
        if needs_writing(present, text):
            job.written[path] = content_of(text)
        elif is_edited(present or ""):
            job.findings.append(Finding("bridge-edited", path, 1, None, "It is left as it is."))
    if wanted.keys() <= behaviours().keys():  # A later ocmigrate's behaviour may need any file.
        job.deleted.update(path for path in _unedited_code(job, folder) if path not in code)
    if not folder.plugin_lists.item_for(folder.path):
        folder.plugin_lists.register(folder.path)
    added = [behaviours()[name].what for name in wanted if name not in listed]
    if added:
        job.findings.append(Finding("code-generated", folder.path, None, None, f"Keeps {'; '.join(added)}."))


def _with_unlisted(job: Job, folder: CodeFolder, wanted: dict[str, JsonValue]) -> dict[str, JsonValue]:
    """Where the list is lost, the files tell what it named, but not with which data."""
    unlisted = [name for name in folder.present if name not in wanted]
    if folder.present:
        detail = "It was missing, and is written anew. The data that it held is lost."
        advice = "Restore it from version control."
        job.findings.append(Finding("code-dead", folder.list_path, None, None, detail, advice))
    return wanted | {name: {} for name in unlisted}


def _remove(job: Job, folder: CodeFolder) -> None:
    """Takes the folder away once its list is empty."""
    if not job.setup.files.exists(folder.list_path):
        job.findings += faults_of(folder)
        return
    if not folder.plugin_lists.are_writable:
        return
    job.deleted.update([folder.list_path, *_unedited_code(job, folder)])
    if found := folder.plugin_lists.item_for(folder.path):
        draft, item = found
        job.report(
            "bridge-removed", draft, item, f"{item.field} is removed. Its list of behaviours is empty."
        )
        item.retire()


def _unedited_code(job: Job, folder: CodeFolder) -> list[str]:
    paths = [f"{folder.path}/{name}" for name in job.setup.files.names(folder.path)]
    return [path for path in paths if not is_edited(folder.text(path) or "")]


def _name_what_like_v1_restores(job: Job) -> None:
    if not job.only_like_v1:
        return
    data = FindingData(behaviours=tuple(dict.fromkeys(job.only_like_v1)))
    phrases = "; ".join(behaviours()[name].like_v1 for name in data.behaviours)
    if job.options.like_v1:
        detail = f"No code can be written here, so V2 goes without {phrases}."
        job.findings.append(Finding("behaviour-lost", ".", None, None, detail, data=data))
    else:
        detail = f"--like-v1 would also restore {phrases}."
        job.findings.append(Finding("only-like-v1", ".", None, None, detail, data=data))
