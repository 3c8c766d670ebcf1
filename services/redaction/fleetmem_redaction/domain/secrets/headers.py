"""Credentials in HTTP headers. The header's name and scheme stay."""

import base64
import re
from collections.abc import Iterator

from ..findings import Finding
from .judge import is_opaque, is_placeholder, is_random

HEADER_NAMES = ("authorization", "cookie")

_IS = r"""[\\"'\]]{0,8}[ \t]{0,8}(?:=>|[:=,])[ \t]{0,8}[\\"'\[]{0,8}"""
_CREDENTIAL = r"([a-z0-9._~+/|:-]++=*+)"
_AUTHORIZATION = re.compile(
    rf"authorization{_IS}(?<!\[(?=redacted))(?:([a-z-]{{3,12}}) {{1,8}})?{_CREDENTIAL}"
)
_BEARER = re.compile(rf"bearer(?: {{1,8}}|%20){_CREDENTIAL}")
_BASIC = re.compile(r"basic ([a-z0-9+/]{8,}+={0,2})")
_COOKIES = re.compile(rf"""cookie(?:{_IS}| ["'])((?:[\w.-]{{1,64}}+=[^\s;"'\\]*+(?:; ?)?)++)""")
_COOKIE = re.compile(r"([\w.-]+)=([^\s;]*)")
_SESSION_COOKIE = re.compile(r"sess|sid|auth|token|jwt|remember|login")
_COOKIE_ATTRIBUTES = {"domain", "path", "expires"}


def find_headers(text: str, folded: str) -> Iterator[Finding]:
    for match in _BASIC.finditer(folded):
        if _is_user_and_password(text[match.start(1) : match.end(1)]):
            yield Finding("authorization", *match.span(1))
    for match in _AUTHORIZATION.finditer(folded):
        value = text[match.start(2) : match.end(2)].rstrip(".:")
        if _is_credential(value, certain=match[1] in ("bearer", "basic", "token")):
            yield Finding("authorization", match.start(2), match.start(2) + len(value))
    for match in _BEARER.finditer(folded):
        value = text[match.start(1) : match.end(1)].rstrip(".:")
        if len(value) >= 12 and _is_credential(value, certain=False):
            yield Finding("authorization", match.start(1), match.start(1) + len(value))
    for match in _COOKIES.finditer(folded):
        for cookie in _COOKIE.finditer(folded, *match.span(1)):
            value = text[cookie.start(2) : cookie.end(2)]
            if cookie[1] in _COOKIE_ATTRIBUTES or is_placeholder(value):
                continue
            if is_random(value) or (len(value) >= 6 and _SESSION_COOKIE.search(cookie[1])):
                yield Finding("cookie", *cookie.span(2))


def _is_credential(value: str, *, certain: bool) -> bool:
    if is_placeholder(value):
        return False
    return is_opaque(value) or (certain and len(value) >= 6 and bool(re.search(r"[\d_-]", value)))


def _is_user_and_password(value: str) -> bool:
    try:
        decoded = base64.b64decode(value + "==").decode()
    except ValueError:
        return False
    return ":" in decoded and decoded.isprintable()
