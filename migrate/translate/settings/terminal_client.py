"""What else the terminal client loads: themes and plugins. Most set-ups have neither."""

from ...findings import Finding
from ...plans import Options
from ...setups import Setup
from ...syntax.tree import Entry
from ..generated.folders import code_places
from ..job import Job
from .terminal import read_json

_LISTS = {"tui.json": "plugin", "tui.jsonc": "plugin", "cli.json": "plugins"}


def translate(job: Job, *, may_write: bool = True) -> None:
    files = job.setup.files
    lists: list[tuple[str, Entry]] = []
    for place in job.setup.places:
        if place.start is None:
            continue
        names = files.names(place.path)
        is_dot_folder = place in code_places(job.setup)
        for name, key in _LISTS.items():
            if name in names and (is_dot_folder or key == "plugin"):
                document = read_json(job, place.join(name), quiet=True)
                if document and (listing := document.root.get(key) or document.root.entry_at("tui", key)):
                    lists.append((place.join(name), listing))
        if is_dot_folder and "themes" in names:
            from . import themes

            for name in files.names(place.join("themes")):
                if name.endswith(".json"):
                    themes.complete(job, place.join(f"themes/{name}"), may_write=may_write)
    if lists:
        from . import terminal_plugins

        terminal_plugins.report(job, sorted(lists, key=lambda found: found[1].key))


def terminal_client_findings(setup: Setup, options: Options) -> list[Finding]:
    """For `audit`."""
    job = Job(setup, options, False, [])
    translate(job, may_write=False)
    return job.findings
