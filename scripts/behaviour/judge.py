"""Migrates set-ups in turn, plays them before and after, and sorts every difference."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ocmigrate.live.server import LiveError

from scripts.behaviour import staging
from scripts.behaviour.catalogs import is_free
from scripts.behaviour.differences import Difference, differences
from scripts.behaviour.mock import Mock
from scripts.behaviour.mocked_program import MockedProgram
from scripts.behaviour.own_ways import Scene, Stock, own_way
from scripts.behaviour.plays import Play
from scripts.behaviour.reported import reporting
from scripts.comparison.answers import Observation
from scripts.comparison.differences import sides_of
from scripts.comparison.migration import Case, migrate
from scripts.comparison.reports import Report
from scripts.comparison.tally import Tally
from scripts.comparison.trees import Setup
from scripts.real import releases

_SAMPLING = ("temperature", "top_p")


def compare(cases: Sequence[Case], versions: Sequence[str], cache: Path, python: Path | None = None) -> Tally:
    """`python` is the interpreter of another ocmigrate, which migrates in this one's place."""
    cases = [replace(case, setup=staging.staged(case.setup)) for case in cases]
    providers = frozenset().union(*(staging.named_providers(case.setup) for case in cases))
    tally = Tally()
    with Mock() as mock, ExitStack() as running:
        v1, *v2 = (MockedProgram(version, mock, providers, cache) for version in (releases.V1, *versions))
        for program in (v1, *v2):
            running.callback(_close, program, tally)
        stock = {program.version: _stock(v1, program, providers) for program in v2}
        for case in cases:
            tally.counts["set-ups"] += 1
            try:
                with tally.timing("ocmigrate and the judge"):
                    _compare(case, v1, v2, stock, python, tally)
            except LiveError as error:
                tally.faults.append(("no answer from OpenCode", case.name, str(error)))
                for program in (v1, *v2):
                    _close(program, tally)
            print(f"{case.name}: {len(set(tally.faults))} faults so far", file=sys.stderr)
    tally.counts["answers that were not in the cache"] = sum(program.played for program in (v1, *v2))
    return tally


def _close(program: MockedProgram, tally: Tally) -> None:
    with tally.timing(f"OpenCode {program.version}"):
        program.close()


def _stock(v1: MockedProgram, v2: MockedProgram, providers: frozenset[str]) -> Stock:
    before: Observation = v1.play(Setup(), providers) | {"plays": [], "sent": []}
    return Stock(frozenset(before["models"]), tuple(differences(before, v2.play(Setup(), providers))))


def _compare(
    case: Case,
    v1: MockedProgram,
    v2: Sequence[MockedProgram],
    stock: dict[str, Stock],
    python: Path | None,
    tally: Tally,
) -> None:
    migration = migrate(case, python)
    if migration.failed:
        causes = ", ".join(sorted({report.code for report in migration.reports if report.stops}))
        tally.faults.append(("not migrated", case.name, causes))
        return
    sides = sides_of(case, migration)
    providers = staging.named_providers(case.setup)
    before = v1.play(sides.before, providers)
    if "V2 permissions are not supported" in before.get("refused", ""):
        tally.notes.append(("not compared, because V1 refuses its native rules", case.name, ""))
        return
    if "refused" in before:
        tally.faults.append(("V1 refuses it, and no file is reported", case.name, before["refused"]))
        return
    tally.counts["set-ups compared"] += 1
    tally.counts.update(f"turns compared: {play[0]}" for play in _played(before))
    tally.counts["turns compared, in all"] += len(_played(before))
    text = b"\n".join(sides.before.files.values()).decode("utf-8", "replace")
    for program in v2:
        after = program.play(sides.after, providers, [Play(*play) for play in before["plays"]])
        scene = Scene(before, after, stock[program.version], text)
        record(scene, migration.reports, f"{case.name} on {program.version}", tally)


def _played(v1: Observation) -> list[Play]:
    return [play for play, sent in zip(v1["plays"], v1["sent"], strict=True) if "failure" not in sent]


def record(scene: Scene, reports: Sequence[Report], name: str, tally: Tally) -> None:
    for difference in differences(scene.v1, scene.v2):
        if reason := _why_not_real(difference, scene):
            tally.counts[f"differences not judged: {reason}"] += 1
        elif way := own_way(difference, scene):
            tally.counts[f"differences by V2's own way: {way}"] += 1
        elif report := reporting(difference, scene, reports):
            tally.counts[f"differences reported by {report.code}"] += 1
            if report.code != "only-like-v1":
                tally.notes.append((f"{difference.aspect}, reported by {report.code}", name, str(difference)))
        else:
            tally.faults.append((f"silent difference, {difference.aspect}", name, str(difference)))


def _why_not_real(difference: Difference, scene: Scene) -> str | None:
    """Some turns are played otherwise than a user could."""
    turn = difference.turn
    if difference.aspect == "model" and difference.after is None and is_free(difference.name):
        return "V2 is run with its free models switched off"
    if not turn:
        return None
    if difference.aspect == "turn" and difference.after == "sent":
        return "the turn failed on V1"
    agent = scene.v1["agents"].get(turn.agent, {})
    if turn.play.kind != "agent" or agent.get("mode") != "subagent":
        return None
    is_added_on_spawning = difference.aspect == "tool" and difference.name in ("subagent", "todowrite")
    if is_added_on_spawning or difference.aspect == "subagent":
        return "a subagent was prompted, and not spawned"
    has_other_model = turn.play.model and agent.get("model")
    if has_other_model and difference.aspect == "body" and difference.name in _SAMPLING:
        return "a subagent's own model is not on offer"
    return None
