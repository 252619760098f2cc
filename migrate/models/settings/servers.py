"""MCP servers. V1 merges a server's fields across files; V2 takes it whole from the highest."""

from ...syntax.tree import Placeholder
from ..shapes import judge
from .defaults import DIRECT_TOOLS, offer_tools_directly
from .lenses import Lens, fits
from .trees import DEFINED, Setting, SettingTree, in_v1_dialect

_PHASES = ("startup", "catalog", "execution")
_OF_ANY_SERVER = (DEFINED, "type", "disabled", "codemode", "timeout", "protocol")
_KEYS = {
    "local": (*_OF_ANY_SERVER, "command", "cwd", "environment"),
    "remote": (*_OF_ANY_SERVER, "url", "headers", "oauth"),
}
_SNAKE_CASE = ("client_id", "client_secret", "callback_port", "redirect_uri")


def read_servers(config: SettingTree, lens: Lens) -> None:
    """Turns one file's `mcp` into `servers` and `mcp_timeout`."""
    section = config.take_branch("mcp")
    servers = SettingTree(section.origin)
    native = _take_native(section, "servers", lens)
    if timeouts := _take_native(section, "timeout", lens):
        config["mcp_timeout"] = timeouts
    if isinstance(section.value("timeout"), int | float):
        config["mcp_timeout"] = section["timeout"]
        _spread_timeout(config, "mcp_timeout")
    for name, server in native.branches():
        if _read_server(server, lens, native=True):
            servers[name] = server
    for name, server in section.branches():
        if not (lens.on_v2 and name in servers) and _read_server(server, lens, native=False):
            _put_beneath(servers, name, server)
    for holder in (native, section):
        for name in holder:
            if isinstance(holder.value(name), Placeholder):
                config.put(("unknown_servers", name), holder[name])
    config["servers"] = servers


def _take_native(section: SettingTree, key: str, lens: Lens) -> SettingTree:
    """A V1 server may itself be called `servers` or `timeout`."""
    found = section.branch(key)
    if not found.origin.entry or not found or found.leaf("type") or found.leaf("enabled"):
        return SettingTree(section.origin)
    del section[key]
    native = lens.read(found.origin.entry, found.origin.source, "native")
    assert isinstance(native, SettingTree)
    return native


def _put_beneath(servers: SettingTree, name: str, server: SettingTree) -> None:
    """Of two forms in one file the native one wins, but it inherits nothing from another type of server."""
    types = {servers.branch(name).value("type"), server.value("type")}
    if len(types - {None}) > 1:
        server.keep_only(("disabled",))
    servers.put((name,), server)


def _read_server(server: SettingTree, lens: Lens, *, native: bool) -> bool:
    """False if the entry is dropped."""
    shape = "local"
    if server.value("type") == "remote":
        shape = "remote"
    if not lens.on_v2:
        _as_meant(server, shape, native=native)
    elif native:
        if not fits(server, shape):
            return False
    else:
        if not fits(server, f"v1_{shape}"):
            return False
        _as_v2_converts(server, lens)
    server.whole = lens.on_v2
    _spread_timeout(server, "timeout")
    if "type" in server:
        server.mark_defined()
    return True


def _as_meant(server: SettingTree, shape: str, *, native: bool) -> None:
    has_switch = isinstance(server.value("enabled"), bool)
    if "type" not in server or (has_switch and not native and _is_malformed(server, shape)):
        server.keep_only(("enabled", "disabled"))
    if "type" in server and not native:
        server[DIRECT_TOOLS] = server.origin
    _read_switch(server)
    server.respell("server")
    server.branch("oauth").respell("oauth")


def _is_malformed(server: SettingTree, shape: str) -> bool:
    assert server.origin.entry
    faults = judge(server.origin.entry, f"v1_{shape}").faults
    # V1 takes the native form of a timeout too.
    return any(entry.key != "timeout" or entry.node.kind != "map" for entry, _ in faults)


def _as_v2_converts(server: SettingTree, lens: Lens) -> None:
    server.discard("disabled", "protocol")
    server.branch("oauth").discard(*_SNAKE_CASE)
    if "codemode" in server and not lens.traits.consult().v1_servers_keep_codemode:
        del server["codemode"]
    _read_switch(server)
    server.respell("server")
    server.branch("oauth").respell("oauth")


def _read_switch(server: SettingTree) -> None:
    enabled = server.take("enabled")
    if enabled is None:
        return
    if isinstance(enabled.value, Placeholder):
        server.put(("disabled",), enabled.saying(f"not {enabled.value}"))
    elif enabled.value is False:
        server["disabled"] = in_v1_dialect(enabled.saying(True))
    else:
        # A value that is neither true nor false leaves a doubt, and then the server is off.
        server.put(("disabled",), in_v1_dialect(enabled.saying(enabled.value is not True)))


def _spread_timeout(holder: SettingTree, key: str) -> None:
    if timeout := holder.take(key):
        for phase in _PHASES:
            holder.put((key, phase), timeout)


def settle_servers(merged: SettingTree, lens: Lens) -> None:
    """Leaves what has an effect once the files are merged."""
    for _, server in merged.branch("servers").branches():
        server.drop_if_false("disabled")
        offer_tools_directly(server, lens)
        keys = _KEYS.get(str(server.value("type")), ("disabled",))
        if _is_only_a_switch(server):
            keys = ("disabled",)
        server.keep_only(keys)


def _is_only_a_switch(server: SettingTree) -> bool:
    command = server.get("command")
    return isinstance(command, Setting) and command.value == [] and server.value("disabled") is True
