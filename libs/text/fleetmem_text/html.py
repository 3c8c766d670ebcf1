"""HTML as Markdown."""

import re
import warnings
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from markdownify import ATX, MarkdownConverter

from fleetmem_contracts.errors import FleetmemError

_NOT_TEXT = ("title", "script", "style", "template", "noscript", "nav", "svg", "iframe")
_UNDISPLAYED = re.compile(r"(?i)display\s*:\s*none")
_EXPONENT = re.compile(r"[-−+]?\d+")
_MAX_SPANNED = 2_000_000
"""Characters that merged cells may add."""

warnings.filterwarnings("ignore", category=UnusualUsageWarning)


@dataclass
class _Table:
    """How far it has been converted."""

    row: int = 0
    column: int = 0
    spans: dict[int, tuple[int, str]] = field(default_factory=dict)
    """For a column, the row at which a merged cell ends, and its text."""


class _Converter(MarkdownConverter):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._tables: defaultdict[int, _Table] = defaultdict(_Table)
        self._spanned = 0

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """The library passes over `rowspan`, which moves the cells below into the wrong columns."""
        table = self._tables[id(el.find_parent("table"))]
        before, text = self._from_above(table), text.strip().replace("\n", " ")
        text = text if el.table else text.replace("|", r"\|")
        rows, columns = (min(max(_number(el, name, 1), 1), 1_000) for name in ("rowspan", "colspan"))
        self._count(columns - 1)
        for offset in range(columns):
            table.spans[table.column + offset] = table.row + rows, "" if offset else text
        table.column += columns
        return f"{before} {text}{' |' * columns}"

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        table = self._tables[id(el.find_parent("table"))]
        line = f"|{text}{self._from_above(table)}\n"
        rule = "" if table.row else f"|{' --- |' * table.column}\n"
        table.row, table.column = table.row + 1, 0
        return line + rule

    def _from_above(self, table: _Table) -> str:
        cells = []
        while (span := table.spans.get(table.column)) and span[0] > table.row:
            cells.append(f" {span[1]} |")
            self._count(len(cells[-1]))
            table.column += 1
        return "".join(cells)

    def _count(self, characters: int) -> None:
        self._spanned += characters
        if self._spanned > _MAX_SPANNED:
            raise FleetmemError(
                "too_large", f"Its merged cells are past the limit of {_MAX_SPANNED:,} characters. Split it."
            )

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Or 10⁶ would be read as 106."""
        return f"^{text}" if _EXPONENT.fullmatch(text) else text

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """The library counts an item's siblings anew for each item, which is quadratic."""
        marker = f"{el['value']}. " if el.has_attr("value") else "- "
        return marker + text.strip().replace("\n", "\n" + " " * len(marker)) + "\n" if text.strip() else ""

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return str(el.get("alt") or "")


def as_markdown(html: str) -> str:
    """What a reader of the page sees. A page with no main heading gets its title as that."""
    page = BeautifulSoup(html, "lxml")
    title = " ".join(page.head.title.get_text().split()) if page.head and page.head.title else ""
    for tag in page.find_all(_is_not_text):
        tag.extract()
    for link in page.find_all("a", href=re.compile("^#")):
        del link["href"]
    for steps in page.find_all("ol"):
        number = _number(steps, "start", 1)
        for item in steps.find_all("li", recursive=False):
            number = _number(item, "value", number)
            item["value"], number = str(number), number + 1
    converter = _Converter(heading_style=ATX, escape_asterisks=False, escape_underscores=False)
    try:
        text = converter.convert_soup(page).strip()
    except RecursionError:
        raise FleetmemError(
            "invalid", "The HTML is nested too deeply. Save it as Markdown or text."
        ) from None
    return f"# {title}\n\n{text}" if title and text and not page.h1 else text


def _is_not_text(tag: Tag) -> bool:
    if tag.name == "a" and str(tag.get("href")).startswith("#") and tag.string in ("¶", "#", "§", "\u200b"):
        # The link beside a heading.
        return True
    is_hidden = tag.has_attr("hidden") or _UNDISPLAYED.search(str(tag.get("style", "")))
    return tag.name in _NOT_TEXT or (bool(is_hidden) and tag.name not in ("html", "body"))


def _number(tag: Tag, attribute: str, default: int) -> int:
    given = str(tag.get(attribute, ""))
    return int(given) if given.isdecimal() and len(given) < 9 else default
