"""Email addresses and phone numbers."""

import re
from collections.abc import Iterator

import phonenumbers

from ..findings import Finding
from .context import END, START, is_labelled_otherwise, plain, words_before

# Scripts without spaces are left out, or an address would swallow the sentence around it.
_LETTER = r"0-9A-Za-z\u00c0-\u024f\u0370-\u052f"
_DOMAIN = re.compile(rf"@(?:[{_LETTER}][{_LETTER}-]{{0,62}}\.){{1,8}}([{_LETTER}-]{{2,24}})")
_REVERSED_MAILBOX = re.compile(rf"[{_LETTER}_+-](?:[{_LETTER}_.%+-]|'(?=[A-Za-z]))*")
_NOT_A_TOP_LEVEL = re.compile(
    r".*[0-9].*|.*-|png|jpe?g|gif|svg|webp|js|ts|json|ya?ml|txt|service|socket|timer|local|localdomain|internal|lan|svc"
)
_LOGIN = re.compile(r"(?://[^\s/]*|\b(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id)(?: -\w+(?: [^\s-]\S*)?)* )$")
_REMOTE_PATH = re.compile(r":[\w/~]")

_PHONE = re.compile(
    rf"(?=[+(0-9]){START}(?:\+[1-9][0-9]{{0,2}}[ .-]?)?(?:\([0-9]{{1,5}}\)[ .-]?)?[0-9](?:[ .-]?[0-9]){{5,14}}{END}"
)
_NORTH_AMERICAN = re.compile(r"\([0-9]{3}\) ?[0-9]{3}[ -][0-9]{4}|(?:1-)?[0-9]{3}([.-])[0-9]{3}\1[0-9]{4}")
_DATE_OR_ADDRESS = re.compile(
    r"\+?(?:[0-9]{4}-[0-9]{2}-[0-9]{2}\b|[0-9]{2}[.-][0-9]{2}[.-][0-9]{4}\b"
    r"|[0-9]{1,3}(?:\.[0-9]{1,3}){3}$|[0-9]+\.[0-9]+$)"
)
_PHONE_WORD = re.compile(
    r"(?:\b(?:(?:tele|cell)?phone|tel|tél|mobile|cell|fax|whats ?app|sms|landline|dial|telefon\w*|téléphone|teléfono"
    r"|móvil|handy|телефон|(?:call|ring|text|reach)(?:ed)?(?: \w+){1,2} (?:at|on)|(?:call|ring)(?= $))\b"
    r"|电话|手机|電話|전화)"
    r"(?:\W{0,3}(?:number|num|no|nr|is|was|at|on|to|号码|号|番号|번호|是)){0,3}\W{0,5}$"
)


def find_emails(text: str, name: str = "") -> Iterator[Finding]:
    """Not `git@host:path`, a login in a URL or after `ssh`, `pkg@1.2.3` or `logo@2x.png`."""
    for domain in _DOMAIN.finditer(text):
        at, end = domain.span()
        mailbox = _REVERSED_MAILBOX.match(text[max(at - 64, 0) : at][::-1])
        if not mailbox or _NOT_A_TOP_LEVEL.fullmatch(domain[1].lower()) or _REMOTE_PATH.match(text, end):
            continue
        start = at - len(mailbox[0].rstrip("."))
        if text[start:at] != "git" and not _LOGIN.search(text[max(start - 64, 0) : start]):
            yield Finding("email", start, end)


def find_phones(text: str, name: str = "") -> Iterator[Finding]:
    text = plain(text)
    for match in _PHONE.finditer(text):
        number = match[0]
        if _DATE_OR_ADDRESS.match(number):
            continue
        before = words_before(text, match.start(), name)
        # A number may run on into the next one, as in "+1 415 555 0132 24 hours a day".
        for candidate in dict.fromkeys((number, number.rpartition(" ")[0] or number)):
            if _is_phone(candidate, before):
                yield Finding("phone", match.start(), match.start() + len(candidate))
                break


def _is_phone(number: str, before: str) -> bool:
    announced = _PHONE_WORD.search(before[-40:]) is not None
    if is_labelled_otherwise(before):
        return False
    if number.startswith("+"):
        return _parses(number, None, strictly=not announced and number[1:].isdigit())
    if _NORTH_AMERICAN.fullmatch(number):
        return _parses(number, "US", strictly=not announced)
    # Without a country there is no plan to check it against.
    return announced and sum(map(str.isdigit, number)) >= 7


def _parses(number: str, region: str | None, strictly: bool) -> bool:
    """Strictly, its range must be in use; otherwise only its length must fit."""
    try:
        parsed = phonenumbers.parse(number, region)
    except phonenumbers.NumberParseException:
        return False
    if strictly:
        return phonenumbers.is_valid_number(parsed)
    return phonenumbers.is_possible_number_with_reason(parsed) == phonenumbers.ValidationResult.IS_POSSIBLE
