"""The stages of a translation, in the order in which they run."""

from collections.abc import Callable

from .agents import agent_fields, agent_layers, commands, json_entries
from .behaviours import ignored_fields, like_v1
from .clones import stage as clones
from .config_layers import configs
from .files import (
    duplicate_keys,
    included_files,
    legacy_config,
    mentions,
    renames,
    repaired_headers,
)
from .generated import writing as generated_code
from .job import Job
from .mcp import addresses, servers
from .permissions import stage as permissions
from .plugins import stage as plugins
from .providers import model_refs, sampling
from .settings import environment, instructions, overridden, terminal, todo_tool, top_level

Stage = Callable[[Job], None]


# Most runs have no work for these stages, and then need not load them.
def _plural_folders(job: Job) -> None:
    if job.options.tidy_folders:
        from .files import plural_folders

        plural_folders.translate(job)


def _provider_lists(job: Job) -> None:
    if _has_any(job, "enabled_providers", "disabled_providers", "experimental", "policies"):
        from .providers import provider_lists

        provider_lists.translate(job)


def _provider_fields(job: Job) -> None:
    if _has_any(job, "provider", "providers"):
        from .providers import provider_fields

        provider_fields.translate(job)


def _pruning(job: Job) -> None:
    if any(draft.root.entry_at("compaction", "prune") for draft in job.own("config")):
        from .behaviours import pruning

        pruning.translate(job)


def _terminal_client(job: Job) -> None:
    own_places = [place for place in job.setup.places if place.start is not None]
    names = {name for place in own_places for name in job.setup.files.names(place.path)}
    if not names.isdisjoint(("themes", "tui.json", "tui.jsonc", "cli.json")):
        from .settings import terminal_client

        terminal_client.translate(job)


def _has_any(job: Job, *keys: str) -> bool:
    return any(draft.root.get(key) for draft in configs(job) for key in keys)


STAGES: tuple[Stage, ...] = (
    repaired_headers.translate,
    # Files get their final paths first, because a mode that moves to `agents/` has to say that it is primary.
    duplicate_keys.translate,
    renames.translate,
    _plural_folders,
    mentions.translate,
    json_entries.gather,
    agent_fields.translate,
    agent_layers.translate,
    permissions.translate,
    # The stages above need an agent's `agent`, `mode` and `agents` entries apart, as V1 merged them.
    json_entries.fold,
    commands.translate,
    # This reads V1's keys, so it comes before the stages that convert them.
    overridden.translate,
    _provider_lists,
    _provider_fields,
    servers.translate,
    addresses.translate,
    todo_tool.translate,
    terminal.translate,
    _terminal_client,
    _pruning,
    # This removes the `experimental` that the stages before it have emptied, and repeats what they added.
    top_level.translate,
    # Variants are checked against the converted providers, and before `sampling` adds any.
    model_refs.translate,
    sampling.translate,
    ignored_fields.translate,
    like_v1.translate,
    instructions.translate,
    environment.translate,
    included_files.translate,
    # `config.json` is merged away once each stage has seen it as a layer of its own.
    legacy_config.translate,
    plugins.translate,
    # Any stage above may ask for code.
    generated_code.translate,
    # Only now is it known which files a clone needs.
    clones.translate,
)
