"""Passwords and keys told in other languages than English: "Das Passwort lautet …", "密码是…"."""

import re
from collections.abc import Iterator

from ..findings import Finding
from .judge import is_opaque, is_placeholder, is_random, is_secret_field
from .names import Evidence, Named
from .prose import is_technical

# Stems that name a password; those that name a key; and the words that lead to the value.
_LANGUAGES = {
    "German": (
        "passwort|kennwort|zugangscode",
        "schlüssel",
        "ist|war|lautet|lautete|heißt|auf|jetzt|nun|wäre",
    ),
    "French": (
        "mot de passe|mots de passe|mdp",
        "clé|clef|jeton",
        "est|était|sera|c'est|c’est|en|désormais|maintenant",
    ),
    "Spanish": ("contraseña|contrasena|clave", "llave", "es|era|será|a|por|ahora"),
    "Portuguese": ("senha|palavra-passe", "chave", "é|era|será|foi|para|agora"),
    "Italian": ("parola d'ordine", "chiave", "è|e'|era|sarà|in|ora"),
    "Dutch": ("wachtwoord|paswoord", "sleutel", "is|was|wordt|luidt|naar|nu"),
    "Nordic": ("lösenord|passord|adgangskode|kodeord", "nyckel|nøkkel|nøgle", "är|er|var|till|til"),
    "Finnish": ("salasan", "avain", "on|oli"),
    "Polish": ("hasło|hasła|hasłem|haslo", "klucz", "to|jest|brzmi|na"),
    "Czech": ("heslo|heslem", "klíč", "je|bylo|zní|na"),
    "Hungarian": ("jelszó|jelszav", "kulcs", "pedig"),
    "Romanian": ("parola|parolă", "cheia", "este|e|era"),
    "Turkish": ("şifre|sifre|parola", "anahtar", "şu|artık"),
    "Russian, Ukrainian": ("парол", "ключ|токен", "это|це|был|був|будет|буде|теперь|тепер|такой|на"),
    "Greek": ("κωδικός|κωδικό|συνθηματικό", "κλειδί", "είναι|ήταν|σε"),
    "Indonesian": ("kata sandi|sandinya|kata laluan", "kunci", "adalah|ialah|yaitu|menjadi"),
    "Vietnamese": ("mật khẩu", "khóa", "là|thành"),
    "Arabic, Persian": ("كلمة المرور|كلمة السر|كلمة مرور|رمز عبور", "مفتاح", "هي|هو|إلى"),
    "Hebrew": ("סיסמ", "מפתח", "היא|הוא"),
    "Hindi, Bengali": ("पासवर्ड|পাসওয়ার্ড", "कुंजी", "है|था|হল|হলো"),
    "Thai": ("รหัสผ่าน", "คีย์", "คือ|เป็น"),
    "Chinese": ("密码|密碼|口令", "密钥|密鑰|令牌", "是|为|為|成|成了"),
    "Japanese": ("パスワード|暗証番号", "キー|トークン", "は|を|が"),
    "Korean": ("비밀번호|패스워드|비번|암호", "토큰|api 키", "는|은|를|을|가"),
}
# Many languages borrow the English noun. Its own sentences are read elsewhere, so only these words count after it.
_AFTER_BORROWED = frozenset("è e' sarà ist lautet est es é это adalah là है 是 は".split())  # noqa: SIM905
_NAMING = ("lautet", "lautete", "luidt", "brzmi", "zní")
"""What follows these is the value itself, and never a description of it."""
_PASSWORD, _KEY = Named("password", Evidence.LITERAL), Named("secret", Evidence.RANDOM)
_BORROWED = {"password": _PASSWORD, "token": _KEY}
_NOUNS = [
    (noun, named, frozenset(links.split("|")))
    for passwords, keys, links in _LANGUAGES.values()
    for nouns, named in ((passwords, _PASSWORD), (keys, _KEY))
    for noun in nouns.split("|")
] + [(noun, named, _AFTER_BORROWED) for noun, named in _BORROWED.items()]
_ASCII_NOUNS = [each for each in _NOUNS if each[0].isascii()]

_REACH = 64
_COMPOUNDS_FROM = 8
"""A shorter noun is also the end of other words, as `clave` is of `enclave`."""
_OPENING, _CLOSING = "\"'`„“‘«「『", "\"'`“”’»」』"
# Latin letters and ASCII signs. Chinese, Japanese and Thai set no space around such a run.
_RUN = re.compile(r"[!#-&(-_a-~À-ÖØ-öø-ɏḀ-ỿ]{1,512}+")
_SENTENCE_END = re.compile(r"[.!?;](?:\s|\Z)|[\n。！？；]")
_AT_END = re.compile(r"[.!]?(?:[\r\n]|\Z)|\. ")
_PARTICLE = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
_SIGN_WITHIN = re.compile(r"[!@#$%^&*+?]\w")
_FILE = re.compile(r"[\w./-]+\.[a-z]{2,5}")
_VERSIONED = re.compile(r"\d?[A-Z][A-Za-z]+\d{0,2}")


def find_in_other_languages(text: str, folded: str) -> Iterator[Finding]:
    for noun, named, links in _ASCII_NOUNS if folded.isascii() else _NOUNS:
        position = 0
        while (start := folded.find(noun, position)) >= 0:
            position = start + len(noun)
            if len(noun) < _COMPOUNDS_FROM and noun.isascii() and folded[start - 1 : start].isalpha():
                continue
            following = folded.find(noun, position, position + _REACH)
            until = following if following >= 0 else position + _REACH
            if found := _told(text, folded, position, until, named, links, is_borrowed=noun in _BORROWED):
                yield found
                position = found.end


def _told(
    text: str, folded: str, after: int, until: int, named: Named, links: frozenset[str], *, is_borrowed: bool
) -> Finding | None:
    """The first value in the noun's sentence that begins before `until`."""
    position = after
    while position < until and (first := _RUN.search(text, position, until)):
        start = first.start() + (text[first.start()] in ":=(")
        is_ending = first.start() == after and text[after].isalpha() and not _PARTICLE.match(text, after - 1)
        run = (first if is_ending else _RUN.match(text, start)) or first
        position, value = run.end(), run[0].rstrip(".,;:?)")
        if _SENTENCE_END.search(text[after:start].replace("\n", " ", text[after:start].count(":\n"))):
            return None
        if is_ending or len(value) < 4:
            continue
        lead = folded[after:start].rstrip(f" \u00a0\n{_OPENING}")
        link = _link(lead, links, is_borrowed=is_borrowed)
        end = start + len(value)
        is_quoted = text[start - 1] in _OPENING and text[position : position + 1] in tuple(_CLOSING)
        is_whole = (is_quoted and bool(link)) or (link in _NAMING and bool(_AT_END.match(text, end)))
        if (link is not None or not is_borrowed) and _is_value(value, named, link, is_whole=is_whole):
            return Finding(named.kind, start, end)
    return None


def _link(lead: str, links: frozenset[str], *, is_borrowed: bool) -> str | None:
    """The word or sign that leads from the noun to the value. Empty if they are neighbours, None if there is none."""
    last = lead.rstrip(" :：").rpartition(" ")[2]
    if last in links or (_PARTICLE.match(last[-1:]) and last.endswith(tuple(links))):
        return last
    if is_borrowed:
        return None
    if lead.endswith((":", "：", "=", " -", "–", "—")):
        return lead[-1]
    return None if " " in lead or _PARTICLE.search(lead) else ""


def _is_value(value: str, named: Named, link: str | None, *, is_whole: bool) -> bool:
    if is_placeholder(value) or "REDACTED:" in value:
        return False
    if named is _KEY:
        return bool(link) and is_secret_field(value, named)
    if is_random(value):
        return link is not None or is_secret_field(value, _KEY)
    if is_technical(value) or _FILE.fullmatch(value):
        return False
    if (
        len(value) >= 8
        and _SIGN_WITHIN.search(value)
        and re.search(r"\d", value)
        and re.search("[A-Za-z]", value)
    ):
        return True
    if link is None:
        return False
    if is_whole:
        return is_secret_field(value, named)
    if value.isdigit():
        # After a preposition, a short number is likelier a year or a count.
        return bool(link) and (len(value) >= 6 or link in ":：")
    # A product's name with its version is what the password is for, unless a word says that it is the password.
    return is_opaque(value) and bool(link or not _VERSIONED.fullmatch(value))
