"""The adapters, under the real libraries."""

from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage, ChatMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.runnables.history import RunnableWithMessageHistory
from langgraph.graph import START, StateGraph
from langgraph.store.memory import InMemoryStore

from fleetmem import Client, FleetmemError
from fleetmem.langchain import FleetmemChatHistory
from fleetmem.langgraph import FleetmemStore

pytestmark = pytest.mark.filterwarnings("ignore:.*History.* deprecated")


def test_roles_and_sessions_survive_and_clear_clears_one_session(client):
    messages = [
        SystemMessage("Be brief."),
        HumanMessage("Thanks!", name="ada"),
        AIMessage("", tool_calls=[{"name": "look", "args": {"for": {"tags": ["x"]}}, "id": "call-1"}]),
        ToolMessage("nothing", tool_call_id="call-1"),
        HumanMessage([{"type": "text", "text": "And this?"}]),
        ChatMessage(role="critic", content="  Too short.\n"),
        HumanMessage("Thanks!"),
        HumanMessage("Thanks!"),
    ]
    FleetmemChatHistory(client, "a").add_messages(messages)
    FleetmemChatHistory(client, "b").add_user_message("Thanks!")
    assert FleetmemChatHistory(client, "a").messages == messages
    FleetmemChatHistory(client, "a").clear()
    assert [len(FleetmemChatHistory(client, session).messages) for session in "ab"] == [0, 1]


async def test_a_chain_keeps_its_conversation(client):
    model = FakeListChatModel(responses=["one", "two"])
    chain = RunnableWithMessageHistory(model, lambda session_id: FleetmemChatHistory(client, session_id))
    config = {"configurable": {"session_id": "s"}}
    chain.invoke("first", config)
    await chain.ainvoke("second", config)
    said = [(each.type, each.content) for each in FleetmemChatHistory(client, "s").messages]
    assert said == [("human", "first"), ("ai", "one"), ("human", "second"), ("ai", "two")]


def test_the_store_answers_as_langgraphs_own_does(client):
    def answers(store):
        store.put(("users", "ada"), "a", {"likes": "tea", "age": 30})
        store.put(("users", "ada"), "b", {"likes": "tea", "age": 30})
        store.put(("users", "adam", "ключ"), "k" * 300, {"deep": {"n": 1}, "age": 50}, index=False)
        store.put(("teams",), "a", {})
        store.put(("teams",), "gone", {"x": 1})
        store.delete(("teams",), "gone")
        store.delete(("teams",), "never")
        for likes in ("Tea", "tea", "Tea"):
            store.put(("users", "ada"), "a", {"likes": likes, "age": 31})
        searches = [
            store.search(()),
            store.search(("users", "ada")),
            store.search(("users",), filter={"age": {"$gt": 30, "$ne": 50}}),
            store.search(("users",), filter={"deep": {"n": 1}}),
        ]
        return (
            [{(item.namespace, item.key): item.value for item in items} for items in searches],
            [len(store.search((), limit=3, offset=offset)) for offset in (0, 3)],
            store.get(("teams",), "gone"),
            store.get(("users", "ada"), "a").value,
            store.list_namespaces(max_depth=2),
            store.list_namespaces(prefix=("users", "*"), suffix=("ключ",)),
        )

    assert answers(FleetmemStore(client)) == answers(InMemoryStore())


async def test_a_graph_finds_by_meaning_what_an_earlier_run_stored(client):
    class State(TypedDict):
        found: list

    async def look(state, *, store):
        return {"found": [item.key for item in await store.asearch(("ada",), query="favourite drink")]}

    store = FleetmemStore(client)
    store.put(("ada",), "drink", {"text": "Always asks for green tea."})
    store.put(("ada",), "hidden", {"text": "Her favourite drink"}, index=False)
    store.put(("bob",), "other", {"text": "His favourite drink is coffee."})
    graph = StateGraph(State).add_node(look).add_edge(START, "look").compile(store=store)
    assert await graph.ainvoke({"found": []}) == {"found": ["drink"]}


def test_racing_puts_leave_one_item_and_a_delete_leaves_none(client):
    store = FleetmemStore(client)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: store.put(("n",), "k", {"n": n}), range(8)))
    assert [item.value for item in store.search(("n",))] == [store.get(("n",), "k").value]
    store.delete(("n",), "k")
    assert store.get(("n",), "k") is None


def test_an_outage_raises(dead_url):
    with Client(dead_url, "key", retries=0) as client:
        history, store = FleetmemChatHistory(client, "s"), FleetmemStore(client)
        for read in (lambda: history.messages, history.clear, lambda: store.get(("n",), "k")):
            with pytest.raises(FleetmemError, match="unavailable"):
                read()
