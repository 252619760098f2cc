"""Headers are read as OpenCode reads them, and migrated with their other bytes kept."""

import pytest
from ocmigrate.syntax.documents import parse_document
from ocmigrate.syntax.tree import ParseError, Unsupported

from tests.support import read_tree

AGENT = ".opencode/agents/a.md"
OLD_RULE = "permission:\n  bash: deny\n"
NEW_RULE = 'permissions:\n  - action: shell\n    resource: "*"\n    effect: deny\n'
DESCRIPTIONS = {
    "tab in a block": ("description: |\n  \tReviews\n", "\tReviews\n"),
    "folded": ("description: >- # why\n  a\n  b\n\n    c\n  d\n", "a b\n\n  c\nd"),
    "kept breaks": ("description: |+\n  a\n\n", "a\n\n"),
    "surrogate escapes": ('description: "a \\ud83d\\ude00"\n', "a \U0001f600"),
    "bare tag": ("description: ! 12\n", "12"),
    "string tag": ("description: !!str true\n", "true"),
    "line of a tab": ("description: a\n\t\n", "a"),
    "tab after the colon": ("description:\ta\n", "a"),
    "dot in an anchor": ("description: &review.text a\n", "a"),
    "alias": ("color: &c '#ff0000'\ndescription: *c\n", "#ff0000"),
    "explicit key": ("? description\n: a\n", "a"),
    "plain lines": ("description: a\n  b\n\n  c\n", "a b\nc"),
    "unindented quoted lines": ('description: "a\nb"\n', "a b"),
    "delete in quotes": ('description: "a\x7f"\n', "a\x7f"),
    "line separator": ("description: a\u2028b\n", "a\u2028b"),
    "colon": ("description: Use when: asked # always\n", "Use when: asked # always"),
    "colon and a second paragraph": ("description: When: a.\n\n  Never b.\n", "When: a.\n\nNever b."),
    "stray byte": ("description: caf\udce9\n", "caf\udce9"),
}


def migrate(space, text):
    space.write({AGENT: text.encode("utf-8", "surrogateescape")})
    result = space.run("--write", "--v2-defaults", "--format", "json")
    return result, read_tree(space.project)[AGENT].decode("utf-8", "surrogateescape")


@pytest.mark.parametrize("kind", DESCRIPTIONS)
def test_a_header_that_opencode_reads_is_migrated_with_its_other_bytes(kind, space):
    lines, description = DESCRIPTIONS[kind]
    result, text = migrate(space, f"---\n{lines}mode: subagent\n{OLD_RULE}---\nThe r\udce9sum\udce9.\n")
    assert result.code == 0, result.out
    assert text == f"---\n{lines}mode: subagent\n{NEW_RULE}---\nThe r\udce9sum\udce9.\n"
    assert parse_document(text, markdown=True).root.value_at("description") == description


@pytest.mark.parametrize(
    "lines", ["tags:\n-\treview\n", "k" * 1100 + ": 1\n", "about:\n\tauthor: x\n"], ids=len
)
def test_an_odd_unknown_key_is_set_aside(lines, space):
    result, text = migrate(space, f"---\n{lines}mode: subagent\n{OLD_RULE}---\n")
    assert result.code == 0, result.out
    assert list(parse_document(text, markdown=True).root.plain()) == ["mode", "permissions"]
    assert all(word in text for word in lines.split())


def test_a_question_mark_in_a_flow_map_belongs_to_the_pattern(space):
    result, text = migrate(space, "---\nmode: all\npermission:\n  read: {?env: deny}\n---\n")
    rules = parse_document(text, markdown=True).root.value_at("permissions")
    assert (result.code, rules) == (0, [{"action": "read", "resource": "?env", "effect": "deny"}])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("---\na: 1\nb: \x1b\n---\n", 3),
        ("---\na: 1\n'a': 2\n---\n", 3),
        ("---\na: !mine b\n---\n", 2),
        ("--- \na: b: c\n---\n", 2),
        ('---json\n{"a": 1,}\n---\n', 2),
        ('---json\n{"a": 1} // b\n---\n', 2),
    ],
)
def test_what_opencode_cannot_read_is_not_read(text, line):
    with pytest.raises(ParseError) as raised:
        parse_document(text, markdown=True)
    assert not isinstance(raised.value, Unsupported)
    assert raised.value.line == line


def test_an_alias_is_written_out_when_its_anchor_goes():
    document = parse_document("---\na: &x [1]\nb: *x\n---\n", markdown=True)
    document.root.get("a").comment_out()
    assert document.render() == "---\n# a: &x [1]\nb:\n  - 1\n---\n"


def test_a_repaired_value_stays_text_when_the_need_for_the_repair_goes():
    document = parse_document("---\na: b: c\nd: {e: f}\n---\n", markdown=True)
    document.root.get("a").assign("g")
    assert document.render() == '---\na: g\nd: "{e: f}"\n---\n'


def test_a_stray_byte_in_json_moves_with_its_key():
    document = parse_document('{"caf\udce9": 1} // \udce9\n', markdown=False)
    document.root.add("b", document.root.entries[0].key)
    assert document.render() == '{"caf\udce9": 1, "b": "caf\udce9"} // \udce9\n'


def test_the_comment_of_an_empty_item_outlives_an_edit():
    document = parse_document("---\na:\n- # why\nb: 1\n---\n", markdown=True)
    document.root.members_at("a")[0].assign(2)
    assert document.render() == "---\na:\n- 2 # why\nb: 1\n---\n"


@pytest.mark.parametrize("indent", ["", "  "])
@pytest.mark.parametrize("rest", ["", "mode: all\n", "{0}  note: x\n", "{0}    more\n", "{0}# why\n{0}- x\n"])
def test_rules_in_their_usual_form_are_read_like_any_others(indent, rest):
    def places(text):
        root = parse_document(f"---\n{text}---\n", markdown=True).root
        return [(entry.field, entry.line, entry.value) for entry in root.walk()]

    rule = '{0}- action: shell\n{0}  resource: "git *"\n{0}  effect: deny\n'
    usual = f"permissions:\n{rule}{rule}{rest}".format(indent)
    assert places(usual) == places(usual.replace("action: ", "action:  "))
    assert ("permissions[1].resource", 7, "git *") in places(usual)
