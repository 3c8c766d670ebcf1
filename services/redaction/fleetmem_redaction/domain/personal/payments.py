"""Payment cards and IBANs."""

import re
from collections.abc import Iterator

from stdnum import iban, luhn

from ..findings import Finding
from .context import END, START, is_labelled_otherwise, plain, words_after, words_before

_CARD = re.compile(
    rf"(?=[2-6]){START}[0-9]{{4}}"
    rf"(?:[0-9]{{9,15}}|([ -])(?:[0-9]{{4}}\1[0-9]{{4}}\1[0-9]{{4}}|[0-9]{{6}}\1[0-9]{{4,5}})){END}"
)
_ISSUED = re.compile(
    r"4[0-9]{12}(?:[0-9]{3}){0,2}"  # Visa
    r"|(?:5[1-5][0-9]{2}|222[1-9]|22[3-9][0-9]|2[3-6][0-9]{2}|27[01][0-9]|2720|220[0-4])[0-9]{12}"  # Mastercard, Mir
    r"|3[47][0-9]{13}"  # American Express
    r"|3(?:0[0-5]|[689][0-9])[0-9]{11}"  # Diners Club
    r"|(?:6011|64[4-9][0-9]|6[25][0-9]{2}|35[2-8][0-9])[0-9]{12,15}"  # Discover, UnionPay, JCB
)
_CARD_WORD = re.compile(
    r"\b(?:cards?|visa|master ?card|amex|american express|discover|diners|jcb|union ?pay|credit|debit|cc|ccn|pan"
    r"|pa(?:y|ys|id|ying|yment)|charged?|bill(?:ed|ing)?|refund(?:ed)?|\w*karte|carte|carta|tarjeta|cartão|карт\w+)\b"
    r"|卡|カード|카드"
)
_CARD_DETAIL = re.compile(r"\b(?:exp|expires|expiry|cvv|cvc|card|visa)\b|^\W{1,3}[01][0-9]/(?:20)?[0-9]{2}\b")
_MORE_GROUPS_BEFORE, _MORE_GROUPS_AFTER = re.compile(r"\b[0-9]{4} $"), re.compile(r" [0-9]{4}\b")

_IBAN = re.compile(
    r"(?<![0-9A-Za-z_])[A-Za-z]{2}[0-9]{2}(?:[ -]?[0-9A-Za-z]{4}){2,7}(?:[ -]?[0-9A-Za-z]{1,3})?\b"
)
_SHORTEST_IBAN = 15


def find_cards(text: str, name: str = "") -> Iterator[Finding]:
    """An issuer's prefix and length, the check digit, and either a card's grouping or talk of payment."""
    text = plain(text)
    for match in _CARD.finditer(text):
        digits = match[0].replace(match[1] or " ", "")
        if not _ISSUED.fullmatch(digits) or not luhn.is_valid(digits):
            continue
        before, after = words_before(text, match.start(), name), words_after(text, match.end())
        in_a_list = _MORE_GROUPS_BEFORE.search(before) or _MORE_GROUPS_AFTER.match(after)
        announced = _CARD_WORD.search(before) or _CARD_DETAIL.search(after)
        if (announced or (match[1] and not in_a_list)) and not is_labelled_otherwise(before):
            yield Finding("card", *match.span())


def find_ibans(text: str, name: str = "") -> Iterator[Finding]:
    """Its country's length and layout, and the two check digits."""
    text, position = plain(text), 0
    while match := _IBAN.search(text, position):
        candidate = match[0]
        # The last groups may be the words that follow it.
        while len(candidate) >= _SHORTEST_IBAN and not iban.is_valid(candidate, check_country=False):
            candidate = candidate.rpartition(" ")[0]
        position = match.start() + max(len(candidate), 4)
        if len(candidate) >= _SHORTEST_IBAN:
            yield Finding("iban", match.start(), position)
