"""Where OpenCode keeps the user's own configuration."""

import os
import sys
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path


def home_folder() -> Path | None:
    """None for a user with neither `HOME` nor an account, as in many containers."""
    home = os.path.expanduser("~")  # A plan asks a dozen times, and `Path.home` takes ten times as long.
    if home.startswith("~"):
        return None
    return joined_path(home)


@lru_cache(maxsize=32)
def joined_path(*parts: str | Path) -> Path:
    """Every plan asks for the same few, and building a `Path` is slow."""
    return Path(*parts)


def global_folder() -> Path | None:
    """The same on every system, unlike other programs' config folders. Links are not resolved."""
    config_home = os.environ.get("XDG_CONFIG_HOME")
    if config_home:
        return joined_path(config_home, "opencode")
    home = home_folder()
    if home is None:
        return None
    return joined_path(home, ".config", "opencode")


def data_folder() -> Path | None:
    """Where both versions keep sessions and sign-ins."""
    data_home = os.environ.get("XDG_DATA_HOME")
    if data_home:
        return joined_path(data_home, "opencode")
    home = home_folder()
    if home is None:
        return None
    return joined_path(home, ".local", "share", "opencode")


def managed_folder() -> Path:
    """Where an administrator puts configuration that outranks every user's."""
    if sys.platform == "darwin":
        return Path("/Library/Application Support/opencode")
    if sys.platform == "win32":
        return Path(os.environ.get("PROGRAMDATA") or "C:/ProgramData", "opencode")
    return joined_path("/etc/opencode")


def managed_preferences() -> list[Path]:
    """The profiles of a managed Mac that are there. They are property lists, which are not read."""
    if sys.platform == "darwin":
        return sorted(Path("/Library/Managed Preferences").glob("**/ai.opencode.managed.plist"))
    return []


def path_in(environment: Mapping[str, str], variable: str) -> Path | None:
    """OpenCode takes a relative one from its working folder, and expands no `~`."""
    value = environment.get(variable)
    if not value:
        return None
    return Path(os.path.abspath(value))
