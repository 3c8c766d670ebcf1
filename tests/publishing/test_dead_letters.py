import json

from fleetmem_contracts import subjects
from fleetmem_contracts.dead_letters import Mentions
from fleetmem_store.dead_letters import DeadLetters
from fleetmem_store.jetstream import JetStreamRecords
from tests.support.agents import unique
from tests.support.disk import files_holding
from tests.support.publishing import event


def ids(admin, **arguments):
    return [letter["id"] for letter in admin.list_dead_letters(**arguments)["dead_letters"]]


async def test_a_letter_is_replayed_as_its_publisher_once_its_cause_is_gone(fleet, line, agent, admin):
    elsewhere = fleet.agent(agent.tenant, agent.principal)
    target = elsewhere.remember(content="Old.")["id"]
    elsewhere.forget(id=target, confirm=True)
    revision = event(content="New.", supersedes=target)
    letter = (await line.ask(revision))["dead_letter"]

    assert admin.refused("replay_dead_letter", id=letter)["code"] == "conflict"
    assert ids(admin) == [letter]
    agent.restore(id=target)
    admin.replay_dead_letter(id=letter)

    assert agent.get_memory(id=(await line.outcome())["result"]["id"])["content"] == "New."
    assert ids(admin) == []
    assert (await line.ask(revision))["result"]["status"] == "duplicate"


async def test_only_the_tenants_admins_reach_its_letters(fleet, line, agent, admin):
    letter = (await line.ask(event(text="Private.")))["dead_letter"]
    stranger = fleet.agent(role="operator")

    assert fleet.agent(agent.tenant, role="reviewer").refused("list_dead_letters")["code"] == "forbidden"
    assert ids(stranger) == []
    assert stranger.refused("replay_dead_letter", id=letter)["code"] == "not_found"
    assert stranger.drop_dead_letters(ids=[letter], confirm=True) == {"dropped": 0}
    assert stranger.drop_dead_letters(all=True, confirm=True) == {"dropped": 0}
    assert ids(admin) == [letter]


async def test_letters_are_paged_and_dropped_for_good(fleet, line, admin):
    word = unique("quillfern")
    letters = [(await line.ask(f"{word} {number}".encode()))["dead_letter"] for number in range(3)]
    page = admin.list_dead_letters(limit=2)

    assert ids(admin, limit=2) + ids(admin, after=page["next_after"]) == letters
    assert admin.refused("replay_dead_letter", id=letters[0])["code"] == "invalid"
    assert admin.refused("drop_dead_letters", all=True)["code"] == "confirm_required"
    assert admin.refused("drop_dead_letters", confirm=True)["code"] == "invalid"
    assert files_holding(fleet.data, word)
    assert admin.drop_dead_letters(ids=letters[:1], confirm=True) == {"dropped": 1}
    assert admin.drop_dead_letters(all=True, confirm=True) == {"dropped": 2}
    assert not files_holding(fleet.data, word)


async def test_an_erasure_takes_the_letters_that_mention_its_target_and_no_others(line, agent, admin):
    memory = "m_" + "a1" * 18
    cut_off = json.dumps(event(content="Le café ferme à midi.")).removesuffix(' midi."}}').encode()
    cases = [
        (
            event(text='He said:  "PROJECT codename\nis quillfern."'),
            Mentions(texts=["Project codename is quillfern."]),
        ),
        (cut_off, Mentions(texts=["Le café ferme à midi."])),
        (event(content="x", supersedes=memory), Mentions(memories=[memory])),
        (event(about="u-a"), Mentions(about="u-a")),
        (event(space="plans"), Mentions(spaces=[(agent.principal, "plans")])),
    ]
    spared = (await line.ask(event(about="u-ab", space="plans-2")))["dead_letter"]
    letters = [(await line.ask(message))["dead_letter"] for message, _ in cases]
    dead = DeadLetters(JetStreamRecords(line.client, subjects.DEAD))

    assert await dead.erase(agent.tenant, Mentions(texts=[" "], spaces=[("another", "plans")])) == 0
    for done, (_, mentions) in enumerate(cases, 1):
        assert await dead.erase(agent.tenant, mentions) == 1
        assert ids(admin) == [spared, *letters[done:]]


async def test_a_letter_keeps_no_text_that_is_derived_from_an_erased_memory(line, agent, admin):
    source = agent.remember(content="The codename is quillfern.")["id"]
    agent.forget(id=source, mode="erase", confirm=True)
    outcome = await line.ask(event(content="Order quillfern mugs.", sources=[source]))

    assert outcome["error"]["code"] == "conflict"
    assert [letter["text"] for letter in admin.list_dead_letters()["dead_letters"]] == [None]
