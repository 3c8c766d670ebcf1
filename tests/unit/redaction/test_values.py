import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.planted_texts import generate
from fleetmem_contracts.events.policies import Policy
from fleetmem_contracts.hashing import Hasher
from fleetmem_contracts.messages import Unscreened
from fleetmem_redaction.domain.verdicts import judge

rng = random.Random(0)
WORD, TOKEN, GITHUB, OTHER_GITHUB = (generate(shape, rng) for shape in ("plain", "token", "github", "github"))
GONE = "[REDACTED:password]"


def redact_value(value):
    given = Unscreened(fields={"metadata": value}, origin="agent", use="memory")
    verdict = judge(given, Policy(), Hasher("key"), "tenant")
    return verdict.changed.get("metadata", value), verdict.redactions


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
    assert redact_value(value)[0] == expected


def test_ordinary_fields_keep_their_values_and_types():
    value = {
        "idempotency_key": TOKEN,
        "metadata": {"max_tokens": 4096, "tokens": 123456, "key": "retry-v2", "password": "${DB_PASSWORD}"},
        "credentials": {"type": "service_account", "ttl": 0.5},
    }
    assert redact_value(value) == (value, {})


def test_findings_are_counted_by_kind_in_every_field():
    value = {"content": f"use {GITHUB}", "tags": [GITHUB], "metadata": {"password": WORD, "token": GITHUB}}
    assert redact_value(value)[1] == {"github_token": 3, "password": 1}


def test_keys_that_redact_alike_all_survive():
    name = "[REDACTED:github_token]"
    redacted, _ = redact_value({GITHUB: 1, OTHER_GITHUB: 2, name: 3})
    assert redacted == {f"{name} (2)": 1, f"{name} (3)": 2, name: 3}


def test_the_keys_above_a_number_can_say_that_it_is_a_card():
    number = generate("visa", rng)
    value = {"card": {"number": int(number)}, "orderId": number, "shard": number}
    assert redact_value(value) == (value | {"card": {"number": "[REDACTED:card]"}}, {"card": 1})


texts = st.sampled_from(
    ["password", "token", "name", "value", "Cookie", WORD, TOKEN, GITHUB, f"a {OTHER_GITHUB}"]
)
values = st.recursive(
    st.none() | st.integers() | texts | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=4),
    max_leaves=10,
)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(values)
def test_a_redacted_value_holds_no_token_and_redacts_to_itself(value):
    once, _ = redact_value(value)
    assert "ghp_" not in json.dumps(once)
    assert redact_value(once) == (once, {})
