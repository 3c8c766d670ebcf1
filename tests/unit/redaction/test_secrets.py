import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.detectors import DATA, score
from bench.planted_texts import PROVIDERS, generate, render, templates
from fleetmem_redaction.domain.findings import Finding, replace
from fleetmem_redaction.domain.secrets import find_secrets

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
seeds = st.integers(0, 2**32).map(random.Random)
EXAMPLES = list(templates(DATA[0]))
SYNTAX = [
    "password",
    "token",
    " is ",
    "=",
    ": ",
    '"',
    "'",
    "\\",
    "\n",
    " ",
    "://",
    "@",
    "İ",
    "Bearer ",
    "a1b2c3",
]
noise = st.lists(st.sampled_from([*SYNTAX, "[REDACTED:jwt]"]) | st.text(max_size=5), max_size=8).map("".join)


@st.composite
def mixtures(draw):
    rng = draw(seeds)
    parts = draw(st.lists(st.sampled_from(EXAMPLES), max_size=4))
    return "".join(draw(noise) + render(part, rng)[0] for part in parts) + draw(noise)


def redact(text):
    return replace(text, find_secrets(text))


@pytest.mark.parametrize("template", EXAMPLES)
def test_exactly_the_secret_is_replaced_and_ordinary_text_is_not(template):
    text, secrets = render(template, random.Random(template))
    assert [found[1:] for found in find_secrets(text)] == [secret[1:] for secret in secrets]


@pytest.mark.parametrize("seed", range(3))
def test_other_languages_passwords_are_found_and_a_manuals_filler_is_not(seed):
    """One is missed: without a dictionary, a bare word after "ist" could as well be an adjective."""
    result = score(templates(DATA[3]), seed)
    assert (result.planted - result.removed, result.right, result.changed) == (1, result.findings, 0)


def test_the_replacement_names_the_kind():
    text, _ = render("postgres://app:«pw»@db.example/x and KEY=«fleetmem»", random.Random(0))
    assert redact(text) == "postgres://app:[REDACTED:password]@db.example/x and KEY=[REDACTED:fleetmem_key]"


def test_overlapping_findings_become_one_replacement():
    findings = [Finding("b", 2, 5), Finding("a", 1, 3), Finding("c", 5, 6)]
    assert replace("0123456", findings) == "0[REDACTED:a][REDACTED:c]6"


def test_a_marker_does_not_shield_what_follows_it():
    secret = generate("token", random.Random(0))
    assert secret not in redact(f"password=[REDACTED:password]{secret}")


@pytest.mark.parametrize(
    "template", ["API_TOKEN=«{alnum:9000}»", 'token: "«{alnum:9000}»"', "x://u:«{alnum:9000}»@h"]
)
def test_a_long_secret_is_replaced_to_its_end(template):
    text, [secret] = render(template, random.Random(0))
    assert [found[1:] for found in find_secrets(text)] == [secret[1:]]


@pytest.mark.parametrize("unit", ["a", "a=", "://", "-----BEGIN", '"', " ", "eyJ", "\\", "key", "\ud800"])
def test_a_secret_is_found_after_a_long_hostile_run(unit):
    run = unit * (200_000 // len(unit))
    assert redact(f"{run}\n{generate('github', random.Random(0))}") == f"{run}\n[REDACTED:github_token]"


def test_the_benchmark_counts_misses_and_false_alarms():
    result = score(["«github»", "«plain»", "‹github›", "hello"], seed=0)
    assert (result.removed, result.planted, result.right, result.findings) == (1, 2, 1, 2)
    assert (result.changed, result.ordinary) == (1, 2)


@seeded
@given(noise, st.sampled_from(sorted(PROVIDERS)), noise, st.sampled_from(" \n\"'=(/"), seeds)
def test_a_providers_secret_never_survives_its_surroundings(before, shape, after, edge, rng):
    secret = generate(shape, rng)
    redacted = redact(before + edge + secret + edge + after)
    assert not any(secret[i : i + 12] in redacted for i in range(len(secret) - 11))


@seeded
@given(noise, st.sampled_from([each for each in EXAMPLES if "«" in each]), noise, seeds)
def test_a_secret_in_context_never_survives_other_lines(before, template, after, rng):
    text, secrets = render(template, rng)
    redacted = redact(f"{before}\n{text}\n{after}")
    assert not any(text[secret.start : secret.end] in redacted for secret in secrets)


@seeded
@given(mixtures())
def test_redacted_text_has_no_findings(text):
    assert find_secrets(redact(text)) == []


@seeded
@given(mixtures())
def test_text_outside_findings_is_unchanged(text):
    restored, position = redact(text), 0
    for kind, start, end in find_secrets(text):
        assert position <= start < end <= len(text)
        restored = restored[:start] + text[start:end] + restored[start:].removeprefix(f"[REDACTED:{kind}]")
        position = end
    assert restored == text
