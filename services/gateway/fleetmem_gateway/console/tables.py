"""On a narrow screen a table's rows are stacked, so each cell must carry its column's heading."""

import re
from collections.abc import Sequence
from itertools import cycle

from markupsafe import Markup

_CELL = re.compile(r"<t[dh]\b")


def labelled(rows: Markup, headings: Sequence[str]) -> Markup:
    """Each row has one cell for each heading. Users' text is escaped by now, so it cannot pass for a cell."""
    labels = cycle(Markup(' data-label="{}"').format(each) for each in headings)
    return Markup(_CELL.sub(lambda cell: f"{cell[0]}{next(labels)}", rows))
