import json

from tests.files.test_readers import dry_run, memories, outline
from tests.files.test_transcripts import TRANSCRIPT, entry
from tests.support.files import json_lines


def node(parent, role, *parts, kind="text", **more):
    message = {
        "author": {"role": role},
        "create_time": None,
        "content": {"content_type": kind, "parts": parts},
    }
    return {"parent": parent, "message": message | more}


CHATGPT = {
    "title": "Ports",
    "create_time": 1773480600.5,
    "conversation_id": "c1",
    "current_node": "answer",
    "mapping": {
        "answer": node("result", "assistant", "On 8100. \ue200cite\ue202turn0search1\ue201"),
        "root": {"parent": None, "message": None},
        "rules": node("root", "user", "Be brief.", metadata={"is_visually_hidden_from_conversation": True}),
        "asked": node("rules", "user", {"asset_pointer": "file-1"}, "Which port?", kind="multimodal_text"),
        "call": node("asked", "assistant", "search('port')", recipient="web"),
        "result": node("call", "tool", "8100"),
        "abandoned": node("asked", "assistant", "On 80."),
    },
}
CLAUDE = {
    "uuid": "c2",
    "name": "Ports",
    "chat_messages": [
        {
            "uuid": "a",
            "sender": "human",
            "text": "Which port?",
            "content": [],
            "created_at": "2026-03-14T09:30:00Z",
        },
        {"uuid": "b", "sender": "assistant", "text": "On 80.", "parent_message_uuid": "a"},
        {
            "uuid": "c",
            "parent_message_uuid": "a",
            "sender": "assistant",
            "text": "Hm. On 8100.",
            "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "On 8100."}],
        },
    ],
}


def test_a_conversation_is_the_turns_that_its_user_last_saw():
    for conversation, session in ((CHATGPT, "c1"), (CLAUDE, "c2")):
        found = memories(json.dumps([conversation]))
        assert [(it["speaker"], it["content"], it["session"], it["occurred_at"].day) for it in found] == [
            ("user", "Which port?", session, 14),
            ("assistant", "On 8100.", session, 14),
        ]


def test_a_turn_of_an_unknown_role_is_not_dropped_unsaid():
    saved = json.dumps([CHATGPT])
    assert outline(saved.replace('"user"', '" User"')) == ["Which port?", "On 8100."]
    assert outline(saved.replace('"assistant"', '"oracle"')) == ["Which port?", 1]


def test_a_conversation_whose_current_message_is_missing_gets_a_warning():
    for conversation, leaf in ((CHATGPT, "current_node"), (CLAUDE, "current_leaf_message_uuid")):
        result = dry_run(json.dumps([conversation | {leaf: "gone"}]))
        assert (result["valid"], "its last branch" in result["warnings"][0]) == (2, True)
        assert not dry_run(json.dumps([conversation | {leaf: None}]))["warnings"]


def test_a_large_tool_result_is_no_bad_row():
    large = entry("user", [{"type": "tool_result", "content": "x" * 2_100_000}])
    assert outline(json_lines(large, *TRANSCRIPT)) == ["Which port?", "Heron runs on 8100."]


def test_a_later_export_adds_only_its_new_turns(mover):
    assert mover.take([CHATGPT, CLAUDE])["read"] == {"chatgpt": 2, "claude": 2}
    longer = CHATGPT | {
        "current_node": "more",
        "mapping": CHATGPT["mapping"] | {"more": node("answer", "user", "Ta")},
    }
    result = mover.take([longer, CLAUDE])
    assert (result["stored"], result["duplicate"]) == (1, 4)


def test_observations_as_objects_and_replies_under_data_are_read():
    entity = {"name": "Heron", "observations": [{"text": "Written in Go"}, "Runs on 8100"]}
    assert outline(json_lines(entity)) == ["Heron: Written in Go", "Heron: Runs on 8100"]
    rows = [{"memory": "Tea"}]
    for data in (rows, {"results": rows}):
        assert outline(json.dumps({"status": "success", "data": data})) == ["Tea"]
    assert outline(json_lines({"text": "Tea", "data": [1]})) == ["Tea"]


def test_a_turn_that_is_too_long_is_named_by_its_time():
    turn = {"uuid": "a", "sender": "human", "text": "x" * 100_001, "created_at": "2025-03-01T10:00:00Z"}
    [problem] = dry_run(json.dumps([{"uuid": "c", "chat_messages": [turn]}]), status=1)["problems"]
    assert problem["detail"].startswith("The turn of 2025-03-01T10:00:00")
