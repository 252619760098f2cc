"""Rules in the form that ocmigrate prints take a shorter way through the parsers and the printers."""

import pytest
from ocmigrate.syntax.documents import parse_document
from ocmigrate.syntax.limits import MAX_DEPTH
from ocmigrate.syntax.tree import Node, Unsupported

RULE = '{ "action": "shell", "resource": "git *", "effect": "deny" }'
CONFIG = f'{{\n  "permissions": [\n    {RULE}, // why\n    {RULE}\n  ],\n  "share": "manual"\n}}\n'
PARTS = {"action": "read", "resource": "*.pem", "effect": "ask"}


def test_in_json_they_are_read_like_any_others():
    def places(text):
        root = parse_document(text, markdown=False).root
        return [(entry.field, entry.line, entry.value) for entry in root.walk()]

    assert places(CONFIG) == places(CONFIG.replace('"action": ', '"action":  '))
    assert ("permissions[1].resource", 4, "git *") in places(CONFIG)


def test_an_edit_of_one_leaves_the_next_as_it_was():
    document = parse_document(CONFIG, markdown=False)
    document.root.members_at("permissions")[0].node.get("effect").assign("ask")
    assert document.render() == CONFIG.replace("deny", "ask", 1)


def test_they_count_towards_the_limit_of_nesting():
    def nested(lists):
        return '{"a": ' + "[" * lists + RULE + "]" * lists + "}"

    assert parse_document(nested(MAX_DEPTH - 2), markdown=False).root.get("a")
    with pytest.raises(Unsupported, match="nesting"):
        parse_document(nested(MAX_DEPTH - 1), markdown=False)


@pytest.mark.parametrize(
    ("text", "comment", "plain"),
    [
        (CONFIG, "// keys", '{ "action": "read", "resource": "*.pem", "effect": "ask" }\n'),
        (
            "---\npermissions:\n  - x\n---\n",
            "# keys",
            '  - action: read\n    resource: "*.pem"\n    effect: ask\n',
        ),
    ],
)
def test_a_new_one_keeps_a_comment_among_its_members(text, comment, plain):
    def with_rule(*comments):
        is_markdown = text.startswith("---")
        document = parse_document(text, markdown=is_markdown)
        rule = document.root.get("permissions").node.add(None, Node.of(PARTS, compact=not is_markdown))
        rule.node.get("resource").beside = comments
        return document.render()

    assert plain in with_rule()
    assert comment in with_rule(comment)
