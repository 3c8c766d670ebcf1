import pytest

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.limits import Limits
from fleetmem_contracts.operations import registry
from fleetmem_gateway.domain.capacity import Capacity
from fleetmem_gateway.domain.rates import Rates
from fleetmem_gateway.domain.retries import advised, is_repeatable
from fleetmem_gateway.domain.token_claims import ClaimRules
from fleetmem_gateway.issuer import Issuer
from fleetmem_gateway.settings import SignInSettings
from fleetmem_runtime.settings import load
from fleetmem_telemetry import metrics
from tests.support.issuer import FakeIssuer


def test_a_rate_allows_a_seconds_worth_and_then_says_how_long_to_wait():
    rates = Rates(4)
    assert [rates.take("a", now=0) for _ in range(5)] == [0, 0, 0, 0, 0.25]
    assert [rates.take("a", now=0.25) for _ in range(2)] == [0, 0.25]


def test_principals_that_went_quiet_take_no_memory():
    rates = Rates(4)
    for number in range(1_000):
        rates.take(number, now=number)
    assert len(rates) == 1


def test_a_full_holder_is_refused_at_once_and_delays_no_other():
    capacity = Capacity(1)
    with capacity.place("a"), capacity.place("b"), pytest.raises(FleetmemError, match="in flight"):
        capacity.place("a").__enter__()
    with capacity.place("a"):
        pass


@pytest.mark.parametrize(
    ("name", "arguments", "safe"),
    [
        ("recall", {}, True),
        ("remember", {}, False),
        ("remember", {"idempotency_key": "k"}, True),
        ("remember_many", {"items": [{"idempotency_key": "k"}, {}]}, False),
        ("create_key", {}, False),
    ],
)
def test_an_outage_invites_a_retry_only_where_one_is_safe(name, arguments, safe):
    error = advised(FleetmemError("unavailable", "Down.", 1), is_repeatable(registry()[name], arguments))
    assert (error.retry_after is not None, "A retry is safe" in error.detail) == (safe, safe)


def test_claims_are_found_by_url_or_path_and_a_fixed_tenant_wins(monkeypatch):
    monkeypatch.setenv("FLEETMEM_OAUTH_ROLES", "cn=engineers=writer, Site Reliability = admin")
    roles = load(SignInSettings).oauth_roles
    rules = ClaimRules(
        "acme", "tenant", "https://example.com/user", "realm_access.roles", roles, "reader", None, Limits()
    )
    claims = {"tenant": "other", "rooms": ["unasked"], "https://example.com/user": "ada"}
    for held, role in (
        (["cn=engineers"], "writer"),
        (["Site Reliability"], "admin"),
        ([{}, "fleetmem:admin"], "reader"),
    ):
        caller = rules.caller(claims | {"realm_access": {"roles": held}})
        assert (caller.tenant, caller.principal, caller.role, caller.rooms) == ("acme", "ada", role, ())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ISSUER", "http://login.example"),
        ("JWKS_URL", "keys.json"),
        ("ROLES", "writer"),
        ("ROLES", "staff=boss"),
    ],
)
def test_a_bad_sign_in_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"FLEETMEM_OAUTH_{name}", value)
    with pytest.raises(FleetmemError, match=f"FLEETMEM_OAUTH_{name}"):
        load(SignInSettings)


async def test_tokens_with_unknown_keys_cannot_flood_the_issuer():
    with FakeIssuer() as fake:
        issuer = Issuer(fake.url, SignInSettings())
        assert [await issuer.keys(f"unknown-{number}") for number in range(20)] == [[]] * 20
        assert len(await issuer.keys(fake.usual_key)) == fake.key_fetches == 1


def test_a_metrics_series_are_bounded_and_nothing_goes_uncounted():
    counter = metrics.Counter("test_bound", "A label misused.", "who")
    for number in range(metrics.MAX_SERIES + 50):
        counter.add(who=str(number))
    lines = [
        line for line in metrics.exposition().decode().splitlines() if line.startswith("fleetmem_test_bound")
    ]
    assert len(lines) == metrics.MAX_SERIES + 1
    assert 'fleetmem_test_bound_total{who="other"} 50.0' in lines
