"""Facts of the terminal and the environment, which no endpoint shows, read from the programs' bundled code.

This shows the names that a program knows and the tables that it holds, but not what it does with them.
"""

import re

import pytest
from ocmigrate.opencode.environment import variables
from ocmigrate.opencode.permissions import permission_facts
from ocmigrate.opencode.translator.plugins import plugin_facts
from ocmigrate.opencode.translator.terminal import keybind_names, terminal_facts

from scripts.real.releases import V1, V2, installed

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def v1_text():
    return installed(V1).read_bytes()


@pytest.fixture(scope="module", params=V2)
def v2_text(request):
    return installed(request.param).read_bytes()


def around(text, landmark, reach):
    middle = text.index(landmark.encode())
    return text[middle - reach : middle + reach].decode("latin-1")


def variables_in(text):
    return {name.decode() for name in re.findall(rb"OPENCODE_[A-Z_]+", text)}


def test_v2_has_lost_the_unread_variables_and_kept_the_layers(v1_text, v2_text):
    unread = {name.removesuffix("*") for name in variables().unread}
    layers = set(variables().layers)
    assert (unread | layers) - variables_in(v1_text) == set()
    assert (unread | layers) & variables_in(v2_text) == layers


def test_both_versions_load_what_cannot_be_seen(v1_text, v2_text):
    assert b"loaded remote config from well-known" in v1_text
    assert b"Config.loadActiveOrgConfig" in v1_text
    assert b"Config.loadWellknown" in v2_text


def test_both_versions_have_the_managed_folders(v1_text, v2_text):
    for folder in (b'"/etc/opencode"', b'"/Library/Application Support/opencode"', b".ProgramData"):
        assert folder in v1_text
        assert folder in v2_text


def test_the_colors_are_those_of_v1s_default_dark_theme(v1_text):
    theme = around(v1_text, 'darkStep9:"#fab283"', 3000).partition('darkStep9:"#fab283"')
    theme = theme[1] + theme[2]
    for name, color in permission_facts().colors.items():
        definition = re.search(rf'\b{name}:{{dark:"(\w+)"', theme)[1]
        assert re.search(rf'\b{definition}:"(#\w+)"', theme)[1] == color


def test_v1_skips_these_packages(v1_text):
    names = ",".join(f'"{name}"' for name in plugin_facts().skipped_packages)
    assert f"=[{names}]".encode() in v1_text


def test_each_keybind_is_v1s_and_its_new_name_is_v2s(v1_text, v2_text):
    on_v1 = set(re.findall(r'([\w.]+)"?:\w+\(', around(v1_text, '"Go to first child session"', 15_000)))
    assert {*keybind_names(), *terminal_facts().keybinds.no_equivalent} - on_v1 == set()
    on_v2 = set(re.findall(r'([\w.-]+)"?:\w+\(', around(v2_text, '"session.child.first":', 20_000)))
    assert set(keybind_names().values()) - on_v2 == set()


def test_v2s_own_import_names_each_setting_and_preference(v2_text):
    words = set(re.findall(r"\w+", around(v2_text, ".thinking_visibility===void 0", 3000)))
    for key, row in terminal_facts().preferences.items():
        assert {key, *row.to.split(".")} <= words
    assert {key.partition(".")[0] for key in terminal_facts().settings} <= words
    assert terminal_facts().schema.encode() in v2_text


def test_v2_scrolls_by_the_defaults_of_the_table(v2_text):
    code = around(v2_text, "?.scroll?.acceleration)return new", 150)
    settings = terminal_facts().settings
    assert (
        int(re.search(r"scroll\.speed\);return new [\w$]+\((\d+)\)", code)[1])
        == settings["scroll_speed"].default
    )
    assert settings["scroll_acceleration.enabled"].default is False
