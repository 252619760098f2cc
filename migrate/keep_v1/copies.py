"""Native entries beside the V1 ones that they are made from. V1 reads its own form, and V2 the copy."""

from ..checks.settings import changes, subject_of
from ..models.settings.lenses import Lens
from ..models.settings.reading import SettingsReader
from ..opencode.behaviours import SUBFOLDER
from ..opencode.releases import v2_releases
from ..syntax.tree import Entry, Node
from ..translate.job import Draft
from .settings import pairs_of_configs
from .workbench import Workbench

_Path = tuple[str, ...]
_SECTIONS: dict[str, tuple[_Path, _Path]] = {
    "providers": (("provider",), ("providers",)),
    "servers": (("mcp",), ("mcp", "servers")),
    "commands": (("command",), ("commands",)),
}
"""By the models' name for a section: where V1 has it, and where V2."""


def copy_settings(bench: Workbench) -> None:
    """Only the providers, servers and commands that V2 makes something else of in V1's form."""
    pairs = list(pairs_of_configs(bench))
    if not any(draft.root.entry_at(*v1_path) for draft, _ in pairs for v1_path, _ in _SECTIONS.values()):
        return
    subjects = _read_otherwise(bench)
    for draft, native in pairs:
        for section, (v1_path, native_path) in _SECTIONS.items():
            for original in draft.root.members_at(*v1_path):
                wanted = native.entry_at(*native_path, original.key)
                if wanted and (section, original.key) in subjects:
                    _add_copy(bench, draft, native_path, wanted)


def _read_otherwise(bench: Workbench) -> set[_Path]:
    subjects = set()
    for release in v2_releases():
        readers = [SettingsReader(setup, Lens(release=release)) for setup in (bench.goal, bench.current())]
        for start in bench.job.setup.starts:
            wanted, present = (reader.read(start).settings for reader in readers)
            for change in changes(wanted, present):
                if change.path[::2] != ("servers", "codemode"):
                    subjects.add(subject_of(change.path))
    return subjects


def _add_copy(bench: Workbench, draft: Draft, path: _Path, wanted: Entry) -> None:
    holder = draft.root.entry_at(*path)
    if holder and (holder.node.kind != "map" or holder.node.get(wanted.key) or holder.node.get("type")):
        return  # The user's own, or a V1 server that is called `servers`.
    section = draft.root
    for key in path:
        section = section.ensure(key)
    section.add(wanted.key, wanted.value)
    bench.job.report("copied-for-v2", draft, None, f"{'.'.join((*path, wanted.key))} is added.")


def register_wrappers(bench: Workbench) -> None:
    """V1 ignores `plugins` and `policies`, and goes on loading `plugin` and the files in its folders."""
    drafts = {draft.path: draft for draft in bench.job.own("config")}
    for native in bench.plain.own("config"):
        wrappers = [item for item in native.root.members_at("plugins") if _is_wrapper(item)]
        policies = [item for item in native.root.members_at("policies") if _hides_a_plugin(item)]
        if not wrappers and not policies:
            continue
        draft = drafts.get(native.path) or bench.job.create_config(native.source.place, native.source.name)
        _add_items(draft, "plugins", wrappers)
        _add_items(draft, "policies", policies)


def _is_wrapper(item: Entry) -> bool:
    spec = str((item.node.get("package") or item).value)
    return "v1-bridge/" in spec and not spec.endswith(SUBFOLDER)


def _hides_a_plugin(item: Entry) -> bool:
    return str(item.node.value_at("resource")).startswith("plugin:*/")


def _add_items(draft: Draft, key: str, items: list[Entry]) -> None:
    present = [item.value for item in draft.root.members_at(key)]
    for item in items:
        listed = draft.root.ensure(key, [])
        if listed.kind == "list" and item.value not in present:
            listed.add(None, Node.of(item.value, compact=True))
