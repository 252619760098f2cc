"""Audits one target: what V2 makes of its files as they stand."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..audits.agents import Audit
from ..audits.instruction_links import flattened_links
from ..audits.rules.unmatchable_rules import rules_with_placeholders, unmatchable_rules
from ..audits.rules.unread_rules import unread_blocks
from ..audits.settings import settings_findings
from ..audits.skills import skill_findings
from ..checks.budget import NotProven, shared_budget
from ..checks.wording import totals, without_repeats
from ..disk.clones.live_links import code_behind_file_links
from ..disk.files import DiskFiles
from ..disk.reading.load import load_setup
from ..findings import Finding
from ..models.rules import Rule, is_internal, written_rules
from ..opencode.behaviours import behaviours
from ..opencode.permissions import permission_facts
from ..opencode.releases import v2_releases
from ..plans import Options, Plan, Target
from ..setups import Setup
from ..translate.behaviours.ignored_fields import user_agent_findings
from ..translate.clones.stage import clone_findings
from ..translate.dialects import dialects_of
from ..translate.generated.faults import code_findings, runs_anywhere
from ..translate.plugins.stage import plugin_findings
from ..translate.prompts.stage import audited_prompts
from ..translate.providers.sampling_requests import BEHAVIOUR as SAMPLING
from ..translate.settings.environment import environment_findings
from ..translate.settings.terminal_client import terminal_client_findings
from ..translate.translation import translate
from .planning import finished, not_proven, plan_target, server_findings

_IN_OTHER_WORDS = ("restriction-lost", "guard-dead", "plugin-dead", "blanket-allow", "idle-action")
"""The audit has its own findings for these."""


def audit_target(target: Target, options: Options) -> Plan:
    disk = DiskFiles(target)
    setup, unread = load_setup(target, options, like_v2=True, disk=disk)
    if any(finding.kind.stops == "project" for finding in unread):
        return finished(disk, setup, options, unread)
    may_be_v1 = dialects_of(setup) != {"native"}
    findings = [*map(_as_loss, unread), *settings_findings(setup), *plugin_findings(setup, options)]
    findings += environment_findings(setup)
    findings += flattened_links(setup.files, target.inner_agents_files)
    findings += server_findings(setup, options)
    findings += terminal_client_findings(setup, options)
    findings += user_agent_findings(setup)
    findings += code_findings(setup)
    findings += code_behind_file_links(setup)
    findings += audited_prompts(setup)
    if not may_be_v1 and not any(finding.code == "guard-code-dead" for finding in findings):
        findings += _missing_guards(setup, options)
    findings += clone_findings(setup)
    findings += unread_blocks(setup, as_errors=True)
    findings += rules_with_placeholders(setup)
    if may_be_v1:
        findings += skill_findings(setup)
    agents: set[str] = set()
    rules: set[Rule] = set()
    with shared_budget(setup, options):
        for start in setup.starts:
            audit = Audit(setup, start, may_be_v1=may_be_v1)
            try:
                findings += audit.findings()
            except NotProven:
                findings.append(not_proven(setup))
            findings += unmatchable_rules(setup, audit.readings[v2_releases()[0].version])
            agents.update(name for name in audit.baseline.agents if not is_internal(name))
            rules.update(written_rules(audit.baseline))
    if runs_anywhere(setup, SAMPLING):
        findings = [finding for finding in findings if not _is_about_request(finding)]
    if dialects_of(setup) != {"v1"}:
        findings += list(_left_by_a_migration(target, options, findings))
    versions = " and ".join(release.version for release in v2_releases())
    summary = f"{totals(len(agents), len(rules))}: checked against V2 {versions}"
    return finished(disk, setup, options, without_repeats(findings), proved=summary)


def _is_about_request(finding: Finding) -> bool:
    """V2 itself sends no agent's `request`, which is why generated code does."""
    return finding.code == "ignored-field" and (finding.field or "").rpartition(".")[2] == "request"


def _left_by_a_migration(target: Target, options: Options, known: Sequence[Finding]) -> Iterator[Finding]:
    """Where nothing is left to change, what a migration would still say is so as the files stand."""
    plan = plan_target(target, options)
    if plan.changes and options.bridge:
        plan = plan_target(target, replace(options, bridge=False))
    if plan.changes:
        return
    jobs = [finding for finding in known if finding.severity != "note"]
    places = {(finding.file, finding.field) for finding in jobs if finding.field}
    codes = {(finding.file, finding.code) for finding in jobs}
    for finding in plan.findings:
        is_known = (finding.file, finding.field) in places or (finding.file, finding.code) in codes
        is_job = finding.severity != "note" and not finding.kind.stops
        if is_job and not is_known and finding.code not in _IN_OTHER_WORDS:
            yield finding


def _missing_guards(setup: Setup, options: Options) -> list[Finding]:
    """Those that the next run would give a project which was migrated without them."""
    long_output = permission_facts().folders["long_output"][0]
    if not any(long_output in source.text for source in setup.sources if not source.personal):
        return []
    personal = tuple(source for source in setup.sources if source.personal)
    try:
        job = translate(setup, replace(options, bridge=False), personal)
    except NotProven:
        return [not_proven(setup)]
    missing = []
    for lost in job.findings:
        if lost.code == "restriction-lost" and lost.data.cause in behaviours():
            detail = f"Only code can keep {behaviours()[lost.data.cause].what}, and V2 loads none."
            missing.append(Finding("guard-needed", lost.file, lost.line, lost.field, detail))
    return missing


def _as_loss(finding: Finding) -> Finding:
    """That OpenCode cannot read a definition is a result of the audit, and no failure of it."""
    if finding.code != "unreadable-file":
        return finding
    kind = (finding.field or "").partition(".")[0]
    code = {"command": "command-lost", "skill": "skill-lost"}.get(kind, "agent-lost")
    return replace(finding, code=code, advice="Fix the file.")
