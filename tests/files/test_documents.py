import io
import json
import random
import re

import docx
import pytest
from fpdf import FPDF
from PIL import Image

from fleetmem_importer import pdf as pdf_reader
from fleetmem_importer import word as word_reader
from tests.files.test_readers import dry_run
from tests.support.files import Mover

STEPS = ("Pack the item.", "Post it.")
HANDBOOK = "# Shop\n\n## Refunds\n\nWe refund within 30 days.\n\n## Returns\n\n1. Pack the item.\n2. Post it."
PAGE = (
    "<!doctype html><h1>Shop</h1><h2>Refunds</h2><p>We refund within 30 days."
    "<h2>Returns</h2><ol><li>Pack the item.<li>Post it.</ol>"
)


def pdf(*, text=True, scan=False, password=None):
    made = FPDF()
    if text:
        made.add_page()
        lines = [(20, "Shop"), (15, "Refunds"), (11, "We refund within\n30 days."), (15, "Returns")]
        for size, line in (*lines, (11, "1. Pack the item.\n2. Post it.")):
            made.set_font("helvetica", size=size)
            made.multi_cell(0, size * 0.45, line, new_x="LMARGIN")
            made.ln(8)
    if scan:
        made.add_page()
        made.image(Image.new("L", (8, 8)))
    if password:
        made.set_encryption(password, password)
    return bytes(made.output())


def word():
    made, file = docx.Document(), io.BytesIO()
    for level, title in ((1, "Shop"), (2, "Refunds")):
        made.add_heading(title, level)
    made.add_paragraph("We refund within 30 days.")
    made.add_heading("Returns", 2)
    for step in STEPS:
        made.add_paragraph(step, "List Number")
    made.save(file)
    return file.getvalue()


def test_a_folder_goes_in_whole_but_for_the_files_that_it_names(mover):
    for folder in ("hr", ".git"):
        (mover.folder / folder).mkdir()
    files = {"hr/a.pdf": pdf(), "b.docx": word(), "c.html": PAGE.encode("utf-16"), "d.md": HANDBOOK}
    others = {
        "e.csv": "content\nTea\n",
        "scan.pdf": pdf(text=False, scan=True),
        "f.png": b"",
        ".git/g.md": "- No",
    }
    for name, content in (files | others).items():
        mover.save(content, name)
    result = json.loads(mover.run("import", mover.folder, "--documents", "--json", status=1).stdout)
    assert (result["documents_stored"], result["stored"]) == (4, 1)
    assert [each["file"].endswith("scan.pdf") for each in result["problems"]] == [True]
    assert result["warnings"] == ["Files that were passed over: 1 *.png."]
    assert {name: mover.agent.get_document(name=name)["content"] for name in files} == dict.fromkeys(
        files, HANDBOOK
    )


@pytest.mark.parametrize(
    ("saved", "kind", "cause"),
    [
        (pdf(text=False, scan=True), "pdf", "scanned"),
        (pdf(password="open"), "pdf", "password"),
        (pdf()[:400], "pdf", "damaged"),
        (word()[:3_000], "word", "damaged"),
        ("<html><script>app()</script>", "html", "no text"),
    ],
    ids=range(5),
)
def test_a_document_that_cannot_be_read_is_refused_with_the_cause(saved, kind, cause):
    assert cause in dry_run(saved, "--name", "a", "--format", kind, status=1)["detail"]


def read_pdf(*lines):
    """Each line is its left edge and its height in millimetres, its text, and maybe its font."""
    made = FPDF()
    made.add_page()
    for left, top, text, *font in lines:
        made.set_font(*(font or ["helvetica"]), size=11)
        made.text(left, top, text)
    return pdf_reader.as_markdown(io.BytesIO(made.output()))[0]


def test_a_pdfs_table_is_read_by_rows():
    rows = [("Plan", "Covers", "Days"), ("Basic", "Letters and", "14"), ("Pro", "", "60")]
    cells = [(20 + 50 * x, 40 + 12 * y, it) for y, row in enumerate(rows) for x, it in enumerate(row) if it]
    assert read_pdf(*cells, (70, 57, "small parcels"), (20, 90, "Ask us.")) == (
        "| Plan | Covers | Days |\n| --- | --- | --- |\n| Basic | Letters and small parcels | 14 |\n"
        "| Pro |  | 60 |\n\nAsk us."
    )


def test_a_pdfs_columns_of_prose_are_no_table():
    left, right = "We refund an order within a month", "We take back what is still sealed"
    lines = [(20, "Refunds", left), (110, "Returns", right)]
    placed = [(x, 40 + 6 * y, it) for x, head, text in lines for y, it in enumerate([head, text, head, text])]
    assert "|" not in read_pdf(*placed)


@pytest.mark.parametrize("columns", [2, 3])
def test_a_pdfs_columns_are_read_one_after_the_other(columns):
    made, chance = FPDF(), random.Random(0)
    made.add_page()
    made.set_font("helvetica", size=10)
    with made.text_columns(ncols=columns, gutter=4) as flow:
        for number in range(40):
            flow.write(f"Rule {number}: " + "we take back what is sealed " * chance.randint(3, 18) + "\n\n")
    text = pdf_reader.as_markdown(io.BytesIO(made.output()))[0]
    assert re.findall(r"Rule (\d+)", text) == list(map(str, range(40)))


def test_a_pdfs_table_of_long_cells_is_read_by_rows():
    made = FPDF()
    made.add_page()
    made.set_font("helvetica", size=10)
    cells = [f"{side} {number}" for number in range(3) for side in ("Question", "Answer")]
    with made.table(line_height=5, padding=3) as table:
        for row in zip(cells[::2], cells[1::2], strict=True):
            table.row([cell + " about a parcel that is late or lost" * 3 for cell in row])
    assert re.findall(r"\w+ \d", pdf_reader.as_markdown(io.BytesIO(made.output()))[0]) == cells


def test_a_pdfs_steps_and_commands_stay_whole():
    step = [(20, 40, "1."), (31, 40, "Print the label that we sent"), (40, 50, "by mail.")]
    commands = [(20, 70, "cd labels", "courier"), (20, 75, "print all", "courier")]
    assert (
        read_pdf(*step, *commands)
        == "1. Print the label that we sent by mail.\n\n    cd labels\n    print all"
    )


def test_a_word_files_title_is_above_its_headings_and_a_nested_item_does_not_restart_the_steps():
    made, file = docx.Document(), io.BytesIO()
    made.add_heading("Leave", 0)
    made.add_heading("Asking", 1)
    for text, style in (("Log in.", "List Number"), ("By VPN", "List Bullet 2"), ("Send.", "List Number")):
        made.add_paragraph(text, style)
    made.save(file)
    assert word_reader.as_markdown(file)[0] == "# Leave\n\n## Asking\n\n1. Log in.\n   - By VPN\n2. Send."


def test_scanned_pages_among_others_are_named():
    assert dry_run(pdf(scan=True), "--name", "a")["warnings"][0].endswith("were not read: 2.")


def test_a_handbook_replaces_its_last_version_and_the_notes_that_were_made_of_it(mover):
    mover.take(HANDBOOK, name="handbook.md")
    mover.take("# Other\n\n- Tea\n", name="other.md")
    assert mover.take(HANDBOOK.replace("30", "21"), "--documents", name="handbook.md")["superseded"] == 3
    result = mover.take(HANDBOOK.replace("30", "14"), "--documents", name="handbook.md")
    assert (result["added"], result["kept"], result["retired"]) == (1, 1, 1)
    assert mover.active() == [
        "Other: Tea",
        "Shop > Refunds\n\nWe refund within 14 days.",
        "Shop > Returns\n\n1. Pack the item.\n2. Post it.",
    ]


@pytest.mark.parametrize("form", ["jsonl", "markdown"])
def test_an_export_holds_a_document_whole(mover, form):
    mover.agent.put_document(name="handbook", content=HANDBOOK, tags=["policy"], about="shop")
    exported = mover.run("export", "--format", form).stdout
    assert mover.take(exported)["documents_unchanged"] == 1
    assert mover.take(exported, "--space", "copy")["added"] == 2
    copy = mover.agent.get_document(name="handbook", space="copy")
    assert (copy["content"], copy["tags"], copy["about"]) == (HANDBOOK, ["policy"], "shop")


@pytest.mark.parametrize("form", ["jsonl", "markdown"])
def test_an_export_and_its_import_say_that_a_document_lacks_a_withheld_passage(fleet, tmp_path, form):
    mover = Mover(fleet.agent(role="admin"), tmp_path)
    mover.agent.put_document(name="handbook", content=HANDBOOK)
    held = mover.agent.get_document(name="handbook")["outline"][0]["id"]
    mover.agent.review(id=held, verdict="quarantine")
    exported = mover.run("export", "--format", form)
    assert '"handbook": The export lacks 1 of' in exported.stderr
    copied = mover.take(exported.stdout, "--space", "copy")
    assert (copied["added"], ["lacks 1 of" in each for each in copied["warnings"]]) == (1, [True])
    assert mover.take(exported.stdout)["documents_unchanged"] == 1
    fleet.agent(mover.agent.tenant, role="reviewer").review(id=held, verdict="approve")
    assert mover.agent.get_document(name="handbook")["content"] == HANDBOOK
