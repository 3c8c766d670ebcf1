"""Passwords in URLs, including those that should have been percent-encoded and were not."""

import re
from collections.abc import Iterator

from ..findings import Finding
from .judge import is_placeholder, is_random

_USER_AND_REST = re.compile(
    r""":(?://|\\/\\/)(?:\[REDACTED:\w{1,32}\]|[^\s:/?#\["'<>]{0,256}+):((?:(?!:(?://|\\/\\/))\S)++)"""
)
_TOKEN_AS_USER = re.compile(r"://(?<!ssh://)([A-Za-z0-9_-]{20,}+):?@")
_DRIVER_DSNS = [
    ("@tcp(", re.compile(r":([^\s:]{1,128})@tcp\(")),
    ("jdbc:oracle:", re.compile(r"jdbc:oracle:\w{1,8}:\w{1,64}/([^\s@]{1,128})@")),
]
_HOST = re.compile(r"@(?!sha\d{3}:)(?:([\w.%-]++(?::\d{1,5})?)(?![@!$*^+=~])|[\[$<{/]|\Z)")
_FULL_HOST = re.compile(r"localhost|[\w.-]+(?:\.[a-z]{2,}|\.\d+|:\d+)")
_PORT = re.compile(r"""(?:\d{1,5}|\$?\{\w+\}|\$[A-Z_]+|<\w+>|port|PORT)[/?#"',;)\]>\\]""")
_WEB = ("http", "https", "ws", "wss")


def find_url_passwords(text: str) -> Iterator[Finding]:
    if "@" not in text:
        return
    for match in _USER_AND_REST.finditer(text):
        rest = match[1]
        password = rest[: _password_length(rest)]
        is_web = text.endswith(_WEB, 0, match.start())
        if _PORT.match(password) and (is_web or re.search(r"""[="',]""", password)):
            continue
        if not is_placeholder(password):
            yield Finding("password", match.start(1), match.start(1) + len(password))
    for match in _TOKEN_AS_USER.finditer(text):
        if is_random(match[1]):
            yield Finding("token", *match.span(1))
    for literal, pattern in _DRIVER_DSNS:
        for match in pattern.finditer(text) if literal in text else ():
            if not is_placeholder(match[1]):
                yield Finding("password", *match.span(1))


def _password_length(rest: str) -> int:
    """Up to the first `@` before an unmistakable host, or else the last before a possible one."""
    length = 0
    for host in _HOST.finditer(rest):
        if length and re.search(r"""["'],|\?\w{1,32}=""", rest[length : host.start()]):
            break
        length = host.start()
        if host[1] and _FULL_HOST.fullmatch(host[1]):
            break
    return length
