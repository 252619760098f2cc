"""The settings that leave V2's own reading and live on in generated code, as far as the output holds them."""

from ...checks.settings import SettingChange, Settings, agree
from ...models.guards import behaviours_folder, has_its_files, listed_in
from ...models.settings.trees import SettingPath, items_of
from ...models.stacks import v2_stack
from ...setups import Setup

_BODY = ("request", "body")


def without_what_code_keeps(
    found: list[SettingChange], before: Settings, after: Settings, output: Setup, start: str
) -> list[SettingChange]:
    if any(_is_option(change.path) for change in found) and data_of("agent-sampling", output, start):
        found = [change for change in found if not _is_sent_as_before(change, before, after)]
    found = [change for change in found if not _is_pruned_as_before(change, output, start)]
    found = [change for change in found if not _is_query_sent_by_code(change, output, start)]
    return [change for change in found if not _is_enforced_whitelist(change, output, start)]


def data_of(name: str, output: Setup, start: str) -> list[dict[str, object]]:
    """From each own layer that lists a behaviour, has its files and is loaded, outermost first."""
    folders: set[str] = set()
    for source in v2_stack(output, start):
        if source.kind == "config" and not source.personal:
            items = source.document.root.members_at("plugins")
            folders.update(behaviours_folder(source, item) for item in items)
    found = []
    for folder in sorted(folders - {""}, key=len):
        data = listed_in(output.files, folder).get(name)
        if isinstance(data, dict) and has_its_files(name, output.files, folder):
            found.append(data)
    return found


def _is_option(path: SettingPath) -> bool:
    return path[0] == "agents" and path[2:3] == ("options",)


def _is_sent_as_before(change: SettingChange, before: Settings, after: Settings) -> bool:
    agent = change.path[:2]
    if _is_option(change.path):
        option = change.path[3:]
        in_body = (*agent, *_BODY, *option)
        if option in (("temperature",), ("top_p",)):
            return any(agree(change.before, after.get(path)) for path in (in_body, _nested(in_body)))
        return agree(change.before, after.get(in_body))
    if agent[0] != "agents" or change.path[2:4] != _BODY or change.after is None:
        return False
    option = change.path[4:]
    if option in (("options", "temperature"), ("options", "top_p")):
        option = option[1:]
        if (*agent, *_BODY, *option) in after:
            return True  # The reading of the input has one place for both.
    return agree(change.after, before.get((*agent, "options", *option)))


def _nested(path: SettingPath) -> SettingPath:
    return (*path[:-1], "options", path[-1])


def _is_enforced_whitelist(change: SettingChange, output: Setup, start: str) -> bool:
    """The innermost layer with a list for the provider decides."""
    if change.path[::2] != ("providers", "whitelist") or change.before is None:
        return False
    provider = change.path[1]
    lists = [data[provider] for data in data_of("guard-model-whitelist", output, start) if provider in data]
    written = [item for item in items_of(change.before) if isinstance(item, str)]
    return lists[-1:] == [written]


def _is_pruned_as_before(change: SettingChange, output: Setup, start: str) -> bool:
    """The innermost layer with the code decides."""
    if change.path != ("compaction", "prune") or change.before is None or change.after is not None:
        return False
    switches = [data.get("prune") for data in data_of("prune-results", output, start)]
    return (switches[-1:] == [True]) == (change.before.value is True)


def _is_query_sent_by_code(change: SettingChange, output: Setup, start: str) -> bool:
    if change.path[0] != "providers" or change.path[2:4] != ("settings", "queryParams"):
        return False
    if change.before is None or change.before.entry is None or change.after is not None:
        return False
    if not any(change.path[1] in data for data in data_of("provider-query", output, start)):
        return False
    configs = [source for source in v2_stack(output, start) if source.kind == "config"]
    written = [entry.value for source in configs if (entry := source.document.root.entry_at(*change.path))]
    return written[-1:] == [change.before.entry.value]
