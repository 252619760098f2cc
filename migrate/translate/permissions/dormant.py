"""Rules that did nothing in V1. They wake only if that makes nothing wider than V1 was."""

from collections.abc import Callable, Iterator
from itertools import groupby

from ...tables import table
from .blocks import Block, Clause, flattened
from .defaults import ASK_OUTSIDE, NO_GENERAL
from .layers import Layers, built_in, keep_native, meant
from .lists import Arithmetic, Lists, Rule, grouped, joined, split
from .spelling import home_companion, is_absolute, outside_patterns

_WIDER = "As a live rule it would allow more than V1 did."


def settle_dormant_rules(layers: Layers) -> None:
    """First silence them all, which gives V1's decisions. Then wake each group against those."""
    blocks = layers.blocks()
    groups = [group for block in blocks for group in _groups(layers, block)]
    loose = [clause for block in blocks for clause in _live(block) if _is_loose_ask(clause)]
    for clause in loose:
        layers.speller.spell(clause, careful=True)
    for clause in (clause for group in groups for clause in group):
        clause.rules = clause.meaning = ()
    trial = _Trial(layers)
    for group in groups:
        _try_to_wake(trial, group)
    for clause in loose:
        if not trial.allows([clause], layers.speller.spell):
            layers.speller.spell(clause, careful=True)
    for block in blocks:
        _report_respelt(layers, block)


def _live(block: Block) -> list[Clause]:
    return [clause for clause in block.v1_clauses() if not clause.aside]


def _is_loose_ask(clause: Clause) -> bool:
    """An ask whose V2 patterns cover more than V1's did, and so could lift a deny."""
    if clause.effect in ("allow", "deny") or clause.key not in table("permissions")["actions"]:
        return False
    return any(rule.resource != clause.pattern for rule in clause.rules)


def _groups(layers: Layers, block: Block) -> Iterator[list[Clause]]:
    facts = table("permissions")
    for key, same_key in groupby(_live(block), key=lambda clause: clause.key):
        clauses = list(same_key)
        if key in facts["no_form"]:
            for clause in clauses:
                clause.set_aside(
                    "no-form" if clause.effect != "allow" else "no-form-needed", "", facts["no_form"][key]
                )
        elif key == "apply_patch" and clauses[0].form == "tools":
            for clause in clauses:
                clause.set_aside("dormant-rule", "V1 ignored it.", "To stop all edits, write an `edit` rule.")
        elif key in facts["dormant"]["keys"]:
            yield clauses
        elif key in ("read", "edit"):
            yield from ([clause] for clause in clauses if is_absolute(clause.pattern))
    if block.plural:
        yield list(flattened(block.plural))
    for key in facts["dormant"]["native"]:
        if clauses := [clause for clause in block.native if clause.key == key]:
            yield clauses


def _action(clause: Clause) -> str:
    """The V2 action that its author meant."""
    facts = table("permissions")
    return str({**facts["actions"], **facts["dormant"]["keys"]}.get(clause.key, clause.key))


def _wake(layers: Layers, clause: Clause) -> None:
    if clause.form == "native":
        keep_native(clause, _action(clause))
    elif clause.key not in table("permissions")["no_form"]:
        v1_names = {action: name for name, action in table("permissions")["actions"].items()}
        layers.speller.spell(clause, v1_names.get(_action(clause), clause.key), careful=True)


def _try_to_wake(trial: "_Trial", group: list[Clause]) -> None:
    layers, first = trial.layers, group[0]
    is_path = first.form == "permission" and first.key in ("read", "edit")
    restricts = any(clause.effect != "allow" for clause in group)
    why = ""
    if not restricts and not (is_path and _follows_path_restriction(layers, first)):
        why = "It restricts nothing, and could lift a restriction."
    elif not is_path and (rival := _rival(group)):
        why = f"{rival.entry.field} (line {rival.entry.line}) decides the same calls."
    elif not is_path and _hides_own_allows(layers, group):
        why = "Its later rules would hide its own allows."
    elif not trial.allows(group, lambda clause: _wake(layers, clause)):
        why = _WIDER
    job = layers.job
    if why:
        rules = _working_rules(group, denies_only=why == _WIDER)
        advice = (
            f"To enforce it, add to `permissions`: {'; '.join(map(str, rules))}."
            if restricts and rules
            else ""
        )
        for clause in group:
            clause.set_aside(
                "dormant-rule" if restricts else "dormant-allow", f"V1 ignored it. {why}", advice
            )
        return
    for clause in group:
        if not clause.rules:
            clause.set_aside("dormant-rule", "V1 ignored it, and V2 has no form for it.")
    restrictions = [rule for clause in group for rule in clause.rules if rule.effect != "allow"]
    job.woken.update(rule for clause in group for _, rule in clause.meaning)
    job.woken.update(restrictions)
    if restrictions:
        detail = f"V1 ignored {first.entry.field}. V2 now enforces {'; '.join(map(str, restrictions))}."
        job.report("rule-woken", first.block.draft, first.entry, detail)


def _follows_path_restriction(layers: Layers, allow: Clause) -> bool:
    """An allow for an absolute path stays only as an exception to such a restriction."""
    block = allow.block
    earlier = [] if block.agent is None else layers.merged(block.start or "", None)
    earlier = earlier + block.v1_clauses()[: block.v1_clauses().index(allow)]
    return any(
        c.key == allow.key and c.effect != "allow" and is_absolute(c.pattern) and c.rules for c in earlier
    )


def _rival(group: list[Clause]) -> Clause | None:
    """A rule of the same block that already worked, for an action that the group would decide."""
    facts = table("permissions")
    block = group[0].block
    working = [clause for clause in _live(block) if clause.key in facts["actions"]]
    working += (clause for clause in block.native if clause.key not in facts["dormant"]["native"])
    meant_actions = {_action(clause) for clause in group}
    return next((clause for clause in working if _action(clause) in meant_actions), None)


def _hides_own_allows(layers: Layers, group: list[Clause]) -> bool:
    for action in {_action(clause) for clause in group}:
        rules = tuple(Rule(action, c.pattern, c.effect) for c in group if _action(c) == action)
        later_blanket = [
            at for at, c in enumerate(group) if c.key == "*" and c.pattern == "*" and c.effect != "allow"
        ]
        winners = Arithmetic(action, layers.job.setup.home).can_win(rules)
        for at, rule in enumerate(rules):
            if rule.effect == "allow" and at not in winners and any(r.effect != "allow" for r in rules[at:]):
                return True
        if later_blanket and any(clause.effect == "allow" for clause in group[: later_blanket[-1]]):
            return True
    return False


def _working_rules(group: list[Clause], *, denies_only: bool) -> list[Rule]:
    """The group as native rules, general ones first."""
    rules = dict.fromkeys(Rule(_action(clause), clause.pattern, clause.effect) for clause in group)
    ordered = sorted(rules, key=lambda rule: (rule.action != "*", rule.resource != "*"))
    return [rule for rule in ordered if rule.effect == "deny" or not denies_only]


def _report_respelt(layers: Layers, block: Block) -> None:
    job = layers.job
    for clause in _live(block):
        respelt = "; ".join(str(rule) for rule in clause.rules if rule.resource != clause.pattern)
        if clause.key == "bash" and home_companion(clause.pattern):
            job.woken.update(clause.rules)
            also = (
                f" {respelt} covers the absolute spelling."
                if respelt
                else " The absolute spelling is not covered."
            )
            job.report(
                "home-in-shell", block.draft, clause.entry, f'"{clause.pattern}" now matches as typed.{also}'
            )
        elif clause.key in ("read", "edit") and clause.pattern.startswith("../"):
            if not clause.rules:
                clause.set_aside("parent-path", "V2 names files outside the project by their absolute path.")
            elif [rule.resource for rule in clause.rules] != outside_patterns(clause.pattern, "allow"):
                job.woken.update(clause.rules)
                detail = f'"{clause.pattern}" becomes {respelt}, which covers more folders.'
                job.report("parent-path", block.draft, clause.entry, detail)


class _Trial:
    """Tries a change against the decisions that the lists gave while all dormant rules were silent."""

    def __init__(self, layers: Layers) -> None:
        self.layers = layers
        self._silent = {c: c.meaning for b in layers.blocks() for c in (*b.v1_clauses(), *b.later_clauses())}

    def allows(self, clauses: list[Clause], change: Callable[[Clause], None]) -> bool:
        for clause in clauses:
            change(clause)
        block = clauses[0].block
        if all(rule.effect == "deny" for clause in clauses for _, rule in clause.meaning):
            return True
        layers, setup = self.layers, self.layers.job.setup
        actions = {action for clause in clauses for action, _ in clause.meaning}
        for start in (start for start in setup.starts if block.draft.source.place.applies_at(start)):
            for agent in [block.agent] if block.agent else (None, *layers.agents(start)):
                if agent not in table("permissions")["v2"]["internal_agents"] and self._widens(
                    start, agent, actions
                ):
                    return False
        return True

    def _widens(self, start: str, agent: str | None, actions: set[str]) -> bool:
        layers = self.layers
        for personal in {False, any(draft.personal for draft in layers.job.drafts)}:
            scopes = (None, agent) if agent else (None,)
            clauses = [
                c
                for s in scopes
                for part in (layers.merged, layers.unmerged)
                for c in part(start, s, personal=personal)
            ]
            before = grouped(pair for clause in clauses for pair in self._silent[clause])
            base: list[Lists] = [
                built_in(agent),
                split([ASK_OUTSIDE, *([NO_GENERAL] if agent == "plan" else [])]),
            ]
            after = meant(clauses)
            for action in actions:
                arithmetic = Arithmetic(action, layers.job.setup.home)
                if arithmetic.widens(joined(action, [*base, before]), joined(action, [*base, after])):
                    return True
        return False
