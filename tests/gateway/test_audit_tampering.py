"""Someone who controls NATS rewrites TRAIL and LOG, a different way for each tenant."""

import asyncio
import json

import psutil
import pytest
from click.testing import CliRunner

from fleetmem_audit.domain import blocks
from fleetmem_bus.scan import scan
from fleetmem_bus.streams import Stream
from fleetmem_cli.main import main
from fleetmem_contracts.errors import FleetmemError
from tests.support.commands import as_agent


def resealed(records):
    """A chain that is sound in itself."""
    chained = ("number", "previous", "hash")
    entries = [{name: value for name, value in each.items() if name not in chained} for each in records]
    return json.loads(blocks.build(blocks.Tip(), entries)[0])


def edited(records):
    return [records[0], records[1] | {"principal": "someone-else"}, *records[2:]]


def stored(change):
    return lambda records: resealed(records) | {"records": change(records)}


CHAINS = {
    "untouched": resealed,
    "edited": stored(edited),
    "dropped": stored(lambda records: [records[0], *records[2:]]),
    "reordered": stored(lambda records: [records[0], records[2], records[1], *records[3:]]),
    "rewritten": lambda records: resealed(edited(records)),
    "cut": lambda records: resealed(records[:2]),
}


async def rewrite(stream, change):
    """TRAIL refuses deletes and no stream allows edits, so the stream is made anew."""
    config = (await stream.info())["config"]
    messages = change([message async for message in scan(stream, ">")])
    await stream.request(f"$JS.API.STREAM.DELETE.{stream.name}", b"")
    await stream.request(f"$JS.API.STREAM.CREATE.{stream.name}", json.dumps(config).encode())
    for subject, data in messages:
        await stream.request(subject, data)


async def tamper(installation, reviewers):
    changes = {f"fleetmem.trail.{reviewers[name].tenant}": change for name, change in CHAINS.items()}

    def chains(messages):
        kept = [(each.subject, each.data) for each in messages if each.subject not in changes]
        for subject, change in changes.items():
            own = (json.loads(each.data)["records"] for each in messages if each.subject == subject)
            kept.append((subject, json.dumps(change([record for block in own for record in block])).encode()))
        return kept

    def events(messages):
        assert [each.seq for each in messages] == list(range(1, len(messages) + 1))
        return [(each.subject, each.data.replace(b"event_edited 0", b"event_edited 9")) for each in messages]

    async with installation.nats() as client:
        log = Stream(client, "LOG")
        await rewrite(Stream(client, "TRAIL"), chains)
        await rewrite(log, events)


@pytest.fixture(scope="module")
def reviewers(watched):
    found = {name: watched.agent(role="reviewer") for name in ("event_edited", *CHAINS)}
    for name, agent in found.items():
        agent.remember_many(items=[{"content": f"Tenant {name} {number}."} for number in range(4)])
    # Twice, so that the signed tail has a call. A tail of events alone would be recorded again from LOG, the same.
    for agent in 2 * [*found.values()]:
        assert agent.verify_audit()["ok"]
    services = [psutil.Process(pid) for pid in {watched.pids()[name] for name in ("audit", "indexing")}]
    for process in services:
        process.suspend()
    try:
        asyncio.run(tamper(watched, found))
    finally:
        for process in services:
            process.resume()
    return found


def test_a_tenant_that_was_left_alone_still_verifies(reviewers):
    assert reviewers["untouched"].verify_audit()["problems"] == []


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("edited", {"record_edited"}),
        ("dropped", {"record_misplaced"}),
        ("reordered", {"record_misplaced"}),
        ("rewritten", {"checkpoint_differs"}),
        # Recording goes on, so a cut chain may have grown back to the length that was signed.
        ("cut", {"tail_cut", "checkpoint_differs"}),
        ("event_edited", {"event_edited"}),
    ],
)
def test_tampering_is_found_and_placed(reviewers, name, kinds):
    answer = reviewers[name].verify_audit()
    assert not answer["ok"]
    assert [problem for problem in answer["problems"] if problem["kind"] in kinds and problem["record"]], (
        answer
    )


def test_a_rewritten_chain_is_never_signed_and_can_still_be_exported(reviewers, tmp_path):
    reviewer = reviewers["rewritten"]
    assert reviewer.refused("audit_checkpoint")["code"] == "conflict"
    env = as_agent(reviewer)
    assert CliRunner().invoke(main, ["audit", "export", str(tmp_path)], env=env).exit_code == 1
    assert [path.name for path in tmp_path.iterdir()] == ["records.jsonl"]
    assert "someone-else" in (tmp_path / "records.jsonl").read_text()


async def test_nats_itself_refuses_to_delete_a_record(watched):
    async with watched.nats() as client:
        with pytest.raises(FleetmemError, match="not permitted"):
            await Stream(client, "TRAIL").request("$JS.API.STREAM.MSG.DELETE.TRAIL", b'{"seq": 1}')
