"""`mcp.NAME` becomes `mcp.servers.NAME`, and V1 keys inside a native server are finished too."""

from ...findings import FindingData
from ...models.shapes import judge
from ...syntax.tree import Entry, Node, Placeholder
from ..config_layers import always_applies_with, as_written, configs, is_number
from ..fields import (
    apply_rows,
    drop_if_emptied,
    give_way,
    has_kind,
    leave_in_v1_form,
    merge,
    move,
    set_aside_invalid,
    shown,
)
from ..finding_names import findings_about
from ..job import Draft, Job
from .server_layers import convert_switch, reconcile

_PHASES = ("startup", "catalog", "execution")


def translate(job: Job) -> None:
    merged_by_v1: set[Entry] = set()
    for draft in configs(job):
        holder = draft.root.get("mcp")
        if holder and has_kind(job, draft, holder, "map"):
            merged_by_v1.update(_convert_file(job, draft, holder.node))
        if timeout := draft.root.entry_at("experimental", "mcp_timeout"):
            _convert_default_timeout(job, draft, timeout)
    reconcile(job, merged_by_v1)
    for draft in job.own("config"):
        for server in draft.root.members_at("mcp", "servers"):
            with findings_about(job, server.key):
                _report_if_dropped(job, draft, server)
        for path in (("mcp", "servers"), ("mcp",)):
            entry = draft.root.entry_at(*path)
            if entry and any(member.state != "live" for member in entry.node.entries):
                drop_if_emptied(entry)


def _kind_of(server: Entry) -> str:
    if server.node.value_at("type") == "remote":
        return "remote"
    return "local"


def _report_if_dropped(job: Job, draft: Draft, server: Entry) -> None:
    faults = judge(server, _kind_of(server)).faults
    if not faults:
        return
    entry, what = faults[0]
    if not entry.line:
        entry = server
    detail = f"{entry.field} {what}, so V2 drops the server {server.key}."
    job.report("mcp-dropped", draft, entry, detail, "Correct the value.")


def _is_server(entry: Entry) -> bool:
    """A server may itself be called `servers` or `timeout`."""
    if entry.key not in ("servers", "timeout"):
        return True
    signs = (entry.node.get("type"), entry.node.get("enabled"))
    return any(sign and sign.node.kind == "scalar" for sign in signs)


def _convert_file(job: Job, draft: Draft, mcp: Node) -> list[Entry]:
    """Returns the servers that were in V1's dialect."""
    outside = [entry for entry in mcp.members() if _is_server(entry)]
    settings = {entry.key: entry for entry in mcp.members() if not _is_server(entry)}
    if timeout := settings.get("timeout"):
        _convert_timeout(job, draft, timeout)
    holder = settings.get("servers")
    if holder and not has_kind(job, draft, holder, "map"):
        if holder.state == "live":
            return []
        holder = None
    v1_servers = []
    if holder:
        v1_servers = _finish_in_place(job, draft, holder.node)
    movable = []
    for server in outside:
        with findings_about(job, server.key):
            if _is_convertible(job, draft, server) and _keep_what_v1_read(job, draft, server):
                movable.append(server)
    if movable:
        holder = holder or mcp.add("servers", {}, before=movable[0])
        twins = {entry.key: entry for entry in holder.node.members()}
        for server in movable:
            with findings_about(job, server.key):
                v1_servers.append(_move_server(job, draft, server, holder.node, twins.get(server.key)))
        _mention_code_mode(job, draft, movable)
    return [server for server in v1_servers if server.node.kind == "map"]


def _finish_in_place(job: Job, draft: Draft, servers: Node) -> list[Entry]:
    """Converts the members of `mcp.servers`, and returns those that were in V1's dialect."""
    v1_servers = []
    for server in servers.members():
        if server.node.get("enabled") or not server.node.get("type"):
            v1_servers.append(server)
        with findings_about(job, server.key):
            _convert_server(job, draft, server.node)
    return v1_servers


def _is_convertible(job: Job, draft: Draft, server: Entry) -> bool:
    if not has_kind(job, draft, server, "map"):
        return False
    reshaped = (server.node.get("enabled"), server.node.get("oauth"))
    opaque = [entry for entry in reshaped if entry and isinstance(entry.value, Placeholder)]
    for entry in opaque:
        leave_in_v1_form(job, draft, entry)
    return not opaque


def _keep_what_v1_read(job: Job, draft: Draft, server: Entry) -> bool:
    """Of an entry with a wrong value V1 read only `enabled`. False if nothing is left of it."""
    switch, kind = server.node.get("enabled"), server.node.value_at("type")
    if kind is None or switch is None or not isinstance(switch.value, bool):
        return True
    faults = judge(server, f"v1_{_kind_of(server)}").faults
    # V1 takes V2's form of a timeout too.
    faults = [(entry, what) for entry, what in faults if entry.key != "timeout" or entry.node.kind != "map"]
    if not faults:
        return True
    wrong, what = faults[0]
    why = f"{wrong.field} {what}, so V1 read only `enabled`."
    others = [as_written(other) for other in configs(job) if other is not draft]
    elsewhere = any(
        root.entry_at("mcp", server.key) or root.entry_at("mcp", "servers", server.key) for root in others
    )
    if switch.value and not elsewhere:
        job.set_aside("mcp-malformed", draft, server, why=why)
        return False
    code = "mcp-malformed"
    if not switch.value:
        code = "mcp-malformed-off"
    job.report(code, draft, server, f"{shown(server)} is cut down to its switch. {why}")
    for member in server.node.members():
        if member is not switch:
            job.reported.add(member)
            member.comment_out()
    return True


def _move_server(job: Job, draft: Draft, server: Entry, servers: Node, twin: Entry | None) -> Entry:
    _offer_tools_directly(job, draft, server)
    if twin is None:
        _convert_server(job, draft, server.node)
        return servers.adopt(server)
    kind = server.node.value_at("type")
    if kind and twin.node.get("type") and kind != twin.node.value_at("type"):
        if server.node.value_at("enabled") is False and not twin.node.get("disabled"):
            twin.node.add("disabled", True)
        give_way(job, draft, server, twin)
    else:
        convert_switch(job, draft, server.node)
        _convert_server(job, draft, server.node)
        merge(job, draft, server, twin)
    return twin


def _convert_server(job: Job, draft: Draft, server: Node) -> None:
    """An entry without a type is only a switch, whose fate depends on the other layers."""
    if server.get("type"):
        convert_switch(job, draft, server)
        apply_rows(job, draft, server, "mcp.*")
        if timeout := server.get("timeout"):
            _convert_timeout(job, draft, timeout)


def _convert_timeout(job: Job, draft: Draft, entry: Entry) -> None:
    is_placeholder = isinstance(entry.value, Placeholder)
    # In a native server, a placeholder may stand for the whole map.
    if is_number(entry.value) or (is_placeholder and not entry.field.startswith("mcp.servers.")):
        entry.assign(Node.of(dict.fromkeys(_PHASES, entry.value), compact=True))
    elif entry.node.kind != "map" and not is_placeholder:
        set_aside_invalid(job, draft, entry)


def _convert_default_timeout(job: Job, draft: Draft, entry: Entry) -> None:
    mcp, value = draft.root.get("mcp"), entry.value
    taken = draft.root.entry_at("mcp", "timeout")
    if (mcp and mcp.node.kind != "map") or (taken and _is_server(taken)):
        return  # That is reported as left in V1 form, and V2 reads this key along with it.
    if not is_number(value) and not isinstance(value, Placeholder):
        set_aside_invalid(job, draft, entry)
        return
    move(job, draft, entry, draft.root, "mcp", "timeout", "catalog", before=draft.root.get("experimental"))
    timeouts = draft.root.entry_at("mcp", "timeout")
    if timeouts and timeouts.node.kind == "map" and not timeouts.node.get("execution"):
        timeouts.node.add("execution", value)


def _offer_tools_directly(job: Job, draft: Draft, server: Entry) -> None:
    """V1 had no Code Mode. A `codemode` that the project's files give the server stays."""
    if draft.personal or job.options.v2_defaults or not server.node.get("type"):
        return
    for other in configs(job):
        root = as_written(other)
        written = root.entry_at("mcp", server.key, "codemode") or root.entry_at(
            "mcp", "servers", server.key, "codemode"
        )
        if written and always_applies_with(other, draft):
            return
    server.node.add("codemode", False)


def _mention_code_mode(job: Job, draft: Draft, servers: list[Entry]) -> None:
    direct, scripted = [], []
    for server in servers:
        if server.state != "live" or not server.node.get("type") or server.node.value_at("disabled"):
            continue
        switch = server.node.get("codemode")
        if switch is None and job.options.v2_defaults:
            scripted.append(server)
        elif switch and not switch.field:
            direct.append(server)
    outcomes = (
        ("mcp-direct-tools", direct, 'as `"codemode": false` makes V2 do'),
        ("mcp-code-mode", scripted, "and on V2 the model calls them from `execute` scripts"),
    )
    for code, affected, outcome in outcomes:
        if affected:
            names = ", ".join(server.key for server in affected)
            detail = f"V1 offered the tools of {names} directly, {outcome}."
            job.report(code, draft, affected[0], detail, data=FindingData(name=affected[0].key))
