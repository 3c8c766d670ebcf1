"""Passwords that a command or statement takes by position or by a one-letter flag."""

import re
from collections.abc import Iterator

from ..findings import Finding
from .judge import is_placeholder

_ARGUMENT = r"""(?:'([^'\n]{1,256})'|"([^"\n]{1,256})"|([^\s'"`-][^\s'"`]{0,256}))"""
_QUOTED = r"""(?:'([^'\n]{1,256})'|"([^"\n]{1,256})")"""
_USER = r"""[^\s:'"]{1,64}:"""


def _call_of(command: str) -> str:
    """The command and some of its arguments. It stops at a repeat, so that no text is read twice."""
    return rf"{command}(?:(?!{command})[^\n|;&]|(?<=\\)\n){{0,200}}?"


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
        (command, f"{_call_of(command)}{flag}{_ARGUMENT}")
        for commands, flag in _FLAGS
        for command in commands.split()
    ),
    ("curl", rf"""{_call_of("curl")} (?:-u ?|--user[ =])["']?{_USER}{_ARGUMENT}"""),
    ("sudo -S", rf"echo {_ARGUMENT} ?\| ?sudo -S"),
    ("--password-stdin", rf"echo (?:-n )?{_ARGUMENT} ?\| ?\w{{1,16}} [^\n|]{{0,100}}--password-stdin"),
    ("secret_id=", r"secret_id=([0-9a-f]{8}-[0-9a-f-]{27})"),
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
