"""The adaptive limit, against a simulated server that does a fixed number of calls a second, in turn."""

from collections import defaultdict, deque
from contextlib import suppress

import pytest

from fleetmem_contracts.operations import registry
from fleetmem_gateway.domain.overload import AT_REST, FLOOD_FLOOR, AdaptiveLimit, Overloaded, is_interactive


def simulate(limit, callers, per_second, seconds=30):
    """Each caller calls again at once, or when a refusal says. Returns the admitted calls' times, and the refusals."""
    running, times, refusals = deque(), [], 0
    due = defaultdict(list, {0: list(range(callers))})
    for tick in range(seconds * per_second):
        for caller in due.pop(tick, ()):
            try:
                limit.enter(caller)
                running.append((caller, tick))
            except Overloaded as refusal:
                refusals += 1
                # Callers' clocks are not in step.
                due[tick + refusal.retry_after * per_second + caller % per_second].append(caller)
        if running:
            caller, began = running.popleft()
            times.append((tick + 1 - began) / per_second)
            limit.leave(caller, times[-1])
            due[tick + 1].append(caller)
    for caller, _ in running:
        limit.leave(caller, times[-1])
    return times, refusals


def admitted(limit, holder, calls):
    count = 0
    with suppress(Overloaded):
        for _ in range(calls):
            limit.enter(holder)
            count += 1
    return count


@pytest.mark.parametrize("per_second", [150, 300, 800])
def test_of_a_thousand_callers_those_admitted_wait_under_a_second(per_second):
    times, refusals = simulate(AdaptiveLimit(0.5), 1_000, per_second)
    assert refusals
    assert max(times) < 1


def test_on_a_slow_machine_a_flood_soon_gets_short_waits_and_afterwards_64_agents_are_all_admitted_again():
    limit = AdaptiveLimit(0.5)
    times, _ = simulate(limit, 1_000, per_second=50)
    assert len(times) == 30 * 50
    assert max(times[2 * AT_REST :]) < 1
    simulate(limit, 64, per_second=50)
    assert simulate(limit, 64, per_second=50)[1] == 0


def test_64_agents_are_never_refused_however_slow_the_calls():
    assert simulate(AdaptiveLimit(0.5), 64, per_second=10)[1] == 0


def test_the_limit_rises_for_as_long_as_calls_stay_quick():
    limit = AdaptiveLimit(0.5)
    simulate(limit, 400, per_second=2_000, seconds=5)
    assert simulate(limit, 400, per_second=2_000, seconds=1)[1] == 0


def test_after_an_overload_light_use_restores_the_limit_and_raises_it_no_further():
    limit = AdaptiveLimit(0.5)
    simulate(limit, 1_000, per_second=20)
    assert limit.limit == FLOOD_FLOOR
    simulate(limit, 2, per_second=100)
    assert int(limit.limit) == AT_REST


def test_one_principal_that_fills_the_limit_leaves_half_of_it_to_the_others():
    limit = AdaptiveLimit(0.5)
    assert admitted(limit, "greedy", 1_000) == AT_REST
    assert sum(admitted(limit, other, 1) for other in range(1_000)) == AT_REST / 2
    assert admitted(limit, "greedy", 1) == 0


def test_the_more_are_refused_the_longer_they_are_told_to_wait():
    limit = AdaptiveLimit(0.5)

    def pauses(refusals):
        admitted(limit, "a", 1_000)
        for _ in range(refusals):
            with pytest.raises(Overloaded) as refused:
                limit.enter("a")
            yield refused.value.retry_after

    told = list(pauses(1_000))
    assert (told[0], told[-1], told) == (1, 5, sorted(told))
    for _ in range(1_000):
        limit.leave("a", 0.1)
        admitted(limit, "a", 1)
    assert list(pauses(1)) == [1]


def test_long_polls_bulk_work_and_audits_are_not_load():
    interactive = {name for name, operation in registry().items() if is_interactive(operation)}
    assert interactive >= {"recall", "remember", "revise", "get_memory"}
    assert not interactive & {"wait_for_wakeups", "import_memories", "apply_policy", "query_audit"}
