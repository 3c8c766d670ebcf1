"""Files as people save them. No server is needed to read one."""

import io
import json
import tracemalloc
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fleetmem_importer.dates import BadDate, Dates
from fleetmem_importer.formats import reader_for
from fleetmem_importer.json_records import JsonRecords
from fleetmem_importer.rows import Fault, Row
from fleetmem_importer.text import MAX_ROW, Text, encoding_of
from tests.support.commands import fleetmem
from tests.support.files import json_lines

TABLE = 'content,date,tags\n"Das Büro öffnet früh, um acht.",2026-03-14,"a,b"\n"Two\nlines",2026-03-02,\n'
RECORDS = [{"memory": f'Note {n} says "a}}" and [b', "metadata": {"list": [{"n": n}]}} for n in range(3)]


def entries(content, name="file"):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    text = Text(file, encoding_of(file), name)
    return reader_for(text, name, None)(text, Dates())


def memories(content, name="file"):
    return [entry.memory for _, entry in entries(content, name)]


def outline(content, name="file"):
    """Each row's text, and the line of each fault."""
    found = entries(content, name)
    return [
        it.memory["content"] if isinstance(it, Row) else line
        for line, it in found
        if isinstance(it, Row | Fault)
    ]


def dry_run(content, *words, status=0):
    return json.loads(
        fleetmem({}, "import", "-", "--dry-run", "--json", *words, input=content, status=status).stdout
    )


@pytest.mark.parametrize(
    "saved",
    [
        *(
            TABLE.encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        f"\n\n{TABLE}\n,,\n",
        f"Notes\nExported on Monday, by the team\n\n{TABLE}",
        TABLE.replace("content,date,tags", " Content , DATE,Tags"),
        'sep=;\ntags;content;date\na,b;Das Büro öffnet früh, um acht.;14.03.2026\n;"Two\nlines";02.03.2026',
        'Text\tCreated At\tTags\nDas Büro öffnet früh, um acht.\t14 Mar 2026\ta; b\n"Two\nlines"\tMarch 2, 2026\n',
    ],
    ids=range(13),
)
def test_a_table_reads_the_same_however_it_was_saved(saved):
    clean = memories(TABLE)
    assert [each["content"] for each in clean] == ["Das Büro öffnet früh, um acht.", "Two\nlines"]
    assert memories(saved) == clean


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Резервные копии делаются по воскресеньям", "cp1251"),
        ("バックアップは日曜日に実行されます", "shift_jis"),
        ("Właściciel usługi może wdrażać", "cp1250"),
        ("Der Dienst läuft in Zürich", "mac_roman"),
    ],
)
def test_another_legacy_encoding_is_asked_for_and_not_guessed(text, encoding):
    saved = f"content\n{text}\n".encode(encoding)
    assert "--encoding" in dry_run(saved, status=1)["detail"]
    assert dry_run(saved, "--encoding", encoding)["valid"] == 1


@pytest.mark.parametrize(
    ("saved", "last"),
    [
        ("# Notes\n\n- Tea at four\n- naïve résumé\n".encode("cp1252"), "Notes: naïve résumé"),
        (("content\n" + f"{'w' * 1_000}\n" * 300 + "Grüße\n").encode("cp1252"), "Grüße"),
        (b"content\n\x1b[31mred\n", "\x1b[31mred"),
    ],
    ids=["few accents", "a late accent", "a control character"],
)
def test_a_file_that_chardet_alone_mistakes_is_read(saved, last):
    assert outline(saved)[-1] == last


def test_an_encoding_that_the_file_does_not_have_is_refused():
    assert "--encoding" in dry_run("content\nTea\n", "--encoding", "utf-16", status=1)["detail"]


def test_a_damaged_byte_in_a_link_spoils_only_its_row():
    row = {"fleetmem_export": 1, "content": "Grüße", "links": [{"relation": "supports", "target": "m_?"}]}
    result = dry_run(json_lines(row, row).encode().replace(b"?", b"\xff", 1), status=1)
    assert (result["valid"], [each["line"] for each in result["problems"]]) == (1, [1])


def test_a_damaged_byte_spoils_only_its_row():
    result = dry_run("content\nGrüße\nZürich\n".encode() + b"caf\xe9\n", status=1)
    assert (result["valid"], [each["line"] for each in result["problems"]]) == (2, [4])


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"PK\x03\x04\x00", "workbook"),
        (bytes(range(32)) * 9, "not text"),
        ("name,age\nann,3\n", "content column"),
        ("id,kind,owner\n1,note,ann\n2,fact,bo\n", "content column"),
        ("sort,owner\nnote,ann\nfact,bo\n", "content column"),
        ("content,Content\na,b\n", "columns 1 and 2"),
        ('{"fleetmem_export": 2, "content": "x"}', "newer fleetmem"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(saved, cause):
    assert cause in dry_run(saved, status=1)["detail"]


@pytest.mark.parametrize(
    "spelled",
    [
        "2026-03-14T09:30:00Z",
        "2026-03-14 18:30:00+09:00",
        "2026-03-14T09:30:00.000000000Z",
        "2026/03/14 09:30",
        "14.03.2026 09:30",
        "3/14/26 9:30 AM",
        "14-Mar-2026 09:30 UTC",
        "2026年3月14日 09:30",
        "Sat Mar 14 2026 10:30:00 GMT+0100 (Central European Standard Time)",
        1773480600,
        1773480600000,
        "46095.3958333",
    ],
)
def test_a_time_reads_the_same_however_it_is_spelled(spelled):
    assert Dates().read(spelled) == datetime(2026, 3, 14, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "spelled", ["March 2026", "09:30", "2026", "2026-02-30", "2026-03-14 09:30 CST", "soon"]
)
def test_no_part_of_a_date_is_made_up(spelled):
    with pytest.raises(BadDate):
        Dates().read(spelled)


def test_day_and_month_are_told_apart_by_another_row_or_an_option_or_not_at_all():
    table = "content,date\nOne,01/02/2026\n"
    [problem] = dry_run(table, status=1)["problems"]
    assert problem["line"] == 2
    assert "01/02/2026" in problem["detail"]
    assert "--dates" in problem["detail"]
    assert dry_run(table, "--dates", "mdy")["valid"] == 1
    assert dry_run(f"{table}Two,25/02/2026\n")["valid"] == 2
    assert dry_run(f"{table}Two,25/02/2026\nThree,02/25/2026\n", status=1)["valid"] == 2


def test_a_bad_row_of_a_table_spoils_no_other():
    table = (
        'content,importance\n"Never closed,1\nGood,1\nOne, too many,1\n,1\nHigh,7\n"Two\nlines",50%\nLast\n'
    )
    assert outline(table) == [2, "Good", 4, 5, 6, "Two\nlines", "Last"]


def test_lines_that_are_given_up_for_their_stray_quotes_are_all_named():
    problems = dry_run("content,id\n" + 'x","y\n' * 100, status=1)["problems"]
    assert [each["line"] for each in problems] == list(range(2, len(problems) + 2))
    assert "to line 101" in problems[-1]["detail"]


def test_a_cell_is_not_taken_for_the_header():
    assert outline("text,topic\nTea,content\nMilk,note\n") == ["Tea", "Milk"]


def test_in_a_table_of_one_column_a_comma_is_text():
    assert outline("content\nTea, not coffee; thanks\n") == ["Tea, not coffee; thanks"]


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps(RECORDS),
        json_lines(*(record | {"entities": []} for record in RECORDS)),
        json.dumps(RECORDS, indent=1).replace("\n }", ",\n }").replace("[\n {", "[\n // Saved on Monday\n {"),
        json.dumps({"count": 3, "results": RECORDS}, indent=0),
        json.dumps({"results": RECORDS[:2]}, indent="\t") + "\ufeff" + json.dumps({"results": RECORDS[2:]}),
        json_lines(*RECORDS).replace("\n", "", 1),
        json_lines(*RECORDS).replace("\n", "\r\n\r\n").encode("utf-16"),
    ],
    ids=range(7),
)
def test_json_reads_the_same_however_it_is_laid_out(saved):
    assert outline(saved) == [record["memory"] for record in RECORDS]


@pytest.mark.parametrize(
    ("saved", "line"),
    [
        (json_lines(*RECORDS).replace('"n": 1}]}}', '"n": '), 2),
        (json_lines(*RECORDS).replace("Note 1 says", 'Note "1 says'), 2),
        (json.dumps({"results": RECORDS}).replace('"n": 1', '"n": one'), 1),
        (json.dumps({"results": RECORDS}, indent=2).replace("Note 1 says", 'Note "1 says'), 13),
        (json_lines(RECORDS[0], {"memory": "x" * MAX_ROW}, RECORDS[2]), 2),
        (json_lines(*RECORDS).replace('"n": 1', '"n": ' + "[" * 5_000), 2),
        (json_lines(RECORDS[0], 7, RECORDS[2]), 2),
    ],
    ids=range(7),
)
def test_broken_json_spoils_only_its_own_row(saved, line):
    assert outline(saved) == [RECORDS[0]["memory"], line, RECORDS[2]["memory"]]


@pytest.mark.parametrize("layout", ["%s\n%s", "[%s %s,]", '{"status": "ok",\n"results": [\n# Two\n%s,\n%s]}'])
def test_json_that_a_strict_parser_refuses_is_read(layout):
    typed = '{"entities": [], "memory": "Tea\tor\n# \\ud83c\\udf75 \\\\ud83c", "categories": ["a",],}'
    dumped = '{"memory": "Milk", "hash": ["\\ud83c", NaN]}'
    assert outline(layout % (typed, dumped)) == ["Tea\tor\n# \U0001f375 \\ud83c", "Milk"]


def test_a_long_record_is_no_wrapper_for_a_short_list_before_its_text():
    assert outline(json_lines({"entities": [], "memory": "Tea " * 2_000})) == ["Tea " * 2_000]


def test_the_text_of_an_object_that_is_taken_for_a_wrapper_is_not_dropped_unsaid():
    assert outline('{"entities": [], "id": "a" "memory": "Tea"}') == [1]


def test_a_stray_line_in_a_list_spoils_no_row():
    saved = json.dumps(RECORDS[:2], indent=2).replace("[\n", "[\nPage 1\n", 1)
    assert outline(saved, "a.json") == [2, RECORDS[0]["memory"], RECORDS[1]["memory"]]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ('"a "hunter2" b"', "quotation mark"),
        ('"a" "hunter2": 1', "comma"),
        ('"C:\\hunter2"', "backslash"),
        ("1hunter2", "number"),
        ("hunter2", "character"),
        ('"hunter2', "file ends"),
        ("[" * 600, "nested"),
        ("9" * 5_000, "too long"),
    ],
    ids=range(8),
)
def test_broken_json_is_told_by_its_cause_and_not_quoted(value, cause):
    [(_, fault)] = entries(f'{{"content": {value}}}')
    assert cause in str(fault)
    assert "hunter2" not in str(fault)


def test_ctrl_c_in_the_middle_of_a_record_is_no_bad_row():
    class Interrupted(io.StringIO):
        def read(self, size):
            if self.tell():
                raise KeyboardInterrupt
            return super().read(size)

    with pytest.raises(KeyboardInterrupt):
        list(JsonRecords(Interrupted(json_lines({"content": "x" * 100_000})), {}))


def test_json_that_is_cut_short_anywhere_is_reported():
    whole = json.dumps({"results": RECORDS[:2], "next": None}, indent=1)
    for end in range(1, len(whole)):
        assert any(isinstance(each, int) for each in outline(whole[:end], "cut.json")), end


def test_only_a_line_feed_ends_a_line():
    text = "One\u2028two\x85three\x0cfour"
    assert outline(json_lines({"content": text}) + "oops") == [text, 2]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from([*'{}[]",:\\\n -#|`1', '"results"', '"content"', "content", "```", "<!--", "---"])
    ),
    st.sampled_from(["a.json", "a.csv", "a.md"]),
)
def test_no_text_crashes_or_hangs_a_reader(pieces, name):
    text = ("content,id\n" if name == "a.csv" else "") + "".join(pieces)
    assert all(line <= text.count("\n") + 1 for line, _ in entries(text, name))


NOTES = """\
---
tags: [ops]
date: 2026-01-05
owner: platform
---
# CLAUDE.md
<!-- For editors
only. -->
Answer briefly,
and plainly.

## Heron
- Runs on port 80
  - and 443
- [ ] Move to Go 1.25

Never do these:
* push to main

Build it with:

```sh
# not a heading
- not an item
```

Ledger
------
| Name | Port |
|---|---|
| main | 5432 |

### 2026-03-14
1. Drained the pool
"""


def test_notes_become_statements_that_keep_their_context():
    found = memories(NOTES)
    assert [each["content"] for each in found] == [
        "Answer briefly,\nand plainly.",
        "Heron: Runs on port 80\n  - and 443",
        "Heron: [ ] Move to Go 1.25",
        "Heron: Never do these: push to main",
        "Heron: Build it with:\n\n```sh\n# not a heading\n- not an item\n```",
        "Ledger: Name: main; Port: 5432",
        "Ledger > 2026-03-14: 1. Drained the pool",
    ]
    assert found[1]["tags"] == ["ops", "CLAUDE.md", "Heron"]
    assert found[1]["metadata"] == {"owner": "platform"}
    assert found[2]["kind"] == "task"
    assert [found[n]["occurred_at"].date().isoformat() for n in (0, -1)] == ["2026-01-05", "2026-03-14"]
    assert memories(NOTES.replace("\n", " \r\n").encode("utf-16"), "MEMORY.md") == found


def test_an_item_that_begins_with_code_does_not_swallow_the_rest():
    assert outline("- ```sh\n  make\n  ```\n- Tea\n") == ["```sh\n  make\n  ```", "Tea"]


def test_a_no_break_space_may_follow_a_marker():
    assert outline("##\xa0Drinks\n-\xa0Tea\n-\xa0Milk\n", "a.md") == ["Drinks: Tea", "Drinks: Milk"]


@pytest.mark.parametrize(
    ("start", "row", "end"),
    [('{"results": [', '{"memory": "%s"},', "]}"), ("content\n", "%s\n", ""), ("# Notes\n", "- %s\n", "")],
    ids=["json", "csv", "markdown"],
)
def test_a_file_is_never_held_whole(tmp_path, start, row, end):
    path = tmp_path / "large"
    path.write_text(start + row % ("w" * 10_000) * 600 + end)
    dry_run("content\nLoads the modules.\n")
    tracemalloc.start()
    try:
        result = fleetmem({}, "import", path, "--dry-run", "--json")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert json.loads(result.stdout)["valid"] == 600
    assert peak < path.stat().st_size / 3
