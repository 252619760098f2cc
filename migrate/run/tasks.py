"""Plans or audits one target, such that no fault in it can stop the others."""

import gc
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..disk.layouts import is_config_repository, names_in, v1_files_left_out
from ..disk.state import has_personal_jobs, interrupted_run, locked
from ..findings import Finding
from ..outcomes import RefusalError, file_name, is_ignored, with_findings
from ..plans import JOBS_FILE, Change, Options, Plan, Purpose, SourceRecord, Target
from ..setups import Source

if TYPE_CHECKING:
    from .jobs.follow_up import FollowUp


class Task(NamedTuple):
    target: Target
    options: Options
    purpose: Purpose
    pending: tuple[Change, ...] = ()
    """Changes of the same run that this target can see."""
    outputs: list[Source] | None = None
    """Takes the migrated files, which the gate has parsed, so that recording the jobs need not."""

    def run(self) -> Plan:
        """A fault gives a failed plan, and no exception."""
        try:
            return self._finished_plan()
        except RefusalError as refusal:
            return self._failed(*refusal.findings)
        except OSError as error:
            from ..disk.journal import failure

            return self._failed(failure(error, self.target.root, "migrated"))
        except Exception as error:
            if os.environ.get("OCMIGRATE_TRACEBACK"):
                raise
            return self.crashed(f"{type(error).__name__}: {str(error)[:200]}")

    def crashed(self, reason: str) -> Plan:
        return self._failed(Finding("internal-error", ".", None, None, f"Planning stopped with {reason}."))

    def _failed(self, *findings: Finding) -> Plan:
        return Plan(self.target.root, findings=findings, is_global=self.target.kind == "global")

    def _finished_plan(self) -> Plan:
        """Findings are ignored last, so that `--ignore` has no say in what is recorded or is stale."""
        ignore = self.options.ignore
        task = self._replace(options=replace(self.options, ignore=()), outputs=[])
        plan = task._plan_with_notes()
        if task._has_jobs_to_follow(plan):
            plan = task.follow_up().applied_to(plan)
        if task.options.require_tracked:
            from ..disk.clones.untracked import untracked_findings

            plan = with_findings(plan, untracked_findings(self.target, plan))
        return replace(
            plan, findings=tuple(finding for finding in plan.findings if not is_ignored(finding, ignore))
        )

    def _has_jobs_to_follow(self, plan: Plan) -> bool:
        if plan.changes and any(finding.is_recorded for finding in plan.findings):
            return True
        return os.path.lexists(self.target.root / JOBS_FILE) or (
            self.options.read_global and has_personal_jobs()
        )

    def follow_up(self) -> "FollowUp":
        from .jobs.follow_up import FollowUp  # Few projects have any.

        def plan_for(options: Options, purpose: Purpose) -> Plan:
            return self._replace(options=options, purpose=purpose, outputs=None)._plan_with_notes()

        return FollowUp(self.target, self.options, self.pending, plan_for, self.outputs or ())

    def _plan_with_notes(self) -> Plan:
        with ExitStack() as held:
            if self.purpose == "write":
                # Under the lock, no other run can show this one a half-written project.
                held.enter_context(locked(self.target.root))
            notes = self._handle_interrupted_write()
            with _collecting_afterwards():
                plan = self._plan()
        if self.pending:
            plan = _without_shared_changes(plan, self.pending)
        notes.extend(_path_findings(self.target, plan))
        return with_findings(plan, notes)

    def _plan(self) -> Plan:
        """The parts of a target share its root, and so are written and undone as one."""
        plans: list[Plan] = []
        pending = self.pending
        for part in self.target.parts():
            plans.append(self._plan_of(part, pending))
            pending += plans[-1].changes
        return reduce(_joined, plans)

    def _plan_of(self, part: Target, pending: tuple[Change, ...]) -> Plan:
        if part.kind not in ("folder", "global"):
            return self._plan_of_files(part, pending)
        from .dotfiles import plan_of_folder

        return plan_of_folder(part, self.options, self.purpose, lambda: self._plan_of_files(part, pending))

    def _plan_of_files(self, part: Target, pending: tuple[Change, ...]) -> Plan:
        if self.purpose == "audit":
            from .auditing import audit_target

            return audit_target(part, self.options)
        from .planning import plan_target

        return plan_target(part, self.options, pending, self.outputs)

    def _handle_interrupted_write(self) -> list[Finding]:
        """Only a run that writes may roll it back. A check depends on nothing outside the repository."""
        if self.purpose == "check":
            return []
        run = interrupted_run(self.target.root)
        if run is None:
            return []
        if self.purpose == "write":
            from ..disk.journal import recover

            if recover(self.target.root):
                return [Finding("recovered-write", ".", None, None, f"Run {run} had not finished.")]
        elif run:
            return [Finding("interrupted-write", ".", None, None, f"Run {run} has not finished.")]
        return []


@contextmanager
def _collecting_afterwards() -> Iterator[None]:
    """The many small objects of planning live until it ends, so collecting earlier only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _joined(first: Plan, second: Plan) -> Plan:
    own_names = {file.name for file in first.files}
    others = [
        record for record in second.sources if record.layer != "named" or _name(record) not in own_names
    ]
    plan = replace(
        second,
        changes=first.changes + second.changes,
        proved="; ".join(proved for proved in (first.proved, second.proved) if proved),
        files=first.files + second.files,
        sources=tuple(dict.fromkeys([*first.sources, *others])),
        unproved=tuple(dict.fromkeys(first.unproved + second.unproved)),
    )
    return with_findings(plan, [finding for finding in first.findings if finding not in second.findings])


def _name(record: SourceRecord) -> str:
    return record.path.rpartition("/")[2]


def _without_shared_changes(plan: Plan, pending: tuple[Change, ...]) -> Plan:
    """A file that links bring into two targets is migrated by the first, if both want the same of it."""
    earlier = {change.old_path: change for change in pending}
    own = []
    conflicts = []
    for change in plan.changes:
        if change.old_path not in earlier:
            own.append(change)
        elif earlier[change.old_path] != change:
            detail = "A link makes it part of another project too, which needs other changes."
            conflicts.append(Finding("link-conflict", file_name(change.old_path, plan.root), 1, None, detail))
    return with_findings(replace(plan, changes=tuple(own)), conflicts)


def _path_findings(target: Target, plan: Plan) -> Iterator[Finding]:
    """Says where the user's PATHs hold less configuration than they seem to."""
    root = target.root
    names = []
    if target.kind == "project":
        names = names_in(str(root))
    for left_out in v1_files_left_out(str(root), names):
        detail = "This repository was taken for a project, in which OpenCode does not read this file."
        yield Finding("config-folder-left", file_name(Path(left_out), root), 1, None, detail)
        return
    if is_config_repository(str(root), names):
        detail = (
            "In a project, OpenCode reads no agents or commands outside .opencode/, so these are left out."
        )
        yield Finding("config-repository", ".", None, None, detail)
        return
    if not target.only or plan.changes or plan.status == "failed":
        return
    for file in (*plan.files, *(root / script.path for script in target.scripts if script.kind)):
        real = file.resolve()
        if any(file.is_relative_to(path) or real.is_relative_to(path) for path in target.only):
            return
    for path in target.only:
        detail = "No config file, agent, command or skill was found here."
        yield Finding("not-configuration", file_name(path, root), None, None, detail)
