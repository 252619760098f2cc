"""Makes the plan for one target: read, translate, check, prove."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .disk.files import DiskFiles
from .disk.load import load_setup
from .disk.outputs import collect_outputs
from .plans import Change, Options, Plan, Target
from .translate.accounting import account
from .translate.era import is_first_migration
from .translate.job import Draft, Job
from .translate.pipeline import SECTIONS


def plan_target(target: Target, options: Options, global_changes: Sequence[Change] = ()) -> Plan:
    setup, findings = load_setup(target, options)
    files = DiskFiles(target)
    if any(f.kind.stops == "project" for f in findings):
        return Plan(target.root, findings=tuple(findings))
    job = Job(
        setup, options, options.assume_v1 or is_first_migration(setup), [Draft(s) for s in setup.sources]
    )
    for section in SECTIONS:
        section(job)
    texts = {}
    for draft in job.drafts:
        if not draft.personal:
            texts[draft.source.path] = text = draft.document.render()
            if text != draft.source.text:
                findings += account(job, draft, replace(draft.source, text=text))
    outputs = collect_outputs(job, texts, files)
    findings += job.findings + outputs.findings
    failed = any(f.kind.stops == "project" for f in findings)
    return Plan(
        target.root,
        () if failed else tuple(outputs.changes),
        tuple(findings),
        is_global=setup.is_global,
        files=tuple(Path(files.locate(s.path)) for s in setup.sources if not s.personal),
    )
