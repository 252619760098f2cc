"""What the benchmark measures, each against its bound."""

import gc
import os
import re
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from random import Random
from statistics import mean, median
from string import ascii_lowercase

import ocmigrate
from ocmigrate.cli.main import OBJECTS_BETWEEN_COLLECTIONS
from ocmigrate.report.diff import render_diff

from scripts.benchmark import setups
from scripts.benchmark.bench import Bench, Build, Paired, Usage
from scripts.benchmark.guards import turn_times
from scripts.comparison.observe import Tree

_LARGEST_PUBLIC_FILE = 27_500
_GROWTH_LIMIT = 15
_FLEET_ROUNDS = 3
_copy_numbers = count()
_INTERACTING: dict[str, tuple[int, Callable[[int, str], Tree]]] = {
    "renamed agents": (25, lambda size, _: setups.renamed_agents(size)),
    "wildcard rules in each dialect": (
        8,
        lambda size, stem: setups.in_both_dialects(setups.words(stem, size), setups.words("NEW", size)),
    ),
    "wildcard rules in each of two layers": (
        8,
        lambda size, stem: setups.in_two_layers(setups.words(stem, size), setups.words("NEW", size)),
    ),
    "wildcard rules that a second layer reorders": (
        8,
        lambda size, stem: setups.reordered_in_two_layers(setups.words(stem, size)),
    ),
}
"""The smaller size, and the set-up for a size and a word."""


@dataclass(frozen=True)
class Row:
    what: str
    measured: str
    value: float
    limit: float
    unit: str = ""


def _ratio(what: str, ours: float, theirs: float, limit: float) -> Row:
    return Row(what, f"{ours:.3f} s against {theirs:.3f} s", ours / theirs, limit)


def _paired_ratio(what: str, times: Paired, limit: float) -> Row:
    return Row(what, f"{times.first:.3f} s against {times.second:.3f} s", times.ratio, limit)


def _timer(build: Build, *arguments: str | Path, codes: tuple[int, ...] = (0, 1)) -> Callable[[], float]:
    return lambda: build.run(*arguments, codes=codes).seconds


def single(bench: Bench) -> Iterator[Row]:
    tree, project = _median_project(bench)
    timer = _timer(bench.current, project, "--dry-run")
    start, ours = bench.alternating([bench.cold_start(tree), timer])
    yield _ratio(f"One project of {len(tree)} files / V2's start", ours, start, 1 / 6)
    for build in bench.builds[1:]:
        times = bench.paired(timer, _timer(build, project, "--dry-run"))
        yield _paired_ratio(f"The same project / {build.name}", times, 1)


def _median_project(bench: Bench) -> tuple[Tree, Path]:
    """The set-up of median size, or the next that has work to time."""
    by_size = sorted(bench.trees, key=lambda tree: sum(map(len, tree.values())))
    for tree in by_size[len(by_size) // 2 :]:
        project = bench.project(tree)
        if [plan.status for plan in ocmigrate.plan(project)] == ["pending"]:
            return tree, project
    sys.exit("None of the larger set-ups has anything to migrate.")


def _bulk_run(build: Build, top: Path, expected: int) -> Usage:
    usage = build.run(top, "-r", "--dry-run", codes=(0, 1, 2))
    totals = re.search(rf"^{expected:,} projects: .*", usage.stderr, re.M)
    if not totals:
        sys.exit(f"Not all {expected} set-ups were found:\n{usage.stderr[-2000:]}")
    print(f"{build.name}: {totals[0]}", file=sys.stderr)
    return usage


def fleet(bench: Bench) -> Iterator[Row]:
    size = bench.fleet_size
    folder = setups.write_fleet(bench.folder(), bench.trees, range(size))
    os.sync()
    warm_loads = []
    times: dict[Build, list[float]] = {build: [] for build in bench.builds}
    # There and back again, with V2 at the turn, so that the machine's drift meets all alike.
    for _ in range(_FLEET_ROUNDS):
        for build in bench.builds:
            times[build].append(_bulk_run(build, folder, size).seconds)
        warm_loads.append(bench.warm_load())
        for build in reversed(bench.builds):
            times[build].append(_bulk_run(build, folder, size).seconds)
    warm = median(warm_loads)
    ours = median(times.pop(bench.current))
    yield _ratio(f"Each of {size:,} set-ups / a warm V2's load of one", ours / size, warm, 1 / 20)
    for build, seconds in times.items():
        yield _ratio(f"The same {size:,} / {build.name}", ours, median(seconds), 1)


def large_fleet(bench: Bench) -> Iterator[Row]:
    size, folder = bench.fleet_size, bench.folder()
    tenths = []
    for first in range(0, 10 * size, size):
        tenths.append(setups.write_fleet(folder / str(first), bench.trees, range(first, first + size)))
    os.sync()
    # Both sides then do the same work for as long, so that the machine's drift meets them alike.
    small = [_bulk_run(bench.current, tenth, size) for tenth in tenths[:5]]
    large = _bulk_run(bench.current, folder, 10 * size)
    small += [_bulk_run(bench.current, tenth, size) for tenth in tenths[5:]]
    yield _ratio(f"{10 * size:,} set-ups / {size:,}", large.seconds, mean(run.seconds for run in small), 11)
    measured = f"{small[0].megabytes:.0f} MB at {size:,}"
    yield Row(f"Largest process at {10 * size:,}", measured, large.megabytes, 300, " MB")


def proof(bench: Bench) -> Iterator[Row]:
    tree = setups.with_rules(agents=1, rules_each=300)
    project = bench.project(tree)
    if not ocmigrate.plan(project)[0].proved:
        sys.exit("The 300-rule agent was not proved.")
    ours, start = bench.alternating([_timer(bench.current, project, "--dry-run"), bench.cold_start(tree)])
    yield _ratio("A 300-rule agent, whole process / V2's start", ours, start, 1)


def verify(bench: Bench) -> Iterator[Row]:
    tree = setups.with_rules(agents=10, rules_each=20)
    project = bench.project(tree)
    bench.current.run(project, "--write", codes=(0,))
    timer = _timer(bench.current, "verify", project, "--no-global", "--opencode", bench.program, codes=(0,))
    ours, start = bench.alternating([timer, bench.cold_start(tree)])
    yield _ratio("`verify` of 10 agents and 200 rules / V2's start", ours, start, 15)


def scaling(bench: Bench) -> Iterator[Row]:
    """Measured inside this process, where no start-up time hides the growth."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)  # As the command does.
    usual = setups.large_files(_LARGEST_PUBLIC_FILE)
    tenfold = setups.large_files(10 * _LARGEST_PUBLIC_FILE)
    for name in usual:
        timers = [partial(_planning_seconds, bench, trees[name]) for trees in (tenfold, usual)]
        large, small = bench.alternating(timers)
        yield _ratio(f"Time at ten times the size: {name}", large, small, _GROWTH_LIMIT)
        large, small = _planning_megabytes(bench, tenfold[name]), _planning_megabytes(bench, usual[name])
        measured = f"{large:.1f} MB against {small:.1f} MB"
        yield Row(f"Memory at ten times the size: {name}", measured, large / small, _GROWTH_LIMIT)


def growth(bench: Bench) -> Iterator[Row]:
    """Inputs in which each part bears on every other."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    for name, (size, tree_of) in _INTERACTING.items():
        timers = [partial(_fresh_seconds, bench, tree_of, number) for number in (10 * size, size)]
        large, small = bench.alternating(timers)
        yield _ratio(f"{10 * size} / {size} {name}", large, small, _GROWTH_LIMIT)

    project = bench.project(setups.in_both_dialects(setups.tangled(1, 300), setups.tangled(2, 300)))
    started = time.process_time()
    (plan,) = ocmigrate.plan(project)
    seconds = time.process_time() - started
    if "not-proven" not in [finding.code for finding in plan.findings]:
        sys.exit("The proof did not give up on the tangled patterns.")
    yield Row("A proof that gives up", "300 tangled patterns in each dialect", seconds, 5, " s")


def _fresh_seconds(bench: Bench, tree_of: Callable[[int, str], Tree], size: int) -> float:
    """With words that no earlier run had, so that no cache can answer."""
    stem = "".join(Random(next(_copy_numbers)).sample(ascii_lowercase, 3))
    return _planning_seconds(bench, tree_of(size, stem))


def _planning_seconds(bench: Bench, tree: Tree) -> float:
    project = bench.project(setups.distinct(tree, next(_copy_numbers)))
    started = time.process_time()
    (plan,) = ocmigrate.plan(project)
    if plan.status != "pending":
        sys.exit(f"A large input was not migrated: {plan.findings[0].message}")
    render_diff(plan.changes, project)
    gc.collect(0)  # A small plan would leave its garbage for the next one to pay for.
    return time.process_time() - started


def _planning_megabytes(bench: Bench, tree: Tree) -> float:
    tracemalloc.start()
    _planning_seconds(bench, tree)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def guards(bench: Bench) -> Iterator[Row]:
    what = "A V2 turn of 20 tool calls, with all generated code / with none"
    yield _paired_ratio(what, turn_times(bench), 1.05)


PARTS = {part.__name__: part for part in (single, fleet, large_fleet, proof, verify, scaling, growth, guards)}
