"""V1 attached the files that a command names with an @, if they existed when it ran."""

import re

from ...findings import Finding, FindingData
from ...syntax.tree import Entry
from ..generated.asking import try_to_keep
from ..job import Draft, Job

_MENTION = r"(?<![\w`])@(\.?[^\s`,.]*(?:\.[^\s`,.]+)*)"
_FILLED_IN = r"\$(ARGUMENTS|\d)|\{env:"
_PATH = r"^(~|\.{0,2})/.|^\.\w|/$|/.*\.\w+$|\.(md|mdx|txt|jsonc?|ya?ml|toml|[jt]sx?|py|go|rs|sh)$"
"""A file that may be there one day, as opposed to a package, a domain or a decorator."""
_INCLUDED_FILE = re.compile(r"\{file:([^}]+)\}")


def keep_mentions(job: Job, draft: Draft, entry: Entry | None, template: str) -> None:
    """`entry` is None for a markdown file."""
    if entry:
        template = _with_included_files(job, draft, template)
    mentions = [hit[0] for hit in re.finditer(_MENTION, template) if _may_be_a_file(job, hit[1])]
    if not mentions or try_to_keep(job, "command-mentions", draft):
        return
    if entry:
        line, field = entry.line, entry.field
    else:
        text = draft.source.text
        line, field = text.count("\n", 0, text.find(mentions[0])) + 1, None
    detail = f"V1 attached {', '.join(dict.fromkeys(mentions))}."
    data = FindingData(draft.definition_at(entry))
    job.findings.append(Finding("command-file-mention", draft.source.path, line, field, detail, data=data))


def _with_included_files(job: Job, draft: Draft, template: str) -> str:
    def content(placeholder: re.Match[str]) -> str:
        path = placeholder[1]
        if not path.startswith("~/"):
            path = draft.source.place.join(path)
        return (job.setup.files.read(path) or b"").decode(errors="replace")

    return _INCLUDED_FILE.sub(content, template)


def _may_be_a_file(job: Job, mention: str) -> bool:
    if not mention.strip("/"):
        return False
    if re.search(_FILLED_IN, mention) or re.search(_PATH, mention):
        return True
    if job.setup.is_config_folder:
        return "/" in mention  # It runs in projects that are not known here.
    return job.setup.files.exists(mention)
