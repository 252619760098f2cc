import os

import pytest

from tests.support import migrated, write_tree


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home folder, and no OpenCode variable."""
    for name in [name for name in os.environ if name.startswith(("OPENCODE_", "XDG_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def run(tmp_path, home):
    """Migrates one opencode.json, with further files, and with `personal` as the user's global config."""

    def migrate(config, files=(), *, personal=None, **options):
        if personal is not None:
            write_tree(home, {".config/opencode/opencode.json": personal})
        everything = {**({} if config is None else {"opencode.json": config}), **dict(files)}
        result = migrated(tmp_path / "project", everything, read_global=True, v2_defaults=True, **options)
        if (result.root / "opencode.json").exists():
            result.config = result.data("opencode.json")
            result.config.pop("$schema", None)
        return result

    return migrate
