"""`verify` from end to end: read, copy, start OpenCode, try every rule, clean up."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..checks.search import NotProven
from ..disk.files import DiskFiles
from ..disk.reading.load import load_setup
from ..findings import Finding
from ..models.rules import Reading, is_internal
from ..opencode.behaviours import REPEATS
from ..opencode.permissions import permission_facts
from ..opencode.releases import Release, UnknownReleaseError, v2_release
from ..opencode.sources import variable_of
from ..plans import Change, Options, Target
from ..run.coverage import coverage_findings
from ..run.verifications import Trial, Verification
from ..setups import Setup
from ..translate.generated.faults import code_findings
from .examiner import HELPER_CONFIG, Examiner
from .guard_trials import with_guard_trials
from .model import ScriptedModel
from .on_v1 import examiner as on_v1
from .on_v1.server import V1Server
from .own_guards import HELPER, code_left_out
from .plugin_checks import PluginCheck
from .program import version_of
from .scratch import Scratch
from .server import LiveError
from .standin import StandIn
from .tools import HarmlessCalls, add_skill
from .trials import Trials
from .v2 import V2Server


@dataclass(frozen=True)
class VerifyRequest:
    program: Path
    options: Options
    planned: bool = False
    thorough: bool = False
    with_plugins: bool = False
    progress: Callable[[int, int], None] = lambda done, total: None


def verify_target(target: Target, request: VerifyRequest) -> Verification:
    """Raises LiveError if OpenCode cannot be made to answer."""
    result = Verification(target.root, request.planned)
    written, result.findings = load_setup(target, request.options)
    subject = written
    changes: Sequence[Change] = ()
    if request.planned:
        from ..run.planning import plan_target

        plan = plan_target(target, request.options)
        result.findings = [finding for finding in plan.findings if finding.kind.stops]
        changes = plan.changes
        subject, _ = load_setup(target, request.options, changes)
    result.findings = [finding for finding in result.findings if not _is_unreadable_command(finding)]
    if any(finding.kind.stops == "project" for finding in result.findings):
        return result
    result.findings += coverage_findings(written, written.unproved)
    with tempfile.TemporaryDirectory(prefix="ocmigrate-verify-") as folder, ScriptedModel() as model:
        scratch = Scratch(Path(folder).resolve(), subject, DiskFiles(target, changes))
        version = version_of(request.program, scratch.home)
        as_written = scratch.setup
        if changes:
            as_written = scratch.mirrored(written)
        with _errors_explained(scratch, result):
            if version.startswith("1."):
                _try_rules_on_v1(_builders(as_written, scratch, model, None), scratch, model, request, result)
            else:
                result.findings += _unread_variable(written)
                builders = _builders(as_written, scratch, model, _modelled_release(version, result))
                _try_rules(builders, scratch, model, request, result)
        for trial in result.trials:
            trial.resource = scratch.shown(trial.resource)
            trial.rule = scratch.shown(trial.rule)
    return result


def _is_unreadable_command(finding: Finding) -> bool:
    """A command has no rules, so it does not matter here that one cannot be read."""
    return finding.kind.stops == "file" and (finding.field or "").startswith("command.")


def _unread_variable(setup: Setup) -> Iterator[Finding]:
    if setup.environment.get(variable_of("permission")):
        detail = f"{variable_of('permission')} is set, and V2 does not read it."
        yield Finding("verify-variable", ".", None, None, detail, "Run `ocmigrate audit`.")


def _modelled_release(version: str, result: Verification) -> Release | None:
    try:
        return v2_release(version)
    except UnknownReleaseError as error:
        result.findings.append(Finding("verify-unknown-release", ".", None, None, str(error)))
        return None


@contextmanager
def _errors_explained(scratch: Scratch, result: Verification) -> Iterator[None]:
    try:
        yield
    except NotProven:
        raise LiveError("The patterns are too intricate to find a call for each rule.") from None
    except (KeyError, TypeError, AttributeError) as error:
        if result.version is None:
            raise
        raise LiveError(
            f"OpenCode {result.version} answered in a form that ocmigrate does not know ({error!r}). "
            "Its API has probably changed."
        ) from error
    except LiveError as error:
        raise LiveError(scratch.shown(str(error))) from error


def _builders(
    written: Setup, scratch: Scratch, model: ScriptedModel, release: Release | None
) -> list[Trials]:
    samples = {
        "shell": "echo probe",
        "read": "probe.txt",
        "edit": "probe.txt",
        "external_directory": f"{scratch.outside}/*",
        "webfetch": f"{model.url}/probe",
    }
    return [Trials(written, scratch.setup, start, samples, release) for start in written.starts]


def _try_rules(
    builders: list[Trials],
    scratch: Scratch,
    model: ScriptedModel,
    request: VerifyRequest,
    result: Verification,
) -> None:
    stand_in = StandIn(scratch.programs)
    trials = {builder: with_guard_trials(builder.build(), builder.on_v2, scratch) for builder in builders}
    for builder, own in trials.items():
        result.trials += own
        result.findings += _not_tried(builder.written.reading, builder.on_v2)
    result.findings += code_findings(scratch.setup)
    if not request.with_plugins:
        result.findings += code_left_out(scratch.setup)
    result.findings = list(dict.fromkeys(result.findings))
    scratch.fill(with_plugins=request.with_plugins)
    for name in {trial.resource for trial in result.trials if trial.action == "skill"}:
        add_skill(scratch, name)
    done = 0

    def advance(steps: int) -> None:
        nonlocal done
        done += steps
        request.progress(done, 2 * len(result.trials))

    advance(0)
    with _server(request, scratch, model, stand_in) as server:
        result.version = server.version
        for builder, own in trials.items():
            directory = scratch.folder_of(builder.start)
            reaches_model = True
            if request.with_plugins:
                check = PluginCheck(server, HarmlessCalls(scratch, model, directory), builder.start)
                _check_plugins(check, result)
                reaches_model = check.reaches_model
            result.findings += _lost_agents(builder.written.reading, server, directory, result.findings)
            for start in dict.fromkeys([builder.start, *(trial.start for trial in own)]):
                scratch.folder_of(start).mkdir(exist_ok=True)
                tools = HarmlessCalls(scratch, model, scratch.folder_of(start))
                examiner = Examiner(server, tools, stand_in, advance, request.with_plugins)
                from_there = [trial for trial in own if trial.start == start]
                examiner.ask_endpoint(from_there)
                if reaches_model:
                    examiner.make_calls(from_there, thorough=request.thorough)
    result.trials = _without_repeats(result.trials)


def _try_rules_on_v1(
    builders: list[Trials],
    scratch: Scratch,
    model: ScriptedModel,
    request: VerifyRequest,
    result: Verification,
) -> None:
    if request.with_plugins:
        raise LiveError("--with-plugins tries the bridge, and so needs OpenCode 2.")
    stand_in = StandIn(scratch.programs)
    scratch.fill(with_plugins=False)
    config = scratch.over_top_layers({**model.config(), "shell": str(stand_in.shell), **on_v1.CONFIG})
    environment = _environment(request, scratch, stand_in)
    if rules := scratch.setup.environment.get(variable_of("permission")):
        environment[variable_of("permission")] = rules
    tools = HarmlessCalls(scratch, model, scratch.project)
    with V1Server(request.program, scratch.home, config=config, environment=environment) as server:
        result.version = server.version
        for done, builder in enumerate(builders):
            request.progress(done, len(builders))
            trials = builder.build(version=1)
            examiner = on_v1.V1Examiner(server, tools, stand_in, scratch.folder_of(builder.start))
            examiner.read_rules(trials)
            examiner.make_calls(trials, thorough=request.thorough)
            result.trials += trials
    result.trials = _without_repeats(result.trials)


def _server(request: VerifyRequest, scratch: Scratch, model: ScriptedModel, stand_in: StandIn) -> V2Server:
    config = {
        **model.config(),
        "shell": str(stand_in.shell),
        "snapshots": False,
        "agents": {HELPER: HELPER_CONFIG},
        # At the usual depth of 1, a subagent's own rules for delegating would never be consulted.
        "experimental": {"subagent_depth": 2},
    }
    config = scratch.over_top_layers(config)
    environment = _environment(request, scratch, stand_in)
    return V2Server(request.program, scratch.home, config=config, environment=environment)


def _environment(request: VerifyRequest, scratch: Scratch, stand_in: StandIn) -> dict[str, str]:
    return {
        **scratch.variables(),
        "SHELL": str(stand_in.shell),
        "PATH": os.pathsep.join([str(stand_in.search_path), os.environ.get("PATH", os.defpath)]),
        "npm_config_offline": str(not request.with_plugins).lower(),
    }


def _not_tried(reading: Reading, on_v2: Reading) -> Iterator[Finding]:
    """So that a pass is not taken to cover restrictions for which V2 makes no check at all."""
    no_form = permission_facts().no_form
    for rule in (rule for agent in reading.agents.values() for rule in agent.rules):
        if rule.action == "doom_loop" and REPEATS in on_v2.guards:
            continue
        if rule.file and rule.action in no_form and rule.effect != "allow":
            detail = f"{rule} was not tried."
            yield Finding("no-form", rule.file, rule.line, rule.field, detail, no_form[rule.action])


def _lost_agents(reading: Reading, server: V2Server, directory: Path, known: list[Finding]) -> list[Finding]:
    loaded = server.agents(directory)
    lost = (
        Finding("verify-agent-lost", *agent.where, f"OpenCode {server.version} has no agent {name}.")
        for name, agent in reading.agents.items()
        if name not in loaded and agent.definitions and not is_internal(name)
    )
    return [finding for finding in lost if finding not in known]


def _check_plugins(check: PluginCheck, result: Verification) -> None:
    check.make_calls()
    result.ordinary_calls += check.calls
    result.findings += check.findings()
    result.plugins = list(dict.fromkeys([*(result.plugins or ()), *check.states()]))


def _without_repeats(trials: list[Trial]) -> list[Trial]:
    """A nested start folder repeats most of its parent's rows."""
    rows: dict[tuple[object, ...], Trial] = {}
    for trial in trials:
        rows.setdefault(
            (trial.agent, trial.action, trial.resource, trial.rule, trial.file, trial.observed), trial
        )
    return list(rows.values())
