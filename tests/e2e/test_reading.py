import json

import pytest


def contents(result, key="hits"):
    return [each["content"] for each in result[key]]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("数据库备份每周日执行", "备份"),
        ("배포는 금요일에 금지됩니다", "배포"),
        ("Le café est fermé.", "CAFE"),
    ],
)
def test_keywords_are_found_in_any_script(agent, text, query):
    agent.remember_many(items=[{"content": text}, {"content": "Something else."}])
    assert contents(agent.recall(query=query, mode="keyword")) == [text]


def test_names_and_queries_are_plain_text(agent):
    names = ["team", "team.a", "team-a", " team", "проект:acme", "план:acme", "*", ">"]
    for name in names:
        agent.remember(content=f"std::vec (C++ in a/b AND {name}", space=name)
    assert agent.whoami()["spaces"] == [{"name": name, "count": 1} for name in sorted(names)]
    for name in names:
        for query in ("std::vec (C++", "a/b AND"):
            assert [hit["space"] for hit in agent.recall(query=query, spaces=[name])["hits"]] == [name]
    assert agent.recall(query="std::vec")["hits"] == []


def test_the_end_of_a_long_text_is_found_by_meaning_and_shown(agent):
    filler = " ".join(f"Quarterly report {n} lists revenue by region and product line." for n in range(300))
    agent.remember(content=f"{filler} The spare key is kept in the greenhouse.")
    [hit] = agent.current(query="where is the backup for the door?", mode="vector", max_tokens=600)["hits"]
    assert "The spare key is kept in the greenhouse." in hit["content"]
    assert hit["cut"]


def test_an_unrelated_query_gets_only_weak_hits(agent):
    agent.remember_many(items=[{"content": f"Postgres replica {n} is vacuumed nightly."} for n in range(10)])
    assert all(hit["weak"] for hit in agent.current(query="sourdough hydration")["hits"])
    assert not agent.recall(query="when is the replica vacuumed?")["hits"][0]["weak"]


def test_large_hits_are_cut_round_the_match_to_fit_the_budget(agent):
    padding = "." * 99 + "\n"
    texts = [f"{padding * 100}The zephyr flag is {n}.{padding * 100}" for n in range(10)]
    agent.remember_many(items=[{"content": text, "metadata": {"big": "m" * 9_000}} for text in texts])
    recalled = agent.recall(query="zephyr flag", mode="keyword")
    assert len(recalled["hits"]) == 10
    assert recalled["truncated"]
    assert len(json.dumps(recalled["hits"])) <= 4 * 4_000
    for hit in recalled["hits"]:
        assert "zephyr flag" in hit["content"]
        assert hit["content"].startswith("[…]")
    assert agent.get_memory(id=recalled["hits"][0]["id"])["content"] in texts
    [small] = agent.recall(query="zephyr flag", mode="keyword", max_tokens=50)["hits"]
    assert "zephyr" in small["content"]


@pytest.mark.parametrize("mode", ["keyword", "vector"])
def test_both_arms_take_the_same_filters(agent, mode):
    wanted = {
        "kind": "fact",
        "tags": ["a", "b"],
        "about": "x",
        "session": "s",
        "occurred_at": "2026-03-01T00:00:00Z",
    }
    others = [
        {"kind": "note"},
        {"tags": ["a"]},
        {"about": "y"},
        {"session": "t"},
        {"occurred_at": "2026-02-01"},
    ]
    items = [wanted | change | {"content": f"cache rule {n}"} for n, change in enumerate([{}, *others])]
    agent.remember_many(items=items)
    filters = {
        "kinds": ["fact", "task"],
        "tags": ["a", "b"],
        "about": "x",
        "session": "s",
        "since": "2026-03-01",
    }
    assert contents(agent.current(query="cache rule", mode=mode, **filters)) == ["cache rule 0"]
    assert contents(agent.list_memories(**filters), "memories") == ["cache rule 0"]
    assert agent.recall(query="cache rule", mode=mode, author="someone")["hits"] == []


def test_a_listing_pages_newest_first_without_gaps(agent):
    agent.remember_many(items=[{"content": f"note {n}"} for n in range(7)])
    seen, cursor = [], None
    while True:
        page = agent.list_memories(limit=3, cursor=cursor)
        seen += contents(page, "memories")
        if not (cursor := page["next_cursor"]):
            break
    assert seen == [f"note {n}" for n in reversed(range(7))]
    assert agent.refused("list_memories", cursor="x")["code"] == "invalid"


def test_explain_adds_up_to_the_score(agent):
    agent.remember(content="Deploys are frozen on Fridays.")
    [hit] = agent.current(query="frozen deploys", explain=True)["hits"]
    assert hit["matched_by"] == ["keyword", "vector"]
    assert sum(signal["contribution"] for signal in hit["explain"]) == pytest.approx(hit["score"], abs=1e-4)
