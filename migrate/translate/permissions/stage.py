"""The steps from V1's permission maps to native lists."""

from ..job import Job
from .defaults import retire_primary_tools
from .dormant import settle_dormant_rules
from .guards import ask_for_guards
from .layers import Layers
from .relocation import keep_placeholders_in_json
from .repair import repair
from .spelling import report_drive_rules, report_stricter_spellings
from .v1_refusal import make_v1_refuse
from .write import write_block


def translate(job: Job) -> None:
    layers = Layers(job)
    for start in job.setup.starts:
        layers.settle_order(start)
    settle_dormant_rules(layers)
    for block in layers.blocks():
        report_stricter_spellings(job, block, layers.speller)
    for start in job.setup.starts:
        repair(layers, start)
        keep_placeholders_in_json(layers, start)
    ask_for_guards(layers)

    edited = []
    for block in layers.blocks():
        if not block.draft.personal and write_block(job, block):
            edited.append(block.draft)
            report_drive_rules(job, block)
    make_v1_refuse(job, edited)
    retire_primary_tools(job)
    for block in layers.blocks():
        block.take_apart()
