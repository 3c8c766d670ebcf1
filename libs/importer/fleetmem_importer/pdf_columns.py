"""The order of a PDF's page that has columns. The library goes by nearness, and may begin with the second."""

from collections.abc import Sequence
from itertools import combinations, groupby

from fleetmem_importer.pdf_rows import Line, overlap

_PARAGRAPH_WORDS = 12


def in_reading_order(page: Sequence[Line]) -> Sequence[Line]:
    """Paragraphs side by side may be columns or a table's cells. The order in which they were drawn suits both."""
    boxes = (list(lines) for _, lines in groupby(page, lambda line: line.box))
    paragraphs = [box for box in boxes if sum(len(line.text.split()) for line in box) >= _PARAGRAPH_WORDS]
    has_columns = any(_are_side_by_side(*pair) for pair in combinations(paragraphs, 2))
    return sorted(page, key=lambda line: line.drawn) if has_columns else page


def _are_side_by_side(one: Sequence[Line], other: Sequence[Line]) -> bool:
    is_level = max(one[-1].middle, other[-1].middle) <= min(one[0].middle, other[0].middle)
    return is_level and overlap(one[0], other[0]) < 0
