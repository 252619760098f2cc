"""Runs ocmigrate on a set-up in a scratch folder, as a user whose home lies there too."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import ocmigrate

from .compare_observe import GLOBAL, Project, Tree, read_tree, scratch, write_project


@dataclass
class Migration:
    home: Tree
    project: Project
    findings: list[ocmigrate.Finding] = field(default_factory=list)
    statuses: list[str] = field(default_factory=list)
    second_run: list[str] = field(default_factory=list)
    """The files that another run would change."""
    audit_before: list[ocmigrate.Finding] = field(default_factory=list)
    audit_after: list[ocmigrate.Finding] = field(default_factory=list)


@contextmanager
def as_user(home: Tree, project: Project) -> Iterator[Path]:
    """Yields the project's folder."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "OPENCODE_"))}
    with scratch(home) as root, patch.dict(os.environ, {**kept, "HOME": str(root / "home")}, clear=True):
        write_project(root / "project", project)
        yield root / "project"


def migrate(home: Tree, project: Project, options: ocmigrate.Options, *, include_global: bool) -> Migration:
    with as_user(home, project) as folder:

        def audit() -> list[ocmigrate.Finding]:
            plans = ocmigrate.audit(folder, include_global=include_global)
            return [finding for plan in plans for finding in plan.findings]

        audit_before = audit()
        outcomes = ocmigrate.apply(ocmigrate.plan(folder, options=options, include_global=include_global))
        again = ocmigrate.plan(folder, options=options, include_global=include_global)
        backups = (".local/state/", "Library/")
        return Migration(
            {name: text for name, text in read_tree(Path.home()).items() if not name.startswith(backups)},
            Project(read_tree(folder), project.start),
            [finding for outcome in outcomes for finding in outcome.plan.findings],
            [outcome.status for outcome in outcomes],
            [change.path.name for plan in again for change in plan.changes],
            audit_before,
            audit(),
        )


def as_global(tree: Tree) -> tuple[Tree, Project]:
    """Takes `.opencode/` for the global folder."""
    inside = {name for name in tree if name.startswith(".opencode/")}
    home = {GLOBAL + name.removeprefix(".opencode"): tree[name] for name in inside}
    return home, Project({name: content for name, content in tree.items() if name not in inside})
