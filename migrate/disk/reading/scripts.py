"""Reads the files that may call OpenCode. Nearly none does, so they are searched as bytes first."""

import codecs
import posixpath
import re
from collections.abc import Iterator, Sequence

from ...findings import Finding
from ...opencode.behaviours import CAP_VARIABLE, SUBFOLDER
from ...plans import Caller, Change, Options, ScriptKind
from ...setups import Setup
from ..files import DiskFiles, NotExaminedError
from ..search.script_names import SCRIPT_FOLDERS, scripts_among

MAX_SCRIPTS = 5_000
MAX_SEARCHED_BYTES = 10_000_000
MAX_PARSED_BYTES = 500_000
_FIRST_LINE_BYTES = 100
# Not the name of a config file or folder, nor the package of the plugin API.
_CUE = rb"opencode(?<!\.opencode)(?!\.json|\.ai/[cdt]|/(?!github)|-ai/plugin)"
_SHEBANG = rb"#![^\n]*?\b(?:((?:ba|z|da|k|fi)?sh)|python|node|bun|deno|tsx|ruby)"


def caller_findings(
    files: DiskFiles, setup: Setup, options: Options, changes: Sequence[Change]
) -> list[Finding]:
    """Of the target's scripts as they stand."""
    target = files.target
    if target.kind == "file":
        return []
    scripts = dict.fromkeys([*target.scripts, *_in_config_folders(setup, files)])
    findings = list(script_findings(files, list(scripts)))
    sets_the_cap = any(finding.data.cause == CAP_VARIABLE for finding in findings)
    if sets_the_cap and _reads_the_cap(files.after(changes), setup):
        findings = [finding for finding in findings if finding.data.cause != CAP_VARIABLE]
    if findings and options.keep_v1:
        from ...audits.callers.both_versions import for_both_versions

        return list(map(for_both_versions, findings))
    return findings


def _reads_the_cap(files_after: DiskFiles, setup: Setup) -> bool:
    """Generated code does, in V1's place."""
    own_places = [place for place in setup.places if place.start is not None]
    return any(files_after.exists(place.join(f"{SUBFOLDER}/output-cap.js")) for place in own_places)


def script_findings(files: DiskFiles, scripts: list[Caller]) -> Iterator[Finding]:
    scripts = [script for script in scripts if files.given(script.path)]
    if len(scripts) > MAX_SCRIPTS:
        scripts.sort(key=lambda script: (not script.path.startswith("."), script.path.count("/")))
        first_left_out = scripts[MAX_SCRIPTS].path
        detail = (
            f"Of {len(scripts):,} scripts and YAML files, the deepest {len(scripts) - MAX_SCRIPTS:,} are "
            f"left out, such as {first_left_out}."
        )
        advice = "Leave out folders of data with --exclude."
        yield Finding("callers-unsearched", ".", None, None, detail, advice)
    for script in scripts[:MAX_SCRIPTS]:
        yield from _findings_in(files, script)


def _in_config_folders(setup: Setup, files: DiskFiles) -> Iterator[Caller]:
    """The search for projects does not enter these."""
    for place in setup.places:
        if place.start is None or place.kind == "plain":
            continue
        try:
            names = files.names(place.path)
            listings = {"": names}
            for name in sorted(SCRIPT_FOLDERS.intersection(names)):
                listings[name] = files.names(place.join(name))
            for folder, listing in listings.items():
                for name, kind in scripts_among(folder or ".", listing):
                    path = place.join(posixpath.join(folder, name))
                    if not files.is_folder(path) and not files.leads_outside(path):
                        yield Caller(path, kind)
        except NotExaminedError:
            continue  # Loading the set-up names a folder of configuration that cannot be listed.


def _findings_in(files: DiskFiles, script: Caller) -> list[Finding]:
    path = script.path
    try:
        kind = script.kind or _kind_by_first_line(path, files.read_at_most(path, _FIRST_LINE_BYTES))
        if kind is None:
            return []
        content = files.read_at_most(path, MAX_SEARCHED_BYTES + 1)
    except FileNotFoundError:
        return []
    except OSError as error:
        return [_unsearched(path, f"It cannot be read: {error.strerror}.")]
    if len(content) > MAX_SEARCHED_BYTES:
        return [_unsearched(path, f"It is larger than the limit of {MAX_SEARCHED_BYTES:,} bytes.")]
    if content.startswith(codecs.BOM_UTF16_LE):  # As Windows PowerShell saves a file.
        content = content.decode("utf-16", "replace").encode()
    lowered = content.lower()
    if b"opencode" not in lowered or not re.search(_CUE, lowered):
        return []
    if len(content) > MAX_PARSED_BYTES:
        detail = f"It names OpenCode, and is larger than the limit of {MAX_PARSED_BYTES:,} bytes."
        return [_unsearched(path, detail)]
    from ...audits.callers.findings import uses_of_v1

    return uses_of_v1(path, kind, content.decode("utf-8-sig", "replace"))


def _kind_by_first_line(path: str, beginning: bytes) -> ScriptKind | None:
    shebang = re.match(_SHEBANG, beginning.removeprefix(codecs.BOM_UTF8))
    if shebang and not shebang[1]:
        return "code"
    if shebang or ".husky" in path.split("/"):
        return "shell"
    return None


def _unsearched(path: str, detail: str) -> Finding:
    return Finding("callers-unsearched", path, None, None, detail)
