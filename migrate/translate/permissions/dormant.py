"""Rules that did nothing in V1. They wake only if that makes nothing wider than V1 was.

A group is the dormant rules that wake together or not at all.
"""

from collections.abc import Iterator
from itertools import groupby

from ...findings import FindingData
from ...opencode.permissions import permission_facts
from ...opencode.translator.actions import action_names
from .layers import Layers
from .paths.patterns import is_absolute
from .rules.arithmetic import Arithmetic
from .rules.blocks import AsideReason, Clause, PermissionBlock, clauses_of
from .rules.lists import FILE_ACTIONS, NativeRule, Rules, in_words
from .rules.placeholders import may_be_relative
from .widening import WideningCheck

_WIDER = "As a live rule it would allow more than V1 did."


def settle_dormant_rules(layers: Layers) -> None:
    """First silence them all, which gives V1's decisions. Then wake each group against those."""
    groups: list[list[Clause]] = []
    loose_asks: list[Clause] = []
    for block in layers.blocks():
        for run in _runs_of_one_key(block):
            _set_aside_if_without_form(run)
            groups += _dormant_v1_groups(run)
        groups += _dormant_unmerged_groups(block)
        loose_asks += filter(_is_loose_ask, block.kept_v1_clauses())
    for clause in loose_asks:
        layers.speller.spell(clause, careful=True)
    for group in groups:
        for clause in group:
            clause.silence()

    check = WideningCheck(layers)
    for group in groups:
        _settle(layers, check, group)
    for clause in loose_asks:
        layers.speller.spell(clause)
        if check.widens([clause]):
            layers.speller.spell(clause, careful=True)


def _runs_of_one_key(block: PermissionBlock) -> list[list[Clause]]:
    """Neighbouring V1 rules with one key."""
    return [list(run) for _, run in groupby(block.kept_v1_clauses(), key=lambda clause: clause.key)]


def _set_aside_if_without_form(run: list[Clause]) -> None:
    no_form = permission_facts().no_form
    key = run[0].key
    if key == "doom_loop":
        return  # It becomes a native rule, which generated code reads.
    for clause in run:
        if key in no_form:
            clause.set_aside("no-form-needed", "", no_form[key])
        elif key == "apply_patch" and run[0].form == "tools":
            clause.set_aside("dormant-rule", "V1 ignored it.", "To stop all edits, write an `edit` rule.")


def _dormant_v1_groups(run: list[Clause]) -> list[list[Clause]]:
    first = run[0]
    if first.aside:
        return []
    if first.key in action_names().dormant_keys:
        return [run]
    if first.key in FILE_ACTIONS:
        return [[clause] for clause in run if _is_dormant_path(clause)]
    return []


def _is_dormant_path(clause: Clause) -> bool:
    """A restriction that a placeholder may make relative may have worked, and so stays."""
    if clause.effect != "allow" and may_be_relative(clause.pattern):
        return False
    return is_absolute(clause.pattern)


def _dormant_unmerged_groups(block: PermissionBlock) -> Iterator[list[Clause]]:
    if not block.unmerged_clauses():
        return
    plural = list(clauses_of(block.plural))
    if any("*" in clause.key and clause.effect != "allow" for clause in plural):
        yield plural  # The other keys are exceptions to that one.
    else:
        yield from (list(run) for _, run in groupby(plural, key=lambda clause: clause.key))
    yield from ([clause] for clause in block.misplaced)
    for key in action_names().dormant_native:
        clauses = [clause for clause in block.native if clause.key == key]
        if clauses:
            yield clauses


def _is_loose_ask(clause: Clause) -> bool:
    """An ask for commands or folders whose V2 patterns cover more than V1's did, and so could lift a deny."""
    if clause.effect in ("allow", "deny") or clause.key not in action_names().renamed:
        return False
    return clause.key not in FILE_ACTIONS and any(rule.resource != clause.pattern for rule in clause.rules)


def _is_path_rule(clause: Clause) -> bool:
    return clause.form == "permission" and clause.key in FILE_ACTIONS


def _restricts(group: list[Clause]) -> bool:
    return any(clause.effect != "allow" for clause in group)


def _intended_action(clause: Clause) -> str:
    """The V2 action that its author meant."""
    names = action_names()
    return names.dormant_keys.get(clause.key) or names.renamed.get(clause.key, clause.key)


def _intended_rules(clauses: list[Clause]) -> dict[str, Rules]:
    by_action: dict[str, Rules] = {}
    for clause in clauses:
        action = _intended_action(clause)
        by_action[action] = (*by_action.get(action, ()), NativeRule(action, clause.pattern, clause.effect))
    return by_action


def _settle(layers: Layers, check: WideningCheck, group: list[Clause]) -> None:
    if reason := _reason_to_stay_dormant(layers, group):
        _leave_dormant(group, reason.code, reason.why)
        return
    for clause in group:
        _wake(layers, clause)
    # Where a top-level rule would lift a built-in agent's deny, the repair repeats that deny.
    if not check.widens(group, every_agent=False):
        _announce_woken(layers, group)
    elif _restricts(group):
        _leave_dormant(group, "dormant-rule", _WIDER)
    else:
        _leave_dormant(group, "dormant-allow", _WIDER)


def _wake(layers: Layers, clause: Clause) -> None:
    action = _intended_action(clause)
    if clause.form == "native":
        clause.keep_native(action)
    elif clause.key not in permission_facts().no_form:
        v1_keys = {v2_name: v1_key for v1_key, v2_name in action_names().renamed.items()}
        layers.speller.spell(clause, v1_keys.get(action, clause.key), careful=True)


def _announce_woken(layers: Layers, group: list[Clause]) -> None:
    job, first = layers.job, group[0]
    if _is_path_rule(first):
        layers.woken_paths.update(group)
    if first.block.agent is None and any(clause.effect != "deny" for clause in group):
        layers.woken_on_top.update(group)
    woken = job.woken.setdefault(first.block.agent, set())
    restrictions: list[NativeRule] = []
    for clause in group:
        if not clause.rules:
            clause.set_aside("dormant-rule", "V1 ignored it, and V2 has no form for it.")
        restrictions += [rule for rule in clause.rules if rule.effect != "allow"]
        woken.update(rule for _, rule in clause.meaning)
    woken.update(restrictions)
    if restrictions:
        detail = f"V1 ignored {first.entry.field}. V2 now enforces {in_words(restrictions)}."
        data = FindingData(rules=tuple(restrictions))
        job.report("rule-woken", first.block.draft, first.entry, detail, data=data)


def _leave_dormant(group: list[Clause], code: str, why: str) -> None:
    rules = dict.fromkeys(
        NativeRule(_intended_action(clause), clause.pattern, clause.effect) for clause in group
    )
    suggested = sorted(
        rules, key=lambda rule: (rule.action != "*", rule.resource != "*")
    )  # General ones first.
    if why == _WIDER:
        suggested = [rule for rule in suggested if rule.effect == "deny"]
    advice = ""
    if code == "dormant-rule" and suggested:
        advice = f"To enforce it, add to `permissions`: {in_words(suggested)}."
    for clause in group:
        clause.set_aside(code, f"V1 ignored it. {why}", advice)


def _reason_to_stay_dormant(layers: Layers, group: list[Clause]) -> AsideReason | None:
    """What speaks against waking a group, short of trying it."""
    is_path_rule = _is_path_rule(group[0])
    if not _restricts(group) and not (is_path_rule and _follows_path_restriction(layers, group[0])):
        return AsideReason("dormant-allow", "It restricts nothing, and could lift a restriction.")
    if is_path_rule:
        return None
    home = layers.job.setup.home
    if rivals := _rivals(group):
        why = f"{rivals[0].entry.field} (line {rivals[0].entry.line}) decides the same calls."
        if _restricts_more(group, rivals, home):
            return AsideReason("dormant-rule", why)
        return AsideReason("rule-redundant", why)
    if _hides_own_allows(group, home):
        return AsideReason("dormant-rule", "Its later rules would hide its own allows.")
    return None


def _follows_path_restriction(layers: Layers, allow: Clause) -> bool:
    """An allow for an absolute path stays only as an exception to such a restriction."""
    block = allow.block
    own = block.v1_clauses()
    earlier = own[: own.index(allow)]
    if block.agent is not None:
        earlier += layers.merged(block.start or "", None)
    awake = [clause for clause in earlier if clause.key == allow.key and clause.rules]
    return any(clause.effect != "allow" and is_absolute(clause.pattern) for clause in awake)


def _rivals(group: list[Clause]) -> list[Clause]:
    """The rules of the same block that already worked, for an action that the group would decide."""
    block = group[0].block
    working = [clause for clause in block.kept_v1_clauses() if clause.key in action_names().renamed]
    working += [clause for clause in block.native if clause.key not in action_names().dormant_native]
    actions = {_intended_action(clause) for clause in group}
    return [clause for clause in working if _intended_action(clause) in actions]


def _restricts_more(group: list[Clause], rivals: list[Clause], home: str) -> bool:
    working = _intended_rules(rivals)
    for action, dormant in _intended_rules(group).items():
        default = (NativeRule(action, "*", "allow"),)
        if Arithmetic(action, home).widens(default + dormant, default + working.get(action, ())):
            return True
    return False


def _hides_own_allows(group: list[Clause], home: str) -> bool:
    has_allowed = False
    for clause in group:
        if clause.effect == "allow":
            has_allowed = True
        elif has_allowed and clause.key == clause.pattern == "*":
            return True
    for action, rules in _intended_rules(group).items():
        winners = Arithmetic(action, home).can_win(rules)
        for at, rule in enumerate(rules):
            is_hidden_allow = rule.effect == "allow" and at not in winners
            if is_hidden_allow and any(later.effect != "allow" for later in rules[at:]):
                return True
    return False
