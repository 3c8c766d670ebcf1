"""A PDF's text as Markdown. Its headings are told by their size."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any, BinaryIO, TypeVar

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LAParams, LTChar, LTContainer, LTPage, LTTextBox, LTTextLine
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage

from fleetmem_contracts.errors import FleetmemError
from fleetmem_importer.pdf_columns import in_reading_order
from fleetmem_importer.pdf_rows import Line, joined
from fleetmem_importer.rows import Notice

_Part = TypeVar("_Part")

_MAX_PAGES = 2_000
_HEADING_SIZE = 1.12
_MARGIN = 0.08
_UNMAPPED = re.compile(r"\(cid:\d+\)")
_BULLET = re.compile(r"(?:[•◦▪●\uf0b7]|\(cid:\d+\)(?= ))\s*")
_ITEM = re.compile(r"(?:\d{1,3}[.)]|-) ")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_MARKUP = re.compile(r"^(?=#|```|~~~|<|=+$)")
_MONOSPACED = re.compile(r"(?i)mono(?!type)|courier|consolas|menlo|monl|cmtt")
_PAGE_NUMBER = re.compile(r"(?i)[-– ]*(?:page )?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?[-– ]*")

logging.getLogger("pdfminer").setLevel(logging.CRITICAL)


def as_markdown(file: BinaryIO) -> tuple[str, list[Notice]]:
    lines, pictured = _read(file)
    if not lines:
        cause = "It is scanned, and has no text. Run OCR on it first." if pictured else "It has no text."
        raise FleetmemError("invalid", cause)
    lost = sum(len(_UNMAPPED.findall(each.text)) for each in lines)
    if lost > len(lines) * 5:
        raise FleetmemError("invalid", "Its fonts do not say which letters they draw. Run OCR on it first.")
    notices = [Notice(f"Characters that its fonts do not name, and that are lost: {lost:,}.")] if lost else []
    if pictured:
        named = ", ".join(map(str, pictured[:20])) + ("…" if pictured[20:] else "")
        notices.append(Notice(f"Pages that are scanned or only a picture, and were not read: {named}."))
    pages = groupby(_without_running_heads(lines), lambda each: each.page)
    ordered = [line for _, page in pages for line in joined(in_reading_order(list(page)))]
    return "\n\n".join(_blocks(ordered)), notices


def _read(file: BinaryIO) -> tuple[list[Line], list[int]]:
    """Its lines, and the pages that show something and have no text."""
    lines: list[Line] = []
    pictured, number = [], 0
    try:
        for number, (page, drawn) in enumerate(_pages(file), 1):
            before = len(lines)
            for box, held in enumerate(_parts(page, LTTextBox)):
                lines += filter(None, (_line(each, page, number, box, drawn) for each in held))
            if len(lines) == before and len(page):
                pictured.append(number)
    except PDFEncryptionError:
        raise FleetmemError("invalid", "It is protected by a password. Save a copy without one.") from None
    except Exception:  # noqa: BLE001 - the library fails on a damaged file in any way.
        number = 0
    if not number:
        raise FleetmemError("invalid", "The PDF is damaged or cut short. Save or download it again.")
    if number > _MAX_PAGES:
        raise FleetmemError("too_large", f"It is past the limit of {_MAX_PAGES:,} pages. Split it.")
    return lines, pictured


def _pages(file: BinaryIO) -> Iterator[tuple[LTPage, dict[LTChar, int]]]:
    """Each with the order in which its characters were drawn, which laying it out loses."""
    resources = PDFResourceManager()
    device = PDFPageAggregator(resources)
    for source in PDFPage.get_pages(file, maxpages=_MAX_PAGES + 1):
        PDFPageInterpreter(resources, device).process_page(source)
        page = device.get_result()
        drawn = {character: place for place, character in enumerate(_parts(page, LTChar))}
        page.analyze(LAParams(all_texts=True))
        yield page, drawn


def _line(line: LTTextLine, page: LTPage, number: int, box: int, drawn: Mapping[LTChar, int]) -> Line | None:
    characters = [each for each in line if isinstance(each, LTChar)]
    if not characters or not (text := " ".join(line.get_text().split())):
        return None
    middle = (line.y0 + line.y1) / 2
    return Line(
        text=_BULLET.sub("- ", text, 1).strip() if _BULLET.match(text) else text,
        size=Counter(round(each.size) for each in characters).most_common(1)[0][0],
        page=number,
        box=box,
        drawn=drawn[characters[0]],
        left=line.x0,
        right=line.x1,
        middle=middle,
        is_in_margin=not _MARGIN < middle / page.height < 1 - _MARGIN,
        is_code=all(_MONOSPACED.search(str(font)) for font in {each.fontname for each in characters}),
    )


def _parts(container: LTContainer[Any], kind: type[_Part]) -> Iterator[_Part]:
    for part in container:
        if isinstance(part, kind):
            yield part
        elif isinstance(part, LTContainer):
            yield from _parts(part, kind)


def _without_running_heads(lines: list[Line]) -> list[Line]:
    """Page numbers, and what the margins of most pages repeat."""
    repeats = Counter(text for text, _ in {(each.text, each.page) for each in lines if each.is_in_margin})
    often = max(lines[-1].page // 2, 2)
    return [
        each
        for each in lines
        if not (each.is_in_margin and (repeats[each.text] > often or _PAGE_NUMBER.fullmatch(each.text)))
    ]


def _blocks(lines: list[Line]) -> list[str]:
    weights = Counter[int]()
    for line in lines:
        weights[line.size] += len(line.text)
    usual = max(weights, key=weights.__getitem__, default=0)
    levels = sorted((size for size in weights if size > usual * _HEADING_SIZE), reverse=True)
    is_typewritten = 10 * sum(each.is_code for each in lines) > 9 * len(lines)

    def block_of(line: Line) -> tuple[str, int, int, int]:
        if line.is_table:
            return "table", line.page, line.box, 0
        if line.size in levels:
            return "heading", line.page, line.box, line.size
        return ("code", 0, 0, 0) if line.is_code and not is_typewritten else ("text", line.page, line.box, 0)

    blocks: list[str] = []
    is_open = False
    for (kind, _, _, size), run in groupby(lines, block_of):
        texts = [_plain(each.text) for each in run]
        if kind == "table":
            blocks += texts
        elif kind == "heading":
            blocks.append(f"{'#' * min(levels.index(size) + 1, 6)} {' '.join(texts)}")
        elif kind == "code":
            blocks.append("\n".join(f"    {each}" for each in texts))
        else:
            # A paragraph's lines are joined, so that it is the same text where it wraps elsewhere.
            text = _MARKUP.sub(
                r"\\", "".join(("\n" if _ITEM.match(it) else " ") + it for it in texts).strip()
            )
            blocks.append(f"{blocks.pop()} {text}" if is_open and text[:1].islower() else text)
        # A sentence goes on in another box after a page's end, or below a hanging number.
        is_open = kind == "text" and len(texts[-1].split()) > 3 and not texts[-1].endswith(tuple(".:!?"))
    return blocks


def _plain(text: str) -> str:
    return _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _UNMAPPED.sub("\ufffd", text))
