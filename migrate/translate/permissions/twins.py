"""The rules that an agent had whenever V1 read the other of two files with one id."""

from ...opencode.translator.actions import action_names
from ..drafts import AgentDefinition
from .layers import Layers
from .paths.patterns import is_absolute
from .rules.blocks import Clause, PermissionBlock
from .rules.lists import FILE_ACTIONS
from .rules.merge import merge_agent


def clauses_with_twins(layers: Layers, start: str, agent: str) -> list[list[Clause]]:
    """The agent's own V1 rules, once for each file that could take another's place."""
    if not layers.has_twins:
        return []
    definitions = layers.definitions.in_v1_order(agent, start)
    found = []
    for replaced in definitions:
        for twin in replaced.draft.twins:
            # Read afresh, because the merge with the other file has set some of the rules aside.
            blocks = [_as_written(definition) for definition in definitions]
            blocks[definitions.index(replaced)] = PermissionBlock(twin, twin.source.document.root, agent)
            found.append(_spelt(layers, blocks))
    return found


def _as_written(definition: AgentDefinition) -> PermissionBlock:
    return PermissionBlock(definition.draft, definition.node, definition.name)


def _spelt(layers: Layers, blocks: list[PermissionBlock]) -> list[Clause]:
    clauses = merge_agent(blocks)
    for clause in clauses:
        is_dormant_path = clause.key in FILE_ACTIONS and is_absolute(clause.pattern)
        if clause.effect == "deny" and clause.key in action_names().dormant_keys:
            layers.speller.spell(clause, _v1_key(clause.key), careful=True)
        elif clause.effect == "deny" or not is_dormant_path:
            layers.speller.spell(clause, careful=True)
    return clauses


def _v1_key(dormant_key: str) -> str:
    names = action_names()
    v1_keys = {action: key for key, action in names.renamed.items()}
    return v1_keys[names.dormant_keys[dormant_key]]
