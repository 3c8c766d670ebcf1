from concurrent.futures import ThreadPoolExecutor
from typing import get_args

import pytest

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.events.tasks import FINAL, Task, TaskState
from fleetmem_ingest.domain.tasks import move


def listed(agent, **filters):
    return [task["id"] for task in agent.list_tasks(**filters)["tasks"]]


@pytest.mark.parametrize("names", [[f"w{n}" for n in range(10)], ["w"] * 10], ids=["principals", "one key"])
def test_of_ten_agents_that_claim_one_task_one_wins(ana, join, names):
    keys = {name: join(name) for name in set(names)}
    task = ana.create_task(room="ops", content="Rotate the certificates.")["id"]
    with ThreadPoolExecutor(10) as pool:
        answers = list(pool.map(lambda name: keys[name].post("claim_task", id=task), names))
    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 9
    [winner] = [name for name, answer in zip(names, answers, strict=True) if answer.is_success]
    assert [ana.get_task(id=task)[each] for each in ("assignee", "version")] == [winner, 2]


def test_a_task_goes_by_question_and_answer_to_its_result(ana, bo):
    task = ana.create_task(to="bo", content="Book the hall.")["id"]
    assert listed(ana) == listed(bo) == listed(ana, assignee="bo") == [task]
    assert ana.refused("claim_task", id=task)["code"] == "forbidden"
    bo.claim_task(id=task)
    bo.update_task(id=task, state="input-required", note="Which day?")
    assert ana.refused("update_task", id=task, state="completed")["code"] == "forbidden"
    assert ana.refused("update_task", id=task, state="working", version=2)["code"] == "conflict"
    ana.update_task(id=task, state="working", note="Friday.", version=3)
    bo.update_task(id=task, state="completed", note="Booked.")
    assert [(step["actor"], step["state"], step["note"]) for step in ana.get_task(id=task)["history"]] == [
        ("ana", "submitted", None),
        ("bo", "working", None),
        ("bo", "input-required", "Which day?"),
        ("ana", "working", "Friday."),
        ("bo", "completed", "Booked."),
    ]
    assert (listed(bo), listed(bo, states=["completed"]), listed(bo, states=["failed"])) == ([], [task], [])
    assert bo.get_task(id=task)["content"] == "Book the hall."


def test_nothing_leaves_a_final_state_and_a_bystander_only_claims():
    def moves(task, principal):
        for state in get_args(TaskState):
            try:
                yield move(task, Caller(tenant="t", principal=principal, role="writer"), state, None).state
            except FleetmemError:
                continue

    for state in get_args(TaskState):
        task = Task(id="m", requester="ana", assignee=None if state == "submitted" else "bo", state=state)
        assert list(moves(task, "cy")) == (["working"] if state == "submitted" else [])
        assert ("canceled" in moves(task, "ana")) == (state not in FINAL)
        assert bool(list(moves(task, "bo"))) == (state not in FINAL)


def test_a_task_that_is_offered_again_is_lost_to_its_old_assignee_even_on_a_retry(ana, bo, join):
    task = ana.create_task(room="ops", content="Drain the node.")["id"]
    first = bo.claim_task(id=task, idempotency_key="k")
    ana.update_task(id=task, state="submitted")
    assert bo.claim_task(id=task, idempotency_key="k") == first
    join("cy").claim_task(id=task)
    assert bo.refused("update_task", id=task, state="completed")["code"] == "forbidden"


def test_only_those_who_write_in_its_room_claim_a_task(ana, bo, outsider):
    room = ana.create_room(name="lab")["space"]
    bo.join_room(code=ana.invite(space=room, access="read")["code"])
    task = ana.create_task(room=room, content="Calibrate.")["id"]
    assert (listed(bo), listed(outsider)) == ([task], [])
    assert bo.refused("claim_task", id=task)["code"] == "forbidden"
    assert outsider.refused("claim_task", id=task)["code"] == "not_found"
    assert ana.refused("claim_task", id=ana.remember(content="No task.", kind="task")["id"])["status"] == 404
    assert listed(ana) == [task]


def test_a_task_waits_for_review_and_its_notes_are_erased_with_it(ana, join):
    reviewer, room = join("cy", "reviewer"), ana.create_room(name="lab", review=True)["space"]
    made = ana.create_task(room=room, content="Calibrate.")
    assert (made["trust"], listed(ana)) == ("quarantined", [])
    assert ana.refused("claim_task", id=made["id"])["code"] == "conflict"
    reviewer.review(id=made["id"], verdict="release")
    ana.update_task(id=made["id"], state="working", note="Started on quillfern.")
    assert ana.erase_memories(id=made["id"], confirm=True)["derived"] == 1
    task = ana.get_task(id=made["id"])
    assert [task["content"], *(step["note"] for step in task["history"])] == [None] * 3
