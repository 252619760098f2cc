"""Brings a project's `.ocmigrate.toml`, and this user's own open jobs, to bear on its plan."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

from ...disk.job_files import personal_jobs, read_jobs_file
from ...disk.reading.load import load_setup
from ...findings import Finding
from ...outcomes import with_findings
from ...plans import JOBS_FILE, Change, Options, Plan, Purpose, Target
from ...setups import Source
from .acceptance import stale_findings, with_accepted
from .entries import JobEntry, JobsFile, fault, parse_jobs
from .open_jobs import still_open, with_jobs_recorded


@dataclass(eq=False, repr=False)
class FollowUp:
    target: Target
    options: Options
    pending: Sequence[Change]
    plan_for: Callable[[Options, Purpose], Plan]
    """Plans the target afresh, with no regard to the file."""
    migrated: Sequence[Source] = ()
    """The plan's new sources, parsed already."""

    def __post_init__(self) -> None:
        self.content: bytes | None = None
        self.jobs = JobsFile()
        try:
            self.content = read_jobs_file(self.target)
        except ValueError as error:
            self.jobs.faults.append(fault(None, f"{error} None of its entries counts."))
        if self.content is not None:
            self.jobs = parse_jobs(self.content)

    def applied_to(self, plan: Plan) -> Plan:
        """`plan` holds all findings, the ignored ones too."""
        reopened = self._open(plan, self.options)
        hides_jobs = plan.changes and not self.options.keep_v1  # Files that stay V1's go on showing them.
        if hides_jobs and any(finding.is_recorded for finding in plan.findings):
            changes = [*self.pending, *plan.changes]
            result = cache(lambda: load_setup(self.target, self.options, changes, parsed=self.migrated)[0])
            plan = with_jobs_recorded(plan, self.target, result, self.jobs.of("open"), self.content)
        # On native files, the restriction that a write cancelled passes for one that the project overrides.
        cancelled = {
            (finding.file, finding.field) for finding in reopened if finding.code == "global-cancelled"
        }
        kept = [
            one
            for one in plan.findings
            if one.code != "global-overridden" or (one.file, one.field) not in cancelled
        ]
        plan = replace(plan, findings=tuple(kept))
        plan = with_findings(plan, [*reopened, *self.jobs.faults])
        accepted = self.jobs.of("accepted")
        stale: list[Finding] = []
        if accepted and not self.target.only and plan.status != "failed":
            stale += stale_findings(
                accepted, chain([plan], self.plans_of_all_commands(), self._of_other_policies())
            )
        return with_findings(with_accepted(plan, accepted), stale)

    def plans_of_all_commands(self) -> Iterator[Plan]:
        """With the open jobs. A check sees less of the machine than the others, and so may find more."""
        bare = replace(self.options, read_global=False, read_installed=False)
        purposes: tuple[Purpose, ...] = ("audit", "preview")
        for options in dict.fromkeys([self.options, bare]):
            for purpose in purposes:
                plan = self.plan_for(options, purpose)
                yield with_findings(plan, self._open(plan, options))

    def _of_other_policies(self) -> Iterator[Plan]:
        """`audit` takes none, and must not call stale what the team's check needs."""
        yield self.plan_for(replace(self.options, bridge=False), "preview")
        yield self.plan_for(Options(read_global=self.options.read_global, keep_v1=True), "preview")

    def _open(self, plan: Plan, options: Options) -> list[Finding]:
        if plan.status == "failed":
            return []
        alone = replace(options, read_global=False)
        found = still_open(self.jobs.of("open"), self.target, alone, plan, self.pending)
        if found:
            detail = f"To give up a job that {JOBS_FILE} records, delete its entry there."
            found.append(Finding("jobs-recorded", JOBS_FILE, None, None, detail))
        if options.read_global:
            own: list[JobEntry] = []
            for content in personal_jobs(self.target.root):
                own += parse_jobs(content).of("open")
            found += still_open(own, self.target, options, plan, self.pending)
        return list(dict.fromkeys(found))
