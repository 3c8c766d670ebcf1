"""Any run of commands keeps the rules that the decisions exist for."""

from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.erasures import Erasure
from fleetmem_contracts.events.spaces import Space
from fleetmem_contracts.events.usefulness import Opinion, Usefulness
from fleetmem_contracts.operations.writing import Remember
from fleetmem_contracts.recall_ids import Recollection
from fleetmem_ingest.domain import drafts, erasures, memories, trust, usefulness

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)
START = datetime(2026, 1, 1, tzinfo=UTC)
SPACE = Space(id="0" * 16, name="notes", owner="author")
ID = f"m_{SPACE.id}{'1' * 20}"
CALLERS = [
    Caller(tenant="t", principal=principal, role=role)
    for principal in ("author", "other")
    for role in ("writer", "reviewer")
]
ERASURE = Erasure(id="e", requested_by="author", requested_at=START, memory=ID, before=0)


def draft(caller, now):
    return drafts.draft(ID, SPACE, caller, Remember(content="secret plan", tags=["secret"]), now)


COMMANDS = {
    "record": lambda memory, caller, now: memories.record(memory, 1, draft(caller, now)),
    "supersede": lambda memory, caller, now: memories.supersede(memory, caller, f"m{now}", now, "secret"),
    "retract": lambda memory, caller, now: memories.retract(memory, caller, "secret"),
    "restore": lambda memory, caller, now: memories.restore(memory, caller, None),
    "reject": lambda memory, caller, now: trust.reject(memory, caller, "secret"),
    "approve": lambda memory, caller, now: trust.approve(memory, caller, None, None),
    "release": lambda memory, caller, now: trust.release(memory, caller, None, None),
    "quarantine": lambda memory, caller, now: trust.quarantine(memory, None),
    "erase": lambda memory, caller, now: erasures.erase(memory, ID, None, ERASURE),
}
runs = st.lists(st.tuples(st.sampled_from(list(COMMANDS)), st.sampled_from(CALLERS)), max_size=15)


def steps(run):
    """Each command that changed something: its name, its caller, the time, and the states before and after."""
    memory = draft(CALLERS[0], START)
    for day, (name, caller) in enumerate(run, 1):
        now = START + timedelta(days=day)
        try:
            change = COMMANDS[name](memory, caller, now)
        except FleetmemError:
            continue
        if change:
            yield name, caller, now, memory, change.state
            memory = change.state


@seeded
@given(runs)
def test_a_command_that_is_repeated_changes_nothing_more(run):
    for name, caller, now, _, after in steps(run):
        assert COMMANDS[name](after, caller, now) is None


@seeded
@given(runs)
def test_only_the_right_caller_changes_a_memory(run):
    for name, caller, _, before, after in steps(run):
        if name in ("supersede", "retract", "restore", "reject"):
            assert caller.principal == before.author or caller.has("reviewer")
        if after.trust == "verified" != before.trust:
            assert caller.principal != before.author
        if before.trust == "rejected" and name != "erase":
            assert (name, caller.has("reviewer")) == ("restore", True)
        if before.trust == "quarantined" != after.trust:
            assert name in ("approve", "release", "reject", "erase")


@seeded
@given(runs)
def test_text_never_changes_and_an_erasure_keeps_none(run):
    for name, _, _, before, after in steps(run):
        if name == "erase":
            assert "secret" not in after.model_dump_json()
        elif name != "record":
            assert before.status != "erased"
            assert after.body == before.body
            assert before.superseded_by in (None, after.superseded_by)
            assert after.valid_from <= (after.valid_until or after.valid_from)


@seeded
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 40), st.floats(-1, 1)), max_size=80))
def test_a_recall_counts_once_and_usefulness_is_bounded(reports):
    state, counted = None, []
    for principal, number, outcome in reports:
        recall = Recollection(f"{number:08x}", START + timedelta(seconds=number), frozenset())
        if change := usefulness.report(state, ID, f"p{principal}", recall, outcome):
            state = change.state
            counted.append((principal, number))
            assert -1 < state.value < 1
    assert len(counted) == len(set(counted))
    assert bool(counted) == bool(reports)


@seeded
@given(st.lists(st.floats(0.5, 1), min_size=3, max_size=40))
def test_a_quarter_of_liars_cannot_pull_usefulness_below_what_the_others_say(honest):
    def value(values):
        opinions = {f"p{n}": Opinion(value=each, recalls=[]) for n, each in enumerate(values)}
        return Usefulness(memory=ID, opinions=opinions).value

    liars = len(honest) // 3
    assert value([*honest, *[-1] * liars]) >= value([min(honest)] * (len(honest) + liars)) - 1e-9
