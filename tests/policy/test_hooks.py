import pytest

from tests.support.fake_hook import every
from tests.support.installation import Installation

TEXT = "The launch code is heron."


@pytest.fixture
def reader(watched):
    return watched.agent()


def by_content(**verdicts):
    return lambda request: {
        "verdicts": [{"id": hit["id"], **verdicts[hit["content"].split()[-1]]} for hit in request["hits"]]
    }


def test_without_a_hook_an_answer_has_no_report(agent):
    agent.remember(content=TEXT)
    assert agent.recall(query="launch")["governance"] is None


def test_a_hook_gets_the_query_the_caller_and_each_hit(reader, hook):
    identity = reader.remember(content=TEXT, tags=["ops"])["id"]
    assert reader.recall(query="launch code")["hits"][0]["content"] == TEXT
    request = hook.requests[reader.tenant][-1]
    assert (request["operation"], request["query"]) == ("recall", "launch code")
    assert request["caller"] == {"tenant": reader.tenant, "principal": reader.principal, "role": "writer"}
    [hit] = request["hits"]
    assert (hit["id"], hit["origin"], hit["content"], hit["tags"]) == (identity, "agent", TEXT, ["ops"])


def test_the_answer_reports_each_verdict_with_its_rule(reader, hook):
    ids = {
        word: reader.remember(content=f"Launch {word}", tags=["ops"])["id"]
        for word in ("one", "two", "three")
    }
    hook.behaviours[reader.tenant] = by_content(
        one={"verdict": "kept"},
        two={"verdict": "redacted", "rule": "no-numbers", "content": "Launch #"},
        three={"verdict": "blocked", "rule": "embargo"},
    )
    answer = reader.recall(query="launch")
    assert {hit["id"]: (hit["content"], hit["tags"]) for hit in answer["hits"]} == {
        ids["one"]: ("Launch one", ["ops"]),
        ids["two"]: ("Launch #", []),
    }
    assert (answer["governance"]["status"], answer["withheld"], answer["degraded"]) == (
        "succeeded",
        {"hook": 1},
        [],
    )
    assert {each["id"]: (each["verdict"], each["rule"]) for each in answer["governance"]["verdicts"]} == {
        ids["one"]: ("kept", None),
        ids["two"]: ("redacted", "no-numbers"),
        ids["three"]: ("blocked", "embargo"),
    }


def test_reasons_pass_the_hook_too(reader, hook):
    identity = reader.remember(content=TEXT)["id"]
    reader.revise(id=identity, content="It changed.", reason="heron leaked")
    hook.behaviours[reader.tenant] = every("redacted", content="-", reasons=["- leaked"])
    history = reader.get_memory(id=identity, history=True)["history"]
    assert [entry["reason"] for entry in history] == [None, "- leaked"]
    assert hook.requests[reader.tenant][-1]["hits"][0]["reasons"] == ["heron leaked"]


@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [
        (lambda request: 500, "answered HTTP 500"),
        (lambda request: {"ok": TEXT}, "does not fit the contract"),
        (lambda request: {"verdicts": []}, "one verdict for each hit"),
        (every("kept", content="Changed, though it says kept."), "does not fit the contract"),
    ],
)
def test_a_hook_that_fails_is_a_policy_error_and_nothing_is_served(reader, hook, behaviour, cause):
    identity = reader.remember(content=TEXT)["id"]
    hook.behaviours[reader.tenant] = behaviour
    answer = reader.recall(query="launch")
    assert (answer["hits"], answer["withheld"]) == ([], {"hook_failure": 1})
    assert answer["governance"]["status"] == "failed_closed"
    assert [(each["stage"], cause in each["reason"]) for each in answer["degraded"]] == [("policy", True)]
    assert "heron" not in str([answer, reader.get_memory(id=identity), reader.list_memories()])


PLUGIN = """
import threading

def check(request):
    if "crash" in (request.query or ""):
        raise KeyError(request.hits[0].content)
    if "hang" in (request.query or ""):
        threading.Event().wait(3)
    return {"verdicts": [
        {"id": hit.id, "verdict": "redacted", "rule": "birds", "content": hit.content.replace("heron", "*")}
        for hit in request.hits
    ]}
"""


@pytest.fixture(scope="module")
def failing_open(tmp_path_factory, hook):
    """A Python hook, installed as a package would be, and then the HTTP one."""
    folder = tmp_path_factory.mktemp("plugin")
    (folder / "birds.py").write_text(PLUGIN)
    (metadata := folder / "birds-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: birds\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[fleetmem.hooks]\nbirds = birds:check\n")
    env = hook.environment | {
        "PYTHONPATH": folder,
        "FLEETMEM_HOOKS": f"birds, {hook.url}",
        "FLEETMEM_HOOK_FAILURE": "open",
        "FLEETMEM_HOOK_SECONDS": 2,
    }
    with Installation(folder / "data", env) as installation:
        yield installation


def test_a_later_hook_sees_only_what_a_python_hook_left(failing_open, hook):
    agent = failing_open.agent()
    agent.remember(content=TEXT)
    answer = agent.recall(query="launch")
    assert (
        answer["hits"][0]["content"]
        == hook.requests[agent.tenant][-1]["hits"][0]["content"]
        == "The launch code is *."
    )
    assert [each["rule"] for each in answer["governance"]["verdicts"]] == ["birds"]


@pytest.mark.parametrize(
    ("fault", "cause"), [("crash", "raised KeyError"), ("hang", "did not answer in 2 s")]
)
def test_failing_open_passes_over_the_hook_that_failed_and_no_other(failing_open, hook, fault, cause):
    agent = failing_open.agent()
    agent.remember_many(items=[{"content": "Launch heron"}, {"content": "Launch embargoed"}])
    hook.behaviours[agent.tenant] = by_content(heron={"verdict": "kept"}, embargoed={"verdict": "blocked"})
    answer = agent.recall(query=f"launch {fault}")
    assert [hit["content"] for hit in answer["hits"]] == ["Launch heron"]
    assert (answer["governance"]["status"], answer["governance"]["failures"]) == (
        "failed_open",
        [f"The hook birds {cause}."],
    )
    assert "Launch" not in failing_open.output()
