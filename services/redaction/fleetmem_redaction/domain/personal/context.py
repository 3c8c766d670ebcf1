"""What the words around a number say about it."""

import re

_BEFORE, _AFTER = 64, 32
_PLAIN = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "\u00a0\u2007\u2009\u202f\u3000"), ord(" ")),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2212"), ord("-")),
}
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_OTHER_LABEL = re.compile(
    r"\b(?:order|invoice|ticket|tracking|shipment|parcel|serial|sku|part|model|build|job|run|trace|span|request"
    r"|transaction|txn|ref|reference|batch|case|issue|licen[cs]e|voucher|coupon|imei|isbn|ports?|pids?|ids?|seed"
    r"|version|timestamp|ts|offset|seq|nonce|hash|checksum|size|bytes|count|total|amount)"
    r"(?: (?:no|nr|num|number|code|is|was))*[\W]{0,5}$"
)

START = r"(?<![0-9A-Za-z_+])(?<![0-9][.,])(?<![0-9A-Za-z]-)"
END = r"(?![0-9A-Za-z_]|[.-][0-9]|-[A-Za-z0-9]{2})"
"""Around a number that is no part of a longer number, id or word."""


def plain(text: str) -> str:
    """With the same offsets, and the digits, spaces and hyphens of word processors made ASCII."""
    return text if text.isascii() else text.translate(_PLAIN)


def words_before(text: str, start: int, name: str) -> str:
    """In lower case, with `cardNumber` and `card_number` as two words."""
    before = text[start - _BEFORE : start] if start > _BEFORE else f"{name[-_BEFORE:]}: {text[:start]}"
    return _HUMP.sub(" ", before).replace("_", " ").lower()


def words_after(text: str, end: int) -> str:
    return text[end : end + _AFTER].lower()


def is_labelled_otherwise(before: str) -> bool:
    """Whether the last words call it an order number, an id, or the like."""
    return _OTHER_LABEL.search(before[-32:]) is not None
