"""The README's sample of what an agent sees is what the server answers."""

import json
import re
from pathlib import Path

from tests.support.mcp_calls import compact

README = Path(__file__).parents[2] / "README.md"
EXCHANGE = re.compile(r"^(\w+) (\{.*\})\n→ (\{.*(?:\n .*)*)", re.MULTILINE)
SHORT_ID = r"m_…\w+"
VARYING = ("occurred_at", "recall_id")


def parsed(text):
    return json.loads(text, object_hook=lambda each: each | {name: "…" for name in VARYING if name in each})


def test_an_agent_sees_what_the_sample_shows(fleet):
    room = {"rooms": ["platform"], "default_space": "room:platform"}
    scout = fleet.agent(principal="scout", **room)
    forge = fleet.agent(scout.tenant, "forge", **room)
    scout.remember(content="The staging database is Postgres 14.")
    scout.current(query="staging")
    exchanges, ids = EXCHANGE.findall(README.read_text()), {}
    assert [name for name, *_ in exchanges] == ["remember", "correct", "recall"]

    def whole(text):
        return parsed(re.sub(SHORT_ID, lambda short: ids[short[0]], text))

    for name, arguments, shown in exchanges:
        answer = compact(forge, name, **whole(arguments))
        if name == "remember":
            sample = json.loads(shown)
            ids = {sample["id"]: answer["id"], sample["near"][0]["id"]: answer["near"][0]["id"]}
        assert parsed(json.dumps(answer)) == whole(shown)
        assert list(answer) == list(json.loads(shown))
