"""Numbers that a state gives to a person."""

import re
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import NamedTuple

from ..findings import Finding
from .context import END, START, is_labelled_otherwise, plain, words_before


class _Scheme(NamedTuple):
    is_valid: Callable[[str], bool]
    shape: re.Pattern[str]
    words: re.Pattern[str]
    telling: re.Pattern[str]
    """A layout that little else has, and so needs no word to announce it."""


_ANY_SCHEME = (
    r"national (?:id|identity|identification)|(?:personal|citizen|tax|taxpayer) (?:id|number)|id card"
)


def _scheme(module: str | None, shape: str, words: str, telling: str = "(?!)") -> _Scheme:
    return _Scheme(
        import_module(f"stdnum.{module}").is_valid if module else bool,
        re.compile(shape, re.ASCII),
        re.compile(rf"(?<![a-z])(?:{words}|{_ANY_SCHEME})s?(?![a-z])"),
        re.compile(telling, re.ASCII),
    )


_SSN = r"\d{3}-\d\d-\d{4}"
_SCHEMES = (
    _scheme("us.ssn", r"\d{3}[ -]?\d\d[ -]?\d{4}", "ssn|social security", _SSN),
    _scheme("us.itin", r"9\d\d-?\d\d-?\d{4}", "itin|tin"),
    # Named and laid out as one, it is somebody's, mistyped or not.
    _scheme(None, _SSN, "ssn|social security"),
    _scheme(
        "ca.sin", r"\d{3}[ -]?\d{3}[ -]?\d{3}", r"sin(?=(?: is| no| number)*[\s:#=\"']*$)|social insurance"
    ),
    # The British National Insurance number has no check digit.
    _scheme(None, r"[A-CEGHJ-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]", "nino?|ni|national insurance"),
    _scheme("gb.nhs", r"\d{3}[ -]?\d{3}[ -]?\d{4}", "nhs"),
    _scheme("de.idnr", r"\d\d ?\d{3} ?\d{3} ?\d{3}", r"idnr|steuer-?id\w*|\w*identifikationsnummer"),
    _scheme(
        "fr.nir",
        r"[12] ?\d\d ?\d\d ?\d[\dAB] ?\d{3} ?\d{3} ?\d\d",
        "nir|insee|sécu|sécurité sociale|social security",
    ),
    _scheme("es.dni", r"\d{8}-?[A-Z]", "dni|nif"),
    _scheme("es.nie", r"[XYZ]-?\d{7}-?[A-Z]", "nie|nif"),
    _scheme("it.codicefiscale", r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]", "codice fiscale", ".+"),
    _scheme("nl.bsn", r"\d{9}|\d{4}\.\d\d\.\d{3}", "bsn|burgerservicenummer"),
    _scheme(
        "be.nn",
        r"\d\d\.?\d\d\.?\d\d-?\d{3}\.?\d\d",
        r"niss|rijksregister\w*|registre national",
        r".{8}-.{3}\...",
    ),
    _scheme("ch.ssn", r"756\.?\d{4}\.?\d{4}\.?\d\d", "ahv|avs", r"756\..+"),
    _scheme("pl.pesel", r"\d{11}", "pesel"),
    _scheme("se.personnummer", r"(?:\d\d)?\d{6}-?\d{4}", "personnummer|personnr"),
    _scheme("no.fodselsnummer", r"\d{6} ?\d{5}", "fødselsnummer|personnummer"),
    _scheme("dk.cpr", r"\d{6}-?\d{4}", "cpr"),
    _scheme("fi.hetu", r"\d{6}[-A]\d{3}[\dA-Y]", "hetu|henkilötunnus"),
    _scheme("tr.tckimlik", r"\d{11}", "kimlik|tckn"),
    _scheme("br.cpf", r"\d{3}\.?\d{3}\.?\d{3}-?\d\d", "cpf", r"\d{3}\.\d{3}\.\d{3}-\d\d"),
    _scheme("mx.curp", r"[A-Z]{4}\d{6}[HM][A-Z]{5}[\dA-Z]\d", "curp", ".+"),
    _scheme("in_.aadhaar", r"\d{4}[ -]?\d{4}[ -]?\d{4}", "aadhaa?r|uidai"),
    _scheme("in_.pan", r"[A-Z]{5}\d{4}[A-Z]", "pan"),
    _scheme("cn.ric", r"\d{17}[\dXx]", "身份证|resident id"),
    _scheme("kr.rrn", r"\d{6}-?\d{7}", "주민등록번호|주민번호|rrn|resident registration"),
    _scheme("jp.in_", r"\d{4}[ -]?\d{4}[ -]?\d{4}", "マイナンバー|個人番号|my number"),
    _scheme("au.tfn", r"\d{3} ?\d{3} ?\d{3}", "tfn|tax file number"),
    _scheme("za.idnr", r"\d{13}", "id number|identity number"),
)
_ANY_SHAPE = re.compile(
    rf"(?=[\dA-Z][\dA-Z -][\dA-Z .-]{{7}}){START}(?=(?:{'|'.join(each.shape.pattern for each in _SCHEMES)}){END})",
    re.ASCII,
)
_WHOLE = [re.compile(f"(?:{each.shape.pattern}){END}", re.ASCII) for each in _SCHEMES]
_NAMED_ID = re.compile(
    rf"(?:{_ANY_SCHEME}|(?:steuer|resident)[ -]id|id number)(?: (?:no|number|is|was))*\W{{0,5}}$"
)


def find_national_ids(text: str, name: str = "") -> Iterator[Finding]:
    text = plain(text)
    for place in _ANY_SHAPE.finditer(text):
        start = place.start()
        before = words_before(text, start, name)
        if is_labelled_otherwise(before) and not _NAMED_ID.search(before):
            continue
        for scheme, whole in zip(_SCHEMES, _WHOLE, strict=True):
            match = whole.match(text, start)
            if not match or not (scheme.telling.fullmatch(match[0]) or scheme.words.search(before)):
                continue
            if scheme.is_valid(match[0]):
                yield Finding("national_id", *match.span())
                break
