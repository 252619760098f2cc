"""Records what the real programs ship, in `mappings/catalog.toml` and `mappings/default_keys.toml`."""

import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ocmigrate.opencode.translator.terminal import keybind_names

from scripts.behaviour.catalogs import shipped
from scripts.real import releases

MAPPINGS = Path(__file__).parent.parent / "mappings"
_SOURCE = json.dumps("tests/live/settings/test_catalog.py::test_the_recorded_tables_are_current")
_CATALOG_HEAD = f"""\
# Written by `python -m scripts.record_stock`, from the catalog of models.dev (MIT) as OpenCode ships it.
# By provider: the models that V1's copy calls `deprecated`, and those of which a V2 release's copy says
# otherwise whether they take a temperature.

[sources]
deprecated = {_SOURCE}
other_temperature = {_SOURCE}
"""
_KEYS_HEAD = f"""\
# Written by `python -m scripts.record_stock`: the keys that every V2 release binds to an action by itself.

[sources]
keys = {_SOURCE}

[keys]
"""
_BINDING = re.compile(rb'[,{]"?([a-z][a-z_.]+)"?:\w+\((?:\{key:)?"([^"]+)"(?:,preventDefault:!1\})?,"[A-Z]')


def catalog_table(versions: Iterable[str]) -> Iterator[str]:
    yield _CATALOG_HEAD
    old = _models(releases.V1)
    yield "\n[deprecated]\n"
    yield from _by_provider([ref for ref, model in old.items() if model.get("status") == "deprecated"])
    for version in versions:
        new = _models(version)
        shared = old.keys() & new.keys()
        yield f'\n[other_temperature."{version}"]\n'
        yield from _by_provider([ref for ref in shared if _is_sampled(old[ref]) != _is_sampled(new[ref])])


def _models(version: str) -> dict[tuple[str, str], Any]:
    models: dict[tuple[str, str], Any] = {}
    for provider, entry in shipped(version).items():
        models |= {(provider, name): model for name, model in entry.get("models", {}).items()}
    return models


def _is_sampled(model: Mapping[str, Any]) -> bool:
    return bool(model.get("capabilities", model).get("temperature"))


def _by_provider(refs: list[tuple[str, str]]) -> Iterator[str]:
    for provider in sorted({provider for provider, _ in refs}):
        names = " ".join(sorted(name for other, name in refs if other == provider))
        lines = textwrap.wrap(names, 110, break_long_words=False, break_on_hyphens=False)
        if len(lines) == 1:
            yield f'"{provider}" = "{names}"\n'
        else:
            yield "\n".join([f'"{provider}" = """', *lines]) + '"""\n'


def keys_table() -> Iterator[str]:
    yield _KEYS_HEAD
    first, *others = map(_default_keys, releases.V2)
    for action in sorted(set(keybind_names().values())):
        keys = first.get(action, set())
        if len(keys) == 1 and all(other.get(action) == keys for other in others):
            yield f'"{action}" = "{keys.copy().pop()}"\n'


def _default_keys(version: str) -> dict[str, set[str]]:
    """A program holds several tables of keys, and an action may stand in more than one."""
    keys: dict[str, set[str]] = {}
    for action, key in _BINDING.findall(releases.installed(version).read_bytes()):
        keys.setdefault(action.decode(), set()).add(key.decode())
    return keys


if __name__ == "__main__":
    for name, lines in (("catalog", catalog_table(releases.V2)), ("default_keys", keys_table())):
        (MAPPINGS / f"{name}.toml").write_text("".join(lines), "utf-8", newline="\n")
