"""The settings that V2 has to be told, in forms that leave V1 as it is."""

from collections.abc import Iterator

from ..findings import FindingData
from ..syntax.tree import Node
from ..translate.job import Draft
from ..translate.settings import instructions
from .workbench import Workbench

_EXPERIMENTS = ("todo", "subagent_depth")


def keep_settings(bench: Workbench) -> None:
    for draft, native in pairs_of_configs(bench):
        _keep_tools_direct(bench, draft, native)
    for start in bench.job.setup.starts:
        _keep_experiments(bench, start)
    # V1 reads a file once, however many ways lead to it.
    instructions.translate(bench.job)


def pairs_of_configs(bench: Workbench) -> Iterator[tuple[Draft, Node]]:
    """Each config file of the project, with what a plain migration makes of it."""
    natives = {draft.path: draft.root for draft in bench.plain.own("config")}
    for draft in bench.job.own("config"):
        if draft.path in natives:
            yield draft, natives[draft.path]


def _keep_tools_direct(bench: Workbench, draft: Draft, native: Node) -> None:
    for server in draft.root.members_at("mcp"):
        is_direct = native.value_at("mcp", "servers", server.key, "codemode") is False
        if not is_direct or not server.node.get("type") or server.node.get("codemode"):
            continue
        if not server.node.get("enabled") and _is_off_in_some_file(bench, server.key):
            continue  # `codemode` would make V1 read `enabled: true` here.
        server.node.add("codemode", False)
        detail = f"{server.key} gets codemode: false. V2 2.1 ignores that in V1's form."
        bench.job.report("mcp-direct-tools", draft, server, detail, data=FindingData(server.key))


def _is_off_in_some_file(bench: Workbench, server: str) -> bool:
    roots = (source.document.root for source in bench.job.setup.sources if source.kind == "config")
    return any(root.value_at("mcp", server, "enabled") is False for root in roots)


def _keep_experiments(bench: Workbench, start: str) -> None:
    """V2 takes `experimental` as a whole from the highest file that has it."""
    wanted = {}
    for native in bench.plain.v2_stack(start, "config"):
        for key in _EXPERIMENTS:
            if not native.personal and (entry := native.root.entry_at("experimental", key)):
                wanted[key] = entry.value
    configs = [draft for draft in bench.job.v2_stack(start, "config") if not draft.personal]
    holders = [draft for draft in configs if draft.root.get("experimental") and draft.path != "config.json"]
    for key, value in wanted.items():
        if holders and holders[-1].root.value_at("experimental", key) == value:
            continue
        draft = bench.last_config(start)
        if holders and holders[-1].source.place.start == start:
            draft = holders[-1]
        section = draft.root.ensure("experimental")
        is_read_by_v1 = key == "subagent_depth" and not any(other.root.get(key) for other in configs)
        if section.kind == "map" and not section.get(key) and not is_read_by_v1:
            section.add(key, value)
            bench.job.report("copied-for-v2", draft, None, f"experimental.{key} is added.")
