import json

from fleetmem_importer.claude_code import is_entry, turns


def entry(role, content, **more):
    message = {"role": role, "content": content}
    return {"type": role, "sessionId": "s1", "timestamp": "2026-03-14T09:30:00Z", "message": message, **more}


def text(said):
    return {"type": "text", "text": said}


TRANSCRIPT = [
    {"type": "summary", "summary": "Ports", "leafUuid": "u9"},
    {"type": "file-history-snapshot", "messageId": "u1", "snapshot": {}},
    {"type": "queue-operation", "operation": "enqueue", "sessionId": "s1", "content": "Queued"},
    entry("user", "Caveat: the messages below were generated locally.", isMeta=True),
    entry("user", "<command-name>/clear</command-name>\n<command-args></command-args>"),
    entry("user", [text("<system-reminder>Use the todo tool.</system-reminder>"), text("Which port?")]),
    entry("assistant", [{"type": "thinking", "thinking": "Hm."}, {"type": "tool_use", "input": {}}]),
    entry("user", [{"type": "tool_result", "content": "port: 8100"}]),
    entry("assistant", [text("A subagent's answer.")], isSidechain=True),
    entry("assistant", [text("Heron runs on 8100.")]),
    entry("user", [text("[Request interrupted by user for tool use]")]),
    {"type": "system", "sessionId": "s1", "parentUuid": None, "content": "Conversation compacted"},
]


def test_only_what_was_said_is_a_turn():
    lines = [*map(json.dumps, TRANSCRIPT), '{"type": "user", "mess']
    assert [(each.role, each.content, each.session) for each in turns(lines)] == [
        ("user", "Which port?", "s1"),
        ("assistant", "Heron runs on 8100.", "s1"),
    ]


def test_text_in_a_block_of_an_unknown_type_is_kept_but_not_that_of_thinking_or_a_tool():
    kinds = ("voice_note", "thinking", "Text", "tool_result", "reasoning_text", None)
    line = json.dumps(entry("user", [{"type": kind, "text": f"In {kind}."} for kind in kinds]))
    assert [each.content for each in turns([line])] == ["In voice_note.\n\nIn Text.\n\nIn None."]


def test_a_plain_record_with_a_session_is_no_line_of_a_transcript():
    assert all(map(is_entry, TRANSCRIPT))
    assert not is_entry({"type": "fact", "sessionId": "s1", "content": "Tea"})
