"""Joins what stands side by side on a PDF's page. The library reads a table a column at a time."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

_LONG_WORDS = 6
_MAX_COLUMNS = 40
_LINE_GAP, _ROW_GAP = 1.6, 4
"""In font sizes: to the next line of a cell, and to the next row."""
_MARKER = re.compile(r"-|\d{1,3}[.)]|(?:\d{1,3}\.)+\d{1,3}\.?")


@dataclass(frozen=True, eq=False)
class Line:
    text: str
    size: int
    page: int
    box: int
    drawn: int
    """How many characters of the page were drawn before it."""
    left: float
    right: float
    middle: float
    """Its height above the foot of the page."""
    is_in_margin: bool
    is_code: bool
    is_table: bool = False

    @property
    def is_long(self) -> bool:
        return len(self.text.split()) >= _LONG_WORDS


@dataclass
class _Table:
    columns: list[Line]
    """The cells of its fullest row."""
    rows: list[list[Line]] = field(default_factory=list)
    """Each with the further lines of its cells."""

    def take(self, row: list[Line], begins_row: bool) -> bool:
        """Whether these lines, which come next on the page, belong to it."""
        fewer, more = sorted((self.columns, row), key=len)
        if any(sum(overlap(each, other) > 0 for other in more) > 1 for each in fewer):
            return False
        if len({_column_of(each, more) for each in fewer}) < len(fewer):
            return False
        last = self.rows[-1][-1]
        gap = (last.middle - row[0].middle) / max(last.size, 1)
        if begins_row and gap <= _ROW_GAP:
            self.columns = list(more)
            self.rows.append(row)
        elif gap <= _LINE_GAP and row[0].size == last.size:
            self.rows[-1] += row
        else:
            return False
        return True

    @property
    def is_likely(self) -> bool:
        """Not so for columns of prose, or for a formula, which has signs that its font does not name."""
        cells = [cell for row in self.rows for cell in row]
        return len(self.rows) > 1 and not any(
            "(cid:" in cell.text or (cell.is_long and not _column_of(cell, self.columns)) for cell in cells
        )

    @property
    def markdown(self) -> str:
        lines = []
        for row in self.rows:
            placed = defaultdict(list)
            for cell in row:
                placed[_column_of(cell, self.columns)].append(cell.text.replace("|", r"\|"))
            lines.append([" ".join(placed[number]) for number in range(len(self.columns))])
        lines.insert(1, ["---"] * len(self.columns))
        return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def joined(page: Sequence[Line]) -> list[Line]:
    """A table becomes one line of Markdown, in the place of its first cell."""
    page = _with_markers(page)
    place = {line: index for index, line in enumerate(page)}
    made, taken = {}, set[Line]()
    for table in _tables(page):
        if table.is_likely:
            cells = {cell for row in table.rows for cell in row}
            first = min(cells, key=place.__getitem__)
            made[first] = replace(first, text=table.markdown, is_table=True)
            taken |= cells
    return [made.get(line, line) for line in page if line in made or line not in taken]


def _rows(lines: Sequence[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda each: -each.middle):
        if rows and rows[-1][0].middle - line.middle <= line.size / 3:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda each: each.left) for row in rows]


def _with_markers(page: Sequence[Line]) -> list[Line]:
    """A bullet or a number may stand too far from its text to be read with it."""
    marked, markers = {}, set()
    for marker, text in (row for row in _rows(page) if len(row) == 2):
        if _MARKER.fullmatch(marker.text) and text.left - marker.right < 3 * text.size:
            marked[text] = replace(text, text=f"{marker.text} {text.text}")
            markers.add(marker)
    return [marked.get(line, line) for line in page if line not in markers]


def _tables(page: Sequence[Line]) -> list[_Table]:
    """A row begins with a few words that are no part of a paragraph."""
    prose = {line.box for line in page if line.is_long}
    tables: list[_Table] = []
    is_open = False
    for row in _rows(page):
        begins_row = 1 < len(row) <= _MAX_COLUMNS and row[0].box not in prose
        is_open = is_open and tables[-1].take(row, begins_row)
        if begins_row and not is_open:
            tables.append(_Table(list(row), [row]))
            is_open = True
    return tables


def overlap(one: Line, other: Line) -> float:
    """Across the page. Below zero, it is the gap between them."""
    return min(one.right, other.right) - max(one.left, other.left)


def _column_of(cell: Line, columns: Sequence[Line]) -> int:
    return max(range(len(columns)), key=lambda number: overlap(cell, columns[number]))
