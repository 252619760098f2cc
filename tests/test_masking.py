import re
from itertools import product

import pytest
from ocmigrate import masking
from ocmigrate.findings import Finding
from ocmigrate.masking import mask_text, show

SECRET = "hunter2hunter2hunter2"


@pytest.mark.parametrize(
    "text",
    [
        "sk-ant-{}",
        "ghp_{}",
        "npm_{}",
        "AIza{}",
        "https://example.com/mcp/{0}{0}/sse",
        "https://user:{}@example.com",
        "https://user:p@{}@example.com",
        "git+https://{}@example.com/x.git",
        "https://example.com/?exaApiKey={}&x=1",
        "https://example.com/?key={}",
        "curl -H 'Authorization: Bearer {}'",
        "curl -H 'authorization: token {}'",
        "curl -H 'X-Api-Key: {}' *",
        "curl -u me:{} *",
        "tool --api-key {}",
        '["--access-token", "{}"]',
        "PGPASSWORD={} psql",
        'API_KEY=\\"{}\\" run',
        '{{"clientSecret": "a \\" {}"}}',
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_secrets_in_text_are_masked(text):
    masked = mask_text(text.format(SECRET))
    assert "hunter2" not in masked
    assert mask_text(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Basic configuration for the npm-publish-release-agent and task-decomposition-agent",
        "xai-grok-code-fast-reasoning, claude-sonnet-4-5-20250929",
        "ssh://git@example.com:22/x.git and https://example.com:8080/@scope/name",
        "Authorization: Bearer {env:TOKEN}, --token $TOKEN, ?key={env:KEY}",
        '{"*.secret": "deny", "apiKey": "{file:./key}"}',
        "Delete the key: it does nothing.",
    ],
)
def test_ordinary_text_stays(text):
    assert mask_text(text) == text


@pytest.mark.parametrize(
    ("field", "value", "shown"),
    [
        ("provider.p.options.apiKey", "x", '"***"'),
        (
            "provider.p.options",
            {"accessKey": "x", "password": 1234},
            '{"accessKey": "***", "password": "***"}',
        ),
        ("mcp.m.headers.X.Custom", "x", '"***"'),
        (
            "mcp.m",
            {"environment": {"A": "x", "B": "{env:B}"}},
            '{"environment": {"A": "***", "B": "{env:B}"}}',
        ),
        (
            "agent.a.options",
            {"maxTokens": 4000, "setCacheKey": True},
            '{"maxTokens": 4000, "setCacheKey": true}',
        ),
        ("permission.read", {"secrets/*": "deny"}, '{"secrets/*": "deny"}'),
    ],
)
def test_values_are_masked_by_their_place(field, value, shown):
    assert show(value, field) == shown


def test_a_finding_masks_whatever_it_is_given():
    finding = Finding("write-failed", "f", 1, f"bash.token={SECRET}", f"token={SECRET}", f"token={SECRET}")
    assert SECRET not in f"{finding.field} {finding.message}"


@pytest.mark.parametrize(
    "form", ["{}={}", "x?{}={}", "tool --{} {}", '["--{}", "{}"]', '"{}": "{}"', '{}:"{}"']
)
def test_no_cue_hides_a_word_that_a_form_would_match(form):
    words = [*re.findall("[a-z]{2,}", masking._WORD + masking._SECRET_NAME), "password", "passwd", "sig"]
    for word, (start, end) in product(words, [("", ""), ("api_", ""), ("my-", "s")]):
        name = start + word + end
        text = expected = form.format(name, SECRET)
        for each in masking._FORMS:
            expected = re.sub(f"({each.lead})({each.secret})", r"\1***", expected)
        assert mask_text(text) == expected
        assert masking._is_secret_name(name) == bool(re.search(masking._SECRET_NAME, name))


@pytest.mark.parametrize(("length", "is_masked"), [(31, False), (32, True)])
@pytest.mark.parametrize("before", ["", "é", "path/", "\udc80"])
def test_a_long_run_of_letters_and_digits_is_masked_whatever_precedes_it(before, length, is_masked):
    run = ("a1B2" * 8)[:length]
    assert (run not in mask_text(before + run)) == is_masked
