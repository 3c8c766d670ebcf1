"""The chart in the docs: median times beside mem0's."""

from collections.abc import Mapping

_BARS = {
    "recall, ours, p50": "fleetmem recall, over MCP",
    "recall, mem0 dense, p50": "mem0 search, dense only, in process",
    "recall, mem0 hybrid, p50": "mem0 search, hybrid, in process",
    "remember, ours, p50": "fleetmem remember, over MCP",
    "remember, ours with near: false, p50": "fleetmem remember, near: false",
    "remember, mem0 dense, p50": "mem0 add, dense only, in process",
    "remember, mem0 hybrid, p50": "mem0 add, hybrid, in process",
}
_LEFT, _WIDTH, _ROW = 260, 340, 28


def drawn(figures: Mapping[str, float]) -> str:
    """Of those figures that were measured."""
    bars = [(label, figures[name]) for name, label in _BARS.items() if name in figures]
    longest, top = max((millis for _, millis in bars), default=1), 26
    shapes = ['<text x="12" y="22" font-weight="bold">Median time of one call. Shorter is better.</text>']
    for label, millis in bars:
        ours, width = label.startswith("fleetmem"), round(_WIDTH * millis / longest)
        top += 12 if ours else 0
        shapes += [
            f'<text x="{_LEFT - 8}" y="{top + 15}" text-anchor="end">{label}</text>',
            f'<rect x="{_LEFT}" y="{top}" width="{width}" height="20" fill="{"#1f6feb" if ours else "#afb8c1"}"/>',
            f'<text x="{_LEFT + width + 6}" y="{top + 15}">{millis:.1f} ms</text>',
        ]
        top += _ROW
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_LEFT + _WIDTH + 80}" height="{top + 8}" '
        'font-family="sans-serif" font-size="13">\n<rect width="100%" height="100%" fill="white"/>\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )
