from itertools import islice

from fleetmem_contracts.backoff import pauses


def test_pauses_double_up_to_the_longest():
    assert list(pauses(0.5, 3, attempts=5)) == [0.5, 1, 2, 3, 3]


def test_the_first_pause_is_capped_too():
    assert list(pauses(9, 3, attempts=1)) == [3]


def test_no_attempts_means_no_pauses():
    assert list(pauses(1, 2, attempts=0)) == []


def test_pauses_neither_end_nor_overflow_unless_a_number_is_asked_for():
    assert next(islice(pauses(0.1, 2), 5_000, None)) == 2
