import asyncio
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from fleetmem_contracts import subjects
from fleetmem_contracts.events.mail import Marks, covers
from fleetmem_ingest.domain.mail import with_runs, without_runs
from fleetmem_store.codec import decode
from fleetmem_store.jetstream import JetStreamRecords


def messages(agent, folder="inbox", **filters):
    found, cursor = [], None
    while True:
        page = agent.list_mail(folder=folder, cursor=cursor, **filters)
        found += page["messages"]
        if not (cursor := page["next_cursor"]):
            return found


def texts(agent, folder="inbox", **filters):
    return [message["content"] for message in messages(agent, folder, **filters)]


def test_a_message_reaches_its_two_parties_and_nobody_else(ana, bo, join):
    sent = ana.send_mail(to="bo", subject="Keys", content="The spare is in the shed.", priority="high")
    [got] = messages(bo)
    assert (got["id"], got["sender"], got["to"], got["subject"]) == (sent["id"], "ana", "bo", "Keys")
    assert (got["priority"], got["read"], got["room"]) == ("high", False, None)
    assert (texts(ana), texts(ana, "outbox"), texts(bo, "outbox")) == ([], [got["content"]], [])
    admin = join("cy", "admin")
    admin.send_mail(to="bo", content="Another sender to the same inbox.")
    assert got["content"] not in texts(admin, "all", thread=sent["thread"])
    for operation, arguments in (
        ("get_memory", {"id": sent["id"]}),
        ("mark_read", {"ids": [sent["id"]]}),
        ("send_mail", {"reply_to": sent["id"], "content": "Me too."}),
    ):
        assert admin.refused(operation, **arguments)["code"] == "not_found"


def test_mail_stays_out_of_recall_listings_and_counts_and_is_not_revised(ana, bo):
    direct = ana.send_mail(to="bo", content="Quillfern ships on Friday.")["id"]
    shared = ana.send_mail(room="ops", content="Quillfern ships on Friday.")["id"]
    for agent in (ana, bo):
        assert agent.recall(query="quillfern", spaces=["default", "mail", "room:ops"])["hits"] == []
        assert agent.list_memories(space="room:ops")["memories"] == []
        assert agent.whoami()["spaces"] == [{"name": "room:ops", "count": 0}]
    assert ana.refused("revise", id=shared, content="Monday.")["code"] == "conflict"
    assert ana.refused("promote", id=direct, space="room:ops")["code"] == "invalid"


def test_a_confined_key_reads_its_rooms_mail_and_not_its_principals(ana, bo):
    direct = ana.send_mail(to="bo", content="For bo.")["id"]
    ana.send_mail(room="ops", content="For the room.")
    helper = replace(bo, key=bo.delegate_key(role="writer", spaces=["mail", "room:ops"])["key"])
    bo.send_mail(to="ana", content="From bo.")
    assert texts(helper, "all") == ["For the room."]
    assert [each["content"] for each in helper.briefing()["unread_mail"]] == ["For the room."]
    assert helper.refused("get_memory", id=direct)["code"] == "not_found"
    assert helper.refused("send_mail", to="ana", content="As bo.")["code"] == "forbidden"
    assert helper.refused("mark_read", through=direct)["code"] == "forbidden"


def test_room_mail_is_for_those_who_are_members_now(ana, bo, outsider):
    ana.send_mail(room="room:ops", content="Freeze at noon.")
    assert (texts(bo, "unread"), texts(ana, "unread"), texts(outsider)) == (["Freeze at noon."], [], [])
    assert outsider.refused("send_mail", room="ops", content="Hello.")["code"] == "not_found"
    bo.leave_room(space="room:ops")
    assert texts(bo) == []


def test_replies_stay_in_their_thread_and_filters_narrow(ana, bo):
    first = ana.send_mail(to="bo", content="Lunch?")
    ana.send_mail(to="bo", content="Disk full.", priority="urgent")
    reply = bo.send_mail(reply_to=first["id"], content="Yes.")
    ana.send_mail(reply_to=reply["id"], content="Yes.")
    thread = messages(ana, "all", thread=first["thread"], limit=2)
    assert [(each["sender"], each["reply_to"]) for each in thread] == [
        ("ana", reply["id"]),
        ("bo", first["id"]),
        ("ana", None),
    ]
    assert texts(bo, priority="high") == ["Disk full."]
    assert texts(bo, "all", sender="bo") == ["Yes."]
    assert ana.refused("send_mail", to="bo", room="ops", content="Both.")["code"] == "invalid"


def test_folders_follow_any_order_of_marks_across_pages_and_rooms(ana, bo):
    chance = random.Random(7)
    ids = [
        ana.send_mail(content=str(n), **chance.choice([{"to": "bo"}, {"room": "ops"}]))["id"]
        for n in range(9)
    ]
    read, archived = set(), set()
    for _ in range(8):
        operation, undo = chance.choice(["mark_read", "archive_mail"]), chance.random() < 0.3
        last = chance.randrange(len(ids))
        chosen = set(ids[: last + 1]) if (through := chance.random() < 0.2) else set(chance.sample(ids, 2))
        bo.call(operation, undo=undo, **{"through": ids[last]} if through else {"ids": sorted(chosen)})
        if undo:
            archived -= chosen
            read -= chosen if operation == "mark_read" else set()
        else:
            read |= chosen
            archived |= chosen if operation == "archive_mail" else set()
        for folder, wanted in (
            ("unread", set(ids) - read),
            ("inbox", set(ids) - archived),
            ("archive", archived),
        ):
            assert [each["id"] for each in messages(bo, folder, limit=3)] == [
                i for i in ids[::-1] if i in wanted
            ]


def test_marks_stay_small_however_much_is_read_in_whatever_order(fleet, ana, bo):
    ids = [ana.send_mail(to="bo", content=str(n))["id"] for n in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda each: bo.mark_read(ids=[each]), random.Random(1).sample(ids[1:], 7)))

    async def runs():
        async with fleet.nats() as client:
            return decode(
                Marks, await JetStreamRecords(client, subjects.LOG).last(Marks.subject(bo.tenant, "bo", "*"))
            ).state.read

    assert len(asyncio.run(runs())) == 1
    assert texts(bo, "unread") == ["0"]


def test_runs_behave_as_a_set():
    chance, runs, model = random.Random(3), (), set()
    for _ in range(500):
        first = chance.randrange(1, 60)
        last = first + chance.randrange(4)
        if chance.random() < 0.5:
            runs, model = with_runs(runs, [(first, last)]), model | set(range(first, last + 1))
        else:
            runs, model = without_runs(runs, [(first, last)]), model - set(range(first, last + 1))
        assert {seq for seq in range(70) if covers(runs, seq)} == model


def test_a_briefing_shows_unread_mail_until_it_is_read(ana, bo):
    sent = ana.send_mail(to="bo", content="word " * 5_000)
    [shown] = bo.briefing(max_tokens=600)["unread_mail"]
    assert (shown["id"], shown["cut"]) == (sent["id"], True)
    assert len(shown["content"]) < 1_800 < len(messages(bo)[0]["content"]) < 2_100
    assert len(bo.get_memory(id=sent["id"])["content"]) == 25_000
    bo.mark_read(ids=[sent["id"]])
    assert bo.briefing()["unread_mail"] == []


def test_a_retry_sends_once_and_a_secret_is_not_sent(ana, bo):
    arguments = {
        "to": "bo",
        "content": "Use postgres://app:Fake-pw-5521@db.example/x",
        "idempotency_key": "k",
    }
    first, second = ana.send_mail(**arguments), ana.send_mail(**arguments)
    assert first == second
    [text] = texts(bo)
    assert "Fake-pw" not in text


def test_erasure_and_quarantine_cover_mail(ana, bo, join):
    admin = join("cy", "admin")
    ana.send_mail(to="bo", content="About a customer.", about="cust-1")
    ana.send_mail(room="ops", content="In the room.")
    taken_back = ana.send_mail(to="bo", content="Sent in haste.")["id"]
    ana.send_mail(to="bo", content="Kept.")
    assert bo.refused("forget", id=taken_back, confirm=True)["code"] == "forbidden"
    ana.forget(id=taken_back, confirm=True)
    assert admin.erase_memories(about="cust-1", confirm=True)["memories"] == 1
    assert admin.erase_memories(space="room:ops", confirm=True)["memories"] == 1
    assert texts(bo) == ["Kept."]
    admin.quarantine_principal(principal="ana", since="2020-01-01T00:00:00Z")
    page = bo.list_mail()
    assert (page["messages"], page["withheld"]) == ([], {"quarantined": 1})
