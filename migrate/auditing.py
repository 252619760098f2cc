"""Audits one target: what V2 makes of its files as they stand."""

from dataclasses import replace

from .disk.load import load_setup
from .findings import Finding
from .planning import finished, not_proven
from .plans import Options, Plan, Target
from .plugins.section import plugin_findings
from .semantics.audit import Audit
from .semantics.compare import is_internal
from .semantics.idle import written_rules
from .semantics.proof import NotProven
from .semantics.rules import Rule
from .semantics.settings import settings_findings
from .semantics.skills import skill_findings
from .semantics.unread import unread_blocks
from .semantics.v2 import RELEASES
from .semantics.wording import totals, without_repeats
from .translate.environment import environment_findings
from .translate.era import eras_of


def audit_target(target: Target, options: Options) -> Plan:
    setup, unread = load_setup(target, options, like_v2=True)
    if any(finding.kind.stops == "project" for finding in unread):
        return finished(target, setup, options, unread)
    may_be_v1 = eras_of(setup) != {"v2"}
    findings = [*map(_as_loss, unread), *settings_findings(setup), *plugin_findings(setup, options)]
    findings += (*environment_findings(setup), *unread_blocks(setup, as_errors=True))
    findings += skill_findings(setup) if may_be_v1 else ()
    agents: set[str] = set()
    rules: set[Rule] = set()
    for start in setup.starts:
        audit = Audit(setup, start, may_be_v1=may_be_v1)
        try:
            findings += audit.findings()
        except NotProven:
            findings.append(not_proven(setup))
        agents.update(name for name in audit.baseline.agents if not is_internal(name))
        rules.update(written_rules(audit.baseline))
    summary = f"{totals(len(agents), len(rules))}: checked against V2 {' and '.join(RELEASES)}"
    return finished(target, setup, options, without_repeats(findings), proved=summary)


def _as_loss(finding: Finding) -> Finding:
    """That OpenCode cannot read a definition is a result of the audit, and no failure of it."""
    if finding.code != "unreadable-file":
        return finding
    kind = (finding.field or "").partition(".")[0]
    code = {"command": "command-lost", "skill": "skill-lost"}.get(kind, "agent-lost")
    return replace(finding, code=code, advice="Fix the file.")
