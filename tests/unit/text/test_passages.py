import random

import pytest

from fleetmem_contracts.errors import FleetmemError
from fleetmem_text.html import as_markdown
from fleetmem_text.passages import joined, split

STEPS = "To return an item:\n\n" + "\n".join(f"{n}. Do step {n}, {'with care ' * 20}." for n in range(1, 15))
TABLE = "| Plan | Days |\n|---|---|\n" + "\n".join(f"| Plan {n} | {n} |" for n in range(200))
CODE = "```sh\n# not a heading\n\n" + "make all\n\n" * 300 + "```"
HANDBOOK = f"# Shop\n\nHello.\n\n## Returns\n\n{STEPS}\n\nPlans\n-----\n{TABLE}\n\n## Build\n\n{CODE}\n\n## No pets\n"


def test_steps_tables_and_code_stay_whole_under_their_headings():
    assert [each.content for each in split(HANDBOOK)] == [
        "Shop\n\nHello.",
        f"Shop > Returns\n\n{STEPS}",
        f"Shop > Plans\n\n{TABLE}",
        f"Shop > Build\n\n{CODE}",
        "Shop > No pets",
    ]


def test_it_splits_the_same_however_it_was_saved_and_once_it_is_joined():
    clean = split(HANDBOOK)
    assert split("\ufeff" + HANDBOOK.replace("\n", " \r\n")) == clean
    assert split(HANDBOOK.replace("## ", "##\xa0")) == clean
    assert split(joined(clean)) == clean


@pytest.mark.parametrize(("between", "is_markdown"), [("\n\n", True), (" ", True), ("\n\n", False)])
def test_an_edit_at_the_top_of_a_long_text_changes_few_passages_and_loses_no_word(between, is_markdown):
    chance = random.Random(1)
    lines = [f"Rule {n} says {'more ' * chance.randrange(1, 40)}here." for n in range(400)]
    before = split(between.join(lines), is_markdown=is_markdown)
    after = split(between.join(["A new first rule.", *lines]), is_markdown=is_markdown)
    assert len(before) > 30
    assert len(set(after) - set(before)) <= 4
    assert joined(before).split() == " ".join(lines).split()


def test_an_html_tables_cells_stay_in_their_columns():
    page = (
        "<table><caption>Fees</caption><tr><th>Plan<th>Fee<th>Days<tr><td rowspan=2>Pro<td>a|b<td rowspan=2>60"
        "<tr><td>10<sup>2</sup><tr><td colspan=2>Other<td>7</table>"
    )
    assert as_markdown(page).splitlines()[2:] == [
        "| Plan | Fee | Days |",
        "| --- | --- | --- |",
        r"| Pro | a\|b | 60 |",
        "| Pro | 10^2 | 60 |",
        "| Other | | 7 |",
    ]


def test_merged_cells_cannot_make_a_small_page_huge():
    with pytest.raises(FleetmemError, match="merged cells"):
        as_markdown(f"<table><tr><td rowspan=1000>{'x' * 5_000}{'<tr>' * 999}</table>")


def test_an_html_heading_has_no_link_to_itself_and_what_is_not_displayed_is_dropped():
    page = '<h1><a href="#a">Shop</a></h1><h2>Fees<a href="#b">¶</a></h2><p style="display: none">Old<p>None.'
    assert [each.content for each in split(as_markdown(page))] == ["Shop > Fees\n\nNone."]


def test_html_keeps_its_structure_and_drops_what_no_reader_sees():
    page = (
        "<html><head><title>Shop</title><style>p{}</style></head><nav>Home</nav><h2>Returns</h2><p hidden>Old"
        "<p>Tea &amp; snake_case:<ol start=3><li>Pack<li>Post</ol><script>x()</script>"
        "<table><tr><td>Plan<td>Days<tr><td>Pro<td>14</table>"
    )
    assert [each.content for each in split(as_markdown(page))] == [
        "Shop > Returns\n\nTea & snake_case:\n\n3. Pack\n4. Post\n\n| Plan | Days |\n| --- | --- |\n| Pro | 14 |"
    ]
