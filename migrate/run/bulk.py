"""Plans any number of targets on all cores, and yields the plans in the targets' order."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..disk.discover import Found
from ..outcomes import UsageError
from ..plans import Change, Options, Plan, Purpose, Target
from .tasks import Task
from .workers import Workers, worker_count


def plans_for(found: Found, options: Options, purpose: Purpose, jobs: int | None = None) -> Iterator[Plan]:
    """Only a few plans exist at a time, so memory does not grow with the number of targets."""
    if options.keep_v1 and (options.tidy_folders or options.carry_sampling or options.rewrite_prompts):
        raise UsageError(
            "--keep-v1 cannot be used with --tidy-folders, --carry-sampling or --rewrite-prompts."
        )
    if purpose == "check":  # Nothing outside the repository may decide it.
        options = replace(options, read_global=False, read_installed=False)
    yield from found.missing
    targets = list(found.targets)
    pending = _PendingChanges(targets)
    while targets and (targets[0].kind == "global" or targets[0].is_read_everywhere):
        plan = Task(targets.pop(0), options, purpose, pending.of_global).run()
        pending.of_global += plan.changes
        yield plan
    with Workers(worker_count(jobs, len(targets)), len(targets)) as workers:
        for target in targets:
            workers.submit(Task(target, options, purpose, pending.seen_by(target)))
            for plan in workers.finished(wait=pending.holds_a_target(target.root)):
                pending.remember(plan)
                yield plan
        yield from workers.finished(wait=True)


class _PendingChanges:
    """A project reads the global folder and any project around it, and may share files through links."""

    def __init__(self, targets: list[Target]) -> None:
        self.of_global: tuple[Change, ...] = ()
        self._of_outer: dict[Path, tuple[Change, ...]] = {}
        self._outer_folders: set[Path] = set()
        for target in targets:
            if target.kind != "global":
                self._outer_folders.update(target.root.parents)

    def holds_a_target(self, folder: Path) -> bool:
        return folder in self._outer_folders

    def remember(self, plan: Plan) -> None:
        if self.holds_a_target(plan.root):
            self._of_outer[plan.root] = plan.changes

    def seen_by(self, target: Target) -> tuple[Change, ...]:
        seen = self.of_global
        for root, changes in list(self._of_outer.items()):
            if root in target.root.parents:
                seen += changes
            elif not str(target.root).startswith(str(root)):
                del self._of_outer[root]  # Targets are sorted by path, so no later one lies inside it.
        return seen
