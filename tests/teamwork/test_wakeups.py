import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from tests.support.agents import http


def woken(agent, subscription, **arguments):
    answer = agent.wait_for_wakeups(subscription=subscription, **{"wait_seconds": 0, **arguments})
    return [each["id"] for each in answer["wakeups"]]


def subscribed(agent, *topics, **filters):
    return agent.subscribe(topics=topics, **filters)["subscription"]


@contextmanager
def stream(agent, subscription, **headers):
    def events(lines):
        event = {}
        for line in lines:
            if line:
                event.update([line.split(": ", 1)])
            else:
                yield event
                event = {}

    url = f"{agent.url}/v1/wakeups/{subscription}"
    with http().stream("GET", url, headers=agent.headers | headers) as response:
        assert response.headers["content-type"] == "text/event-stream"
        yield events(response.iter_lines())


def test_a_wait_ends_when_mail_comes_and_repeats_it_until_it_is_acknowledged(ana, bo):
    ana.send_mail(to="bo", content="Before the subscription.")
    subscription = subscribed(bo, "mail")
    assert woken(bo, subscription, wait_seconds=0.05) == []
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(bo.wait_for_wakeups, subscription=subscription, wait_seconds=50)
        ana.send_mail(to="bo", content="Quietly.", wake=False)
        sent = ana.send_mail(to="bo", subject="Quillfern", content="Quillfern.")["id"]
        answer = waiting.result()
    assert [(each["topic"], each["id"]) for each in answer["wakeups"]] == [("mail", sent)]
    assert "Quillfern" not in json.dumps(answer)
    assert woken(bo, subscription) == [sent]
    assert woken(bo, subscription, cursor=answer["cursor"]) == woken(bo, subscription) == []
    for cursor in ("x", "9" * 30):
        assert bo.refused("wait_for_wakeups", subscription=subscription, cursor=cursor)["code"] == "invalid"


def test_filters_choose_among_memories_mail_and_tasks(ana, bo):
    filters = {"kinds": ["lesson"], "tags": ["db"], "priority": "high", "states": ["submitted"]}
    narrow = subscribed(bo, "memories", "mail", "tasks", spaces=["room:ops"], **filters)
    anas = subscribed(ana, "tasks")
    lesson = {"space": "room:ops", "kind": "lesson", "tags": ["db", "x"]}
    wanted = [ana.remember(content="Vacuum first.", **lesson)["id"]]
    ana.remember(content="Untagged.", **lesson | {"tags": []})
    ana.remember(content="A note.", **lesson | {"kind": "note"})
    ana.remember(content="Private.", **lesson | {"space": "default"})
    bo.remember(content="Its own.", **lesson)
    ana.send_mail(room="ops", content="Ordinary.")
    wanted.append(ana.send_mail(room="ops", content="Urgent.", priority="urgent")["id"])
    wanted.append(task := ana.create_task(to="bo", content="Now.", priority="high")["id"])
    wanted.append(ana.revise(id=wanted[0], content="Analyse first.")["id"])
    bo.claim_task(id=task)
    ana.update_task(id=task, state="canceled", note="Never mind.")
    assert woken(bo, narrow) == wanted
    [change] = ana.wait_for_wakeups(subscription=anas)["wakeups"]
    assert (change["id"], change["state"]) == (task, "working")


def test_a_window_gathers_what_follows_the_first(ana, bo):
    long, short = subscribed(bo, "mail", window_seconds=300), subscribed(bo, "mail", window_seconds=0.5)
    sent = [ana.send_mail(to="bo", content="Again.")["id"] for _ in range(3)]
    assert woken(bo, long, wait_seconds=0.05) == []
    wakeups = bo.wait_for_wakeups(subscription=short)["wakeups"]
    assert [each["id"] for each in wakeups] == sent
    assert datetime.now(UTC) - datetime.fromisoformat(wakeups[0]["time"]) >= timedelta(seconds=0.5)
    assert bo.refused("subscribe", topics=["mail"], window_seconds=301)["code"] == "invalid"


def test_a_backlog_comes_whole_in_batches_that_do_not_wait(ana, bo):
    subscription = subscribed(bo, "memories", spaces=["room:ops"])
    items = [{"content": f"Note {number}", "space": "room:ops"} for number in range(103)]
    written = [each["id"] for each in ana.remember_many(items=items)["results"]]
    first = bo.wait_for_wakeups(subscription=subscription)
    assert [each["id"] for each in first["wakeups"]] == written[:100]
    assert woken(bo, subscription, cursor=first["cursor"]) == written[100:]


def test_nobody_is_woken_for_what_they_may_not_read(ana, bo, join):
    room = ana.create_room(name="lab", review=True)["space"]
    bo.join_room(code=ana.invite(space=room)["code"])
    subscription = subscribed(bo, "memories", "mail", "tasks", spaces=[room])
    held = [
        ana.remember(content="Held.", space=room)["id"],
        ana.create_task(content="Held.", room=room)["id"],
    ]
    ana.forget(id=ana.send_mail(to="bo", content="Taken back.")["id"], confirm=True)
    assert woken(bo, subscription) == []
    reviewer = join("cy", "reviewer")
    for each in held:
        reviewer.review(id=each, verdict="release")
    assert set(woken(bo, subscription)) == set(held)
    ana.remove_member(space=room, principal="bo")
    assert woken(bo, subscription) == []


def test_a_confined_key_has_only_its_own_subscriptions_and_none_of_its_principals_mail(ana, bo):
    helper = replace(bo, key=bo.delegate_key(spaces=["room:ops"])["key"])
    principals, own = subscribed(bo, "mail"), subscribed(helper, "mail")
    ana.send_mail(to="bo", content="For bo.")
    shared = ana.send_mail(room="ops", content="For the room.")["id"]
    assert woken(helper, own) == [shared]
    assert [each["subscription"] for each in helper.list_subscriptions()["subscriptions"]] == [own]
    for operation in ("wait_for_wakeups", "unsubscribe"):
        assert helper.refused(operation, subscription=principals)["code"] == "not_found"


def test_a_late_retry_does_not_subscribe_again_and_no_webhook_is_allowed_by_default(bo):
    subscription = subscribed(bo, "mail", idempotency_key="k")
    bo.unsubscribe(subscription=subscription)
    assert subscribed(bo, "mail", idempotency_key="k") == subscription
    assert bo.refused("subscribe", topics=["mail"], webhook=f"{bo.url}/healthz")["code"] == "forbidden"
    assert bo.list_subscriptions()["subscriptions"] == []


def test_a_stream_resumes_from_its_last_event_and_ends_with_its_key(ana, bo, join):
    def ids(event):
        return [each["id"] for each in json.loads(event["data"])["wakeups"]]

    subscription = subscribed(bo, "mail")
    with stream(bo, subscription) as events:
        assert set(next(events)) == {"id"}
        first = ana.send_mail(to="bo", content="One.")["id"]
        last = next(event for event in events if "data" in event)
        assert ids(last) == [first]
    missed = ana.send_mail(to="bo", content="Two.")["id"]
    with stream(bo, subscription, **{"Last-Event-ID": last["id"]}) as events:
        assert ids(next(events)) == [missed]
        join("cy", "admin").revoke_key(key_id=bo.key_id)
        ana.send_mail(to="bo", content="Three.")
        [ending] = [event for event in events if "data" in event]
        assert (ending["event"], json.loads(ending["data"])["code"]) == ("problem", "unauthenticated")
    assert http().get(f"{ana.url}/v1/wakeups/{subscription}", headers=ana.headers).status_code == 404
