import json

from tests.support.commands import as_agent, fleetmem


def test_the_start_hook_prints_the_briefing_of_its_space(agent):
    agent.remember(content="Releases go out on Tuesdays.", kind="decision", space="heron")
    agent.remember(content="The amber mug is mine.", kind="fact")
    agent.current(query="releases", spaces=["heron", "default"])

    printed = json.loads(fleetmem(as_agent(agent), "hook", "start", "--space", "heron").stdout)

    assert printed["hookSpecificOutput"]["hookEventName"] == "SessionStart"
    context = printed["hookSpecificOutput"]["additionalContext"]
    assert "Releases go out on Tuesdays." in context
    assert "amber" not in context
