"""Makes the plan for one target: read, translate, check the output, and prove it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..audits.choices import choice_findings
from ..audits.instruction_links import flattened_links
from ..audits.rules.slips import slip_findings
from ..audits.skills import skill_findings
from ..checks.budget import NotProven, shared_budget
from ..disk.clones.live_links import code_behind_file_links, link_findings
from ..disk.files import DiskFiles
from ..disk.outputs import Outputs, collect_outputs
from ..disk.reading.load import load_setup
from ..disk.reading.scripts import caller_findings
from ..findings import SEVERITIES, Finding
from ..gate.accounting import Edit, account
from ..gate.permissions import prove
from ..gate.verdicts import Migration, Verdict
from ..opencode.behaviours import KEEP_RECORD, LIST_FILE
from ..outcomes import is_ignored
from ..plans import Change, Options, Plan, Target
from ..setups import Files, Setup, Source
from ..syntax.tree import Node
from ..translate.job import Draft, Job
from ..translate.prompts.stage import prompt_findings
from ..translate.translation import output_of, translate
from .coverage import coverage_findings, source_records, unproved, without_variable_values

_WRITTEN_BY_A_MIGRATION = ("permissions", "agents", "providers")


def plan_target(
    target: Target,
    options: Options,
    global_changes: Sequence[Change] = (),
    migrated: list[Source] | None = None,
) -> Plan:
    """`global_changes` are those that the same run makes outside the target, written already or not.

    The new sources are added to `migrated`.
    """
    disk = DiskFiles(target)
    setup, findings = load_setup(target, options, list(map(_undone, global_changes)), disk=disk)
    if options.keep_v1 or _was_kept(setup):
        from ..gate.both.proof import refused_by_v1
        from ..keep_v1.record import without_additions

        setup = without_additions(setup, is_finishing=not options.keep_v1)
        if options.keep_v1:
            findings += refused_by_v1(setup)
    if _stop_the_project(findings):
        return finished(disk, setup, options, findings)
    upcoming = setup
    if global_changes and options.read_global:
        upcoming, _ = load_setup(target, options, global_changes, disk=disk)
    personal = tuple(source for source in upcoming.sources if source.personal)
    try:
        if setup.broken and not options.keep_v1:  # A repair changes what V1 reads.
            from ..repairs.headers import with_repairs  # Few projects need it.

            setup, findings = with_repairs(setup, findings)
        if options.bridge and _may_be_migrated(setup):
            setup, findings = _with_what_was_set_aside(target, setup, findings)
        with shared_budget(setup, options):
            job = _translated(setup, options, personal)
            outputs = {draft: output_of(draft, job) for draft in job.drafts if not draft.personal}
            if migrated is not None:
                migrated += outputs.values()
            plan = _plan(disk, options, setup, job, outputs, findings, global_changes)
    except NotProven:
        return finished(disk, setup, options, [*findings, not_proven(setup)])
    for draft in job.drafts:
        draft.take_apart()
    return plan


def _may_be_migrated(setup: Setup) -> bool:
    configs = [source for source in setup.sources if source.kind == "config" and not source.personal]
    return any(config.document.root.get(key) for config in configs for key in _WRITTEN_BY_A_MIGRATION)


def _with_what_was_set_aside(
    target: Target, setup: Setup, findings: list[Finding]
) -> tuple[Setup, list[Finding]]:
    from ..disk.reading.first_release import texts_before_first_release

    texts = texts_before_first_release(target.root, setup)
    if not texts:
        return setup, findings
    from ..repairs.revivals import with_revivals

    setup, revived = with_revivals(setup, texts)
    return setup, [*findings, *revived]


def _plan(
    disk: DiskFiles,
    options: Options,
    loaded: Setup,
    job: Job,
    outputs: dict[Draft, Source],
    findings: list[Finding],
    elsewhere: Sequence[Change],
) -> Plan:
    """Checks and proves a finished translation."""
    target = disk.target
    findings = [*findings, *job.findings, *prompt_findings(job)]
    findings += _unless_mended(server_findings(loaded, options), job.findings)
    if job.first_migration:
        findings += skill_findings(job.setup)
    roots = [draft.root for draft in job.drafts]
    for draft, output in outputs.items():
        if output.text != draft.source.text:
            findings += account(_edit_of(draft, job, roots), output)

    texts = {draft.source.path: output.text for draft, output in outputs.items()}
    if options.rewrite_prompts:
        from .prompts import rewrite_prompts

        findings += rewrite_prompts(job, outputs, texts)
    written = collect_outputs(job, texts, disk)
    findings = [
        finding for finding in findings if finding.file not in written.held_back or finding.kind.stops
    ]
    findings += written.findings
    findings += flattened_links(job.setup.files, target.inner_agents_files)
    findings += code_behind_file_links(job.setup)
    if options.read_global:
        findings += link_findings(target, written.changes)
    if _stop_the_project(findings):
        return finished(disk, loaded, options, findings)

    # The models get the sources as values. Only generated code is looked up on the disk as it will be.
    code = [change for change in (*written.changes, *elsewhere) if _is_code(change)]
    files_after = disk.after(code)
    migration = _migration(job, outputs, written, files_after)
    if options.keep_v1:
        from ..gate.both.proof import prove_for_both
        from ..keep_v1.record import write_record

        verdict = prove_for_both(migration, job.findings)
        write_record(job, verdict.findings)
        written = collect_outputs(job, texts, disk)
    else:
        verdict = _proved(migration)
    findings += slip_findings(job.setup, verdict.baselines)
    if job.first_migration:
        for baselines in verdict.baselines:
            findings += choice_findings(job.setup, baselines.in_context)
    findings += _reopened_providers(migration.on_disk, findings)
    findings += verdict.findings
    if written.changes and not _stop_the_project(findings):
        findings += _wider_in_a_clone(migration)
    if written.changes and not options.keep_v1:
        from ..gate.settings.proof import (
            changed_settings,  # A run that changes nothing need not load its models.
        )

        findings += changed_settings(migration, [*job.findings, *verdict.findings])
    return finished(disk, loaded, options, findings, tuple(written.changes), verdict.summary)


def _was_kept(setup: Setup) -> bool:
    """Whether `--keep-v1` may have written here."""
    if any("/opencode/plans/*" in source.text for source in setup.sources):
        return True
    folders = [place for place in setup.places if place.start == "" and place.kind != "plain"]
    return any(setup.files.exists(place.join(KEEP_RECORD)) for place in folders)


def _translated(loaded: Setup, options: Options, personal: tuple[Source, ...]) -> Job:
    """`personal` holds the user's own layers as they will be after this run."""
    if options.keep_v1:
        from ..keep_v1.stages import translate_for_both

        return translate_for_both(loaded, options, personal)
    job = translate(loaded, options, personal)
    if _was_kept(loaded):
        from ..keep_v1.record import remove_record

        remove_record(job)
    return job


def server_findings(setup: Setup, options: Options) -> list[Finding]:
    """The MCP servers that stop on V2, however they are written."""
    texts = [source.text for source in setup.sources if source.kind == "config" and not source.personal]
    if not any(sign in text for text in texts for sign in ('"remote"', '"mcpServers"', '"mcp_servers"')):
        return []
    from ..audits.remote_servers import stopped_servers
    from ..disk.reading.sign_ins import lapsed_sign_ins

    if options.read_global:
        return list(stopped_servers(setup, lapsed_sign_ins()))
    return list(stopped_servers(setup, {}))


def _unless_mended(stopped: Sequence[Finding], known: Sequence[Finding]) -> list[Finding]:
    mended = {(finding.file, finding.field) for finding in known if finding.code == "mcp-address-updated"}
    return [finding for finding in stopped if (finding.file, finding.field) not in mended]


def _reopened_providers(result: Setup, known: Sequence[Finding]) -> list[Finding]:
    """Those that the translator did not meet, since their policies were native already."""
    configs = [source for source in result.sources if source.kind == "config"]
    if sum("policies" in source.text or "abled_providers" in source.text for source in configs) < 2:
        return []
    from ..audits.reopened import reopened_providers  # It takes two files with a say, which few set-ups have.

    reported = {finding.data.name for finding in known if finding.code == "provider-reopened"}
    return [finding for finding in reopened_providers(result) if finding.data.name not in reported]


def _proved(migration: Migration) -> Verdict:
    if not migration.changes_anything:
        return prove(migration)
    from ..gate.whole_proof import prove_change  # A run that changes nothing need not load it.

    return prove_change(migration)


def _wider_in_a_clone(migration: Migration) -> list[Finding]:
    """A rule that V2 needs may have gone into a config file that git ignores."""
    own = [source for source in migration.after.sources if not source.personal and source.kind != "skill"]
    if len(own) < 2:
        return []
    ignored = migration.before.files.ignored([source.path for source in own if source.kind == "config"])
    if not ignored:
        return []
    from ..gate.clones import wider_in_a_clone

    return list(wider_in_a_clone(migration, min(ignored)))


def _is_code(change: Change) -> bool:
    name = change.path.name
    return name.endswith(".js") or name in (LIST_FILE, "v1-bridge")


def _stop_the_project(findings: Iterable[Finding]) -> bool:
    return any(finding.kind.stops == "project" for finding in findings)


def _migration(job: Job, outputs: dict[Draft, Source], written: Outputs, files: Files) -> Migration:
    personal = job.upcoming
    after = on_disk = replace(job.setup, sources=(*personal, *outputs.values()), files=files)
    if written.held_back:
        on_disk = replace(after, sources=(*personal, *_on_disk(job.setup, outputs, written.held_back)))
    return Migration(
        before=job.setup,
        after=after,
        on_disk=on_disk,
        first=job.first_migration,
        layered_as_v1=job.layered_as_v1,
        restore=job.restore,
        chose_v2_defaults=job.options.v2_defaults,
        reported_as_stricter=job.woken,
        restated=job.restated,
        moves=written.moves,
        changes_anything=bool(written.changes),
        lost_guards={finding.data.cause for finding in job.findings if finding.code == "restriction-lost"},
    )


def _edit_of(draft: Draft, job: Job, roots: Sequence[Node]) -> Edit:
    return Edit(draft.source, draft.absorbed, draft.parsed, draft.root, job.reported, roots)


def _on_disk(setup: Setup, outputs: dict[Draft, Source], held_back: Collection[str]) -> Iterator[Source]:
    yield from (source for source in setup.sources if source.path in held_back)
    yield from (output for draft, output in outputs.items() if draft.source.path not in held_back)


def _undone(change: Change) -> Change:
    if change.moved_from:
        return replace(change, path=change.moved_from, after=change.before, moved_from=change.path)
    return replace(change, before=change.after, after=change.before)


def not_proven(setup: Setup) -> Finding:
    largest = max(setup.sources, key=lambda source: source.text.count("*"))
    return Finding("not-proven", largest.path, 1, None, "The proof ran out of steps.")


def finished(
    disk: DiskFiles,
    setup: Setup,
    options: Options,
    findings: Iterable[Finding],
    changes: tuple[Change, ...] = (),
    proved: str = "",
) -> Plan:
    """A plan with its findings in order, and with no changes if one of them stops the project."""
    target = disk.target
    outside = unproved(target, setup, options)
    findings = without_variable_values([*findings, *coverage_findings(setup, outside)], setup)
    findings += caller_findings(disk, setup, options, changes)
    kept = [finding for finding in dict.fromkeys(findings) if not is_ignored(finding, options.ignore)]
    kept.sort(key=lambda f: (SEVERITIES.index(f.severity), f.code, f.file, f.line or 0))
    files = tuple(Path(disk.locate(source.path)) for source in setup.sources if not source.personal)
    plan = Plan(
        target.root, changes, tuple(kept), proved, setup.is_global, files, source_records(setup), outside
    )
    if plan.status == "failed":
        return replace(plan, changes=(), proved="")
    return plan
