"""A Word file's text as Markdown."""

import re
import zipfile
from typing import BinaryIO

import mammoth

from fleetmem_contracts.errors import FleetmemError
from fleetmem_importer.rows import Notice
from fleetmem_text import html

_MAX_XML_BYTES = 100 * 2**20
_STYLES = """
p[style-name='Title'] => h1.title:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
p[style-name='List Bullet 2'] => ul|ol > li > ul > li:fresh
p[style-name='List Number 2'] => ul|ol > li > ol > li:fresh
p[style-name='List Bullet 3'] => ul|ol > li > ul|ol > li > ul > li:fresh
p[style-name='List Number 3'] => ul|ol > li > ul|ol > li > ol > li:fresh
"""
_HEADING = re.compile(r"<h([1-5])>(.*?)</h\1>", re.DOTALL)


def as_markdown(file: BinaryIO) -> tuple[str, list[Notice]]:
    try:
        parts = zipfile.ZipFile(file).infolist()
        is_small = sum(each.file_size for each in parts if each.filename.endswith(".xml")) <= _MAX_XML_BYTES
        images = mammoth.images.img_element(lambda _: {})
        page = (
            mammoth.convert_to_html(file, style_map=_STYLES, convert_image=images).value if is_small else None
        )
    except Exception:  # noqa: BLE001 - the library fails on a damaged file in any way.
        raise FleetmemError(
            "invalid", "The Word file is damaged or cut short. Save it again as .docx."
        ) from None
    if page is None:
        raise FleetmemError(
            "too_large", f"Unpacked, it is past the limit of {_MAX_XML_BYTES:,} bytes. Split it."
        )
    if '<h1 class="title">' in page:
        # Below the title, so that each passage has that too.
        page = _HEADING.sub(lambda it: f"<h{int(it[1]) + 1}>{it[2]}</h{int(it[1]) + 1}>", page)
    if not (text := html.as_markdown(page)) and "<img" in page:
        raise FleetmemError(
            "invalid", "It is scanned or only pictures, and has no text. Run OCR on it first."
        )
    return text, []
