"""The console on a second gateway, behind a proxy."""

import re

from tests.support.console import Visitor, signed_in


def test_a_session_holds_on_any_replica_and_under_a_public_path(watched, start_gateway):
    agent, replica = watched.agent(), start_gateway(public_url="https://tools.example/memory")
    for kept in ("/memory", ""):
        visitor = Visitor(replica.url + kept, {"Host": "tools.example", "Origin": "https://tools.example"})
        response = visitor.sign_in(agent.key)
        assert response.headers["location"] == "/memory/console/memories"
        assert {"Secure", "Path=/memory/console"} <= set(response.headers["set-cookie"].split("; "))
        addresses = re.findall(r'(?:href|src|action)="([^#"]+)"', visitor.get("memories").text)
        assert {address[:16] for address in addresses} == {"/memory/console/"}
    moved = signed_in(agent)
    moved.base = f"{replica.url}/console/"
    assert moved.post("do/create_room", name="moved").status_code == 303
