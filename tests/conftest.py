"""Fixtures for the tests against real OpenCode. Using one marks a test as `live`."""

import os
from pathlib import Path

import pytest
from ocmigrate.live import releases
from ocmigrate.live.model import ScriptedModel
from ocmigrate.live.server import LiveError
from ocmigrate.live.v1 import V1Server
from ocmigrate.live.v2 import V2Server

# Taken before any test replaces HOME or PATH.
REAL_ENVIRONMENT = dict(os.environ)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "opencode" in item.fixturenames:
            item.add_marker(pytest.mark.live)


@pytest.fixture(scope="session")
def opencode():
    """A function from a version to its program."""
    problems = {}

    def program(version) -> Path:
        if version not in problems:
            with pytest.MonkeyPatch.context() as patch:
                for name in set(os.environ) - set(REAL_ENVIRONMENT):
                    patch.delenv(name)
                for name, value in REAL_ENVIRONMENT.items():
                    patch.setenv(name, value)
                try:
                    return releases.installed(version)
                except LiveError as error:
                    problems[version] = str(error)
        give_up = pytest.fail if REAL_ENVIRONMENT.get("CI") else pytest.skip
        return give_up(problems[version])

    return program


@pytest.fixture(scope="session")
def v1_program(opencode):
    return opencode(releases.V1)


@pytest.fixture(scope="session", params=releases.V2)
def v2_program(opencode, request):
    """Runs the test once for each V2 release."""
    return opencode(request.param)


@pytest.fixture(scope="session")
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture(scope="session")
def v1(v1_program, model, tmp_path_factory):
    """A shared server with an empty global folder. Give each test a directory of its own."""
    with V1Server(v1_program, tmp_path_factory.mktemp("v1-home"), config=model.config()) as server:
        yield server


@pytest.fixture(scope="session")
def v2(v2_program, model, tmp_path_factory):
    """Like `v1`, for each V2 release in turn."""
    with V2Server(v2_program, tmp_path_factory.mktemp("v2-home"), config=model.config()) as server:
        yield server
