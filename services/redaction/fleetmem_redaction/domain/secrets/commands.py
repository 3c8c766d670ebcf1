"""Passwords that a command or statement takes by position or by a one-letter flag."""

import re
from collections.abc import Iterator

from ..findings import Finding
from .judge import is_placeholder

_ARGUMENT = r"""(?:'([^'\n]{1,256})'|"([^"\n]{1,256})"|([^\s'"`-][^\s'"`]{0,256}))"""
_QUOTED = r"""(?:'([^'\n]{1,256})'|"([^"\n]{1,256})")"""
_OTHER_ARGUMENTS = r"(?:[^\n|;&]|(?<=\\)\n){0,200}?"
_USER = r"""[^\s:'"]{1,64}:"""

# The commands, and what comes between one and its password.
_FLAGS = [
    ("mysql mariadb", " -p"),
    ("sshpass", r"(?<=sshpass) -p ?"),
    ("mongo", r"(?<!mkdir)(?<!-d) -p (?!\d+:\d)"),
    ("redis-cli", " -a "),
    ("sqlcmd", " -P ?"),
    ("ldapsearch ldapadd ldapmodify", " -w "),
    ("login", r" -p (?!\d{2,5}\b)"),
    ("openssl", " pass:"),
    ("machine", r" login \S{1,64}\s{1,8}password "),
]
_RULES = [
    *(
        (command, f"{command}{_OTHER_ARGUMENTS}{flag}{_ARGUMENT}")
        for commands, flag in _FLAGS
        for command in commands.split()
    ),
    ("curl", rf"""curl{_OTHER_ARGUMENTS} (?:-u ?|--user[ =])["']?{_USER}{_ARGUMENT}"""),
    ("requirepass", rf"requirepass {_ARGUMENT}(?=[ \t]*+(?:[\r\n]|--|\Z))"),
    ("IDENTIFIED", rf"IDENTIFIED (?:WITH \w{{1,32}} )?BY {_QUOTED}"),
    ("identified", rf"identified (?:with \w{{1,32}} )?by {_QUOTED}(?=\s?;)"),
    ("auth", rf"""auth ?= ?\(["'][^"'\n]{{1,64}}["'], ?{_QUOTED}\)"""),
    ("BasicAuth", rf"""BasicAuth\(["'][^"'\n]{{1,64}}["'], ?{_QUOTED}\)"""),
]
_PATTERNS = [(literal, re.compile(pattern)) for literal, pattern in _RULES]
_PORT_MAPPING = re.compile(r"[\d.]+:[\d:]+")


def find_command_passwords(text: str) -> Iterator[Finding]:
    for literal, pattern in _PATTERNS:
        for match in pattern.finditer(text) if literal in text else ():
            group = match.lastindex or 0
            if not is_placeholder(match[group]) and not _PORT_MAPPING.fullmatch(match[group]):
                yield Finding("password", *match.span(group))
