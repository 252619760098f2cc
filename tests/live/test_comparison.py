"""Random set-ups on the real programs, and evidence that each check can fail."""

from dataclasses import replace

import pytest

from scripts.comparison import models, run
from scripts.comparison.features.drawing import random_case
from scripts.comparison.migration import Case
from scripts.comparison.trees import Project, plain_setup
from scripts.real import releases

NEWEST = releases.V2[:1]
SEEDS = (1, 2, 3, 4, 5, 6, 7, 8, 10)
# Twin files, a global agent without a mode, and rules that a guard holds only in part.
TANGLED_SEEDS = (701, 966)
TRAPS = Project({
    "opencode.json": b'{"permission": {"bash": {"*": "allow", "rm *": "deny"}}}',
    "opencode.jsonc": b'// The team asks.\n{"permission": {"bash": {"*": "ask"}}}',
    ".opencode/agent/x.md": b"---\nmodel: sonnet\n---\nLost.\n",
    ".opencode/agent/y.md": b"---\ndescription: d\n---\nPrimary.\n",
    ".opencode/command/c.md": b"---\nmodel: sonnet\n---\nLost.\n",
})  # fmt: skip
# With the variables of the random ones, so that it shares their servers.
SETUP = replace(plain_setup({}, TRAPS), unseen_variables=random_case(0).setup.unseen_variables)
TRAPPED = Case("trapped", SETUP, {"assume_v1": True})


@pytest.fixture(scope="module")
def cache(opencode, tmp_path_factory):
    for version in (releases.V1, *NEWEST):
        opencode(version)
    return tmp_path_factory.mktemp("answers")


@pytest.fixture(scope="module")
def tally(cache):
    """One round for all tests, because each new round has to start the servers."""
    cases = [TRAPPED, *(random_case(seed, features=()) for seed in SEEDS)]
    return run.compare(cases, run.Method(cache, v2=NEWEST))


@pytest.fixture(scope="module")
def kept_tally(cache):
    """Made before a test gets its scratch home, in which the programs would be fetched again."""
    cases = [random_case(seed) for seed in TANGLED_SEEDS]
    return run.compare(cases, run.Method(cache, ["migration"], NEWEST, keep_v1=True))


@pytest.fixture
def faults_of(cache, tally):
    def faults(check):
        return {kind for kind, *_ in run.compare([TRAPPED], run.Method(cache, [check], NEWEST)).faults}

    return faults


def test_the_models_the_audit_and_the_migration_agree_with_the_real_programs(tally):
    assert tally.faults == []
    assert tally.counts["set-ups compared"] == 1 + len(SEEDS)
    assert tally.counts["unmigrated: rules that V2 widens"] > 0


def test_tangled_layers_that_keep_v1_stay_as_they_were_there(kept_tally):
    assert (kept_tally.faults, kept_tally.counts["set-ups compared"]) == ([], len(TANGLED_SEEDS))


def test_a_rerun_asks_the_real_programs_nothing(cache, tally):
    again = run.compare([random_case(SEEDS[0], features=())], run.Method(cache, v2=NEWEST))
    assert again.counts["set-ups compared"] == 1
    assert again.counts["answers that were not in the cache"] == 0


def test_a_migration_that_does_nothing_is_caught(faults_of, monkeypatch):
    real = run.migrate
    monkeypatch.setattr(run, "migrate", lambda *given: replace(real(*given), after=SETUP))
    assert faults_of("migration") == {"wider decision", "lost agent", "lost command", "changed mode"}


def test_an_audit_that_finds_nothing_is_caught(faults_of, monkeypatch):
    monkeypatch.setattr(run, "audit", lambda *_, **__: [])
    missed = ("a wider decision", "agent-lost", "agent-not-spawnable")
    assert faults_of("audit") == {f"audit misses {what}" for what in missed}


def test_a_wrong_model_is_caught(faults_of, monkeypatch):
    monkeypatch.setattr(models, "read_v2", lambda setup, *_: models.read_v1(setup))
    assert faults_of("models") == {"model"}
