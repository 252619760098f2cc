"""`verify` on files that `--keep-v1` has written, with either version."""

import json
import os

import pytest

from tests.live.verify.verify_support import User
from tests.support import write_tree

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in shell needs /bin/sh")
RULES = {"bash": {"*": "ask", "rm *": "deny", "ls": "allow"}, "read": {"secrets/*": "deny"}, "edit": "ask"}
# For `disabled` V2 reads the header as native, and ignores `permission`. Only the guard can hold that.
HELD = "---\nmode: primary\ndisabled: false\npermission:\n  webfetch: deny\n---\nA.\n"


@pytest.fixture
def user(tmp_path):
    user = User(tmp_path)
    write_tree(user.project, {"opencode.json": {"permission": RULES}, ".opencode/agents/a.md": HELD})
    return user


def real_calls(report, agent):
    calls = [call for call in report["calls"] if call["agent"] == agent and call["tool_call"]]
    return {(call["action"], call["tool_call"]) for call in calls}


def test_v1_decides_the_kept_files_as_written(user, v1_program):
    assert user.run("--keep-v1", "--write").returncode == 0
    code, report = user.verify(v1_program)
    assert (code, report["opencode"]) == (0, "1.19.5")
    shell = {("bash", effect) for effect in ("allow", "ask", "deny")}
    files = {("read", "deny"), ("edit", "ask"), ("external_directory", "ask")}
    assert real_calls(report, "a") == {*shell, *files, ("webfetch", "deny")}


def test_a_deny_that_v1_never_enforced_fails_there(user, v1_program):
    write_tree(user.project, {"opencode.json": {"permission": {"read": {"~/keys/*": "deny"}}}})
    code, report = user.verify(v1_program)
    failed = {(call["action"], call["observed"]) for call in report["calls"] if not call["passed"]}
    assert (code, failed) == (1, {("read", "allow")})


def test_v1_is_said_to_refuse_native_files(user, v1_program):
    user.migrate()
    done = user.run("verify", "--opencode", v1_program)
    assert (done.returncode, "refuses these files" in done.stderr) == (2, True)


def test_on_v2_the_guard_refuses_a_real_call_that_only_it_holds(user, v2_program):
    assert user.verify(v2_program, "--planned", "--keep-v1")[0] == 0
    assert user.run("--keep-v1", "--write").returncode == 0
    code, report = user.verify(v2_program)
    held = [call for call in report["calls"] if call["guard"] == "guard-v1-rules"]
    assert code == 0
    if report["opencode"] == "2.2.5":  # The older release reads that header as V1's.
        assert [(call["action"], call["tool_call"]) for call in held] == [("webfetch", "deny")]


def test_explain_names_the_guards_rule(user):
    user.run("--keep-v1", "--write")
    assert user.run("explain", "a", "webfetch", "https://example.com", "--expect", "deny").returncode == 0


@pytest.mark.parametrize("flags", [(), ("--with-plugins",)])
def test_rules_that_the_guard_holds_for_all_agents_spare_the_control_call(tmp_path, v2_program, flags):
    user = User(tmp_path)
    write_tree(user.project, {"opencode.json": {"permission": RULES}, ".opencode/agents/a.md": HELD})
    user.run("--keep-v1", "--write")
    listed = user.project / ".opencode/v1-bridge/behaviours/behaviours.json"
    data = json.loads(listed.read_text())
    everything = [{"action": "*", "resource": "*", "effect": "ask"}]
    unaffected = dict.fromkeys(("build", "plan", "general", "explore"), ())
    data["guard-v1-rules"] = {"agents": unaffected | data["guard-v1-rules"]["agents"], "others": everything}
    listed.write_text(json.dumps(data))
    assert user.verify(v2_program, *flags)[0] == 0
