import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.detectors import generate
from fleetmem_redaction.domain.findings import Finding
from fleetmem_redaction.domain.secrets import find_secrets
from fleetmem_redaction.domain.values import redact_value

rng = random.Random(0)
WORD, TOKEN, GITHUB, OTHER_GITHUB = (generate(shape, rng) for shape in ("plain", "token", "github", "github"))
GONE = "[REDACTED:password]"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"password": WORD}, {"password": GONE}),
        ({"password": 481516}, {"password": GONE}),
        ({"passwords": [WORD, None, True]}, {"passwords": [GONE, None, True]}),
        ({"db": {"apiKey": TOKEN}}, {"db": {"apiKey": "[REDACTED:api_key]"}}),
        ({"password": {"old": WORD, "owner": "ops"}}, {"password": {"old": GONE, "owner": "ops"}}),
        ({"name": "DB_PASSWORD", "value": WORD}, {"name": "DB_PASSWORD", "value": GONE}),
        ({"Authorization": f"Bearer {WORD}-1"}, {"Authorization": "Bearer [REDACTED:authorization]"}),
        ({"Cookie": f"a=b; sid={TOKEN}"}, {"Cookie": "a=b; sid=[REDACTED:cookie]"}),
    ],
)
def test_a_value_under_a_secrets_name_is_replaced(value, expected):
    assert redact_value(value, find_secrets)[0] == expected


def test_ordinary_fields_keep_their_values_and_types():
    value = {
        "idempotency_key": TOKEN,
        "metadata": {"max_tokens": 4096, "tokens": 123456, "key": "retry-v2", "password": "${DB_PASSWORD}"},
        "credentials": {"type": "service_account", "ttl": 0.5},
    }
    assert redact_value(value, find_secrets) == (value, {})


def test_findings_are_counted_by_kind_in_every_field():
    value = {"content": f"use {GITHUB}", "tags": [GITHUB], "metadata": {"password": WORD, "token": GITHUB}}
    assert redact_value(value, find_secrets)[1] == {"github_token": 3, "password": 1}


def test_keys_that_redact_alike_all_survive():
    name = "[REDACTED:github_token]"
    redacted, _ = redact_value({GITHUB: 1, OTHER_GITHUB: 2, name: 3}, find_secrets)
    assert redacted == {f"{name} (2)": 1, f"{name} (3)": 2, name: 3}


def test_any_detector_can_be_given():
    def detect(text):
        return [Finding("email", 0, len(text))] if "@" in text else []

    assert redact_value(["a@b.example", "c"], detect) == (["[REDACTED:email]", "c"], {"email": 1})


texts = st.sampled_from(
    ["password", "token", "name", "value", "Cookie", WORD, TOKEN, GITHUB, f"a {OTHER_GITHUB}"]
)
values = st.recursive(
    st.none() | st.integers() | texts | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=4),
    max_leaves=10,
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(values)
def test_a_redacted_value_holds_no_token_and_redacts_to_itself(value):
    once, _ = redact_value(value, find_secrets)
    assert "ghp_" not in json.dumps(once)
    assert redact_value(once, find_secrets) == (once, {})
