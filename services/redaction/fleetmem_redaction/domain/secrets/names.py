"""Which names of variables, fields and flags announce a secret, and how surely."""

import re
from enum import Enum, auto
from typing import NamedTuple

from ..findings import MARKER

MAX_NAME = 64
# Every name that `classify` accepts holds one of these.
STEMS = (
    "pass",
    "pw",
    "secret",
    "token",
    "key",
    "cred",
    "auth",
    "sig",
    "sess",
    "密码",
    "пароль",
    "contraseña",
)


class Evidence(Enum):
    """What a value has to look like to be a secret under a name."""

    LITERAL = auto()  # People choose these, so any literal will do.
    OPAQUE = auto()  # The name has other meanings: words are not enough.
    RANDOM = auto()  # The name mostly means something else: only generated text that is no id or digest.


class Named(NamedTuple):
    kind: str
    evidence: Evidence


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_VARIANT = re.compile(
    r"(?: (?:value|str|string|b|base|hex|raw|plain|prod|production|staging|dev|old|new|v))+$"
)
_NOT_SECRET = re.compile(
    r"\b(?:public|pub|publishable|idempotency|cache|partition|primary|foreign|sort|routing|dedup|object|page"
    r"|next|continuation|pagination|sync|cursor|max|min|num|total|eos|bos|pad|unk|host|row|site|existing"
    r"|gpg|kms) (?:key|token|secret)s?$|^(?:old )?pwd dir|^oldpwd$"
    r"|^(?:is|has|use|show|require|requires|allow|ask|no|enable|forgot|hide) "
)
_RULES = [
    (
        r"(?:password|passwd|passwort|passphrase|pass phrase|passcode|密码|пароль|contraseña)s?$",
        "password",
        "LITERAL",
    ),
    (
        r"\b(?:pwd|pw|(?:db|pg|smtp|mail|admin|root|user|redis|mysql|ftp|ssh|store|key|require) ?pass)$",
        "password",
        "LITERAL",
    ),
    (r"\bpass$", "password", "OPAQUE"),
    (
        r"(?:api|secret|access|private|signing|encryption|master|account) ?keys?(?: base)?$",
        "api_key",
        "LITERAL",
    ),
    (r"(?:client|app|api|jwt|webhook|signing|shared|session|consumer) ?secret$", "secret", "LITERAL"),
    (r"(?:api|auth|access|refresh|bearer|bot) ?token$", "token", "LITERAL"),
    (r"secrets?$|\b(?:credentials?|creds|key data)$", "secret", "OPAQUE"),
    (r"tokens?$", "token", "OPAQUE"),
    (
        r"\b(?:app|auth|license|subscription|service|admin|client|hmac|aes|shared|deploy) ?key$",
        "api_key",
        "OPAQUE",
    ),
    (r"\b(?:keys?|auth|sig|amz signature|[a-z]{0,3}sessid|jsessionid)$", "secret", "RANDOM"),
]
_PATTERNS = [(re.compile(pattern), Named(kind, Evidence[evidence])) for pattern, kind, evidence in _RULES]
_DESCRIBES = re.compile(
    r"(?:name|id|type|kind|description|title|label|format|path|file|url|env|ref|from|source|provider|owner"
    r"|user|email|host|port|region|scope|policy|length|version|required|days|at|expires|rotated|algorithm)s?$"
)


def classify(name: str) -> Named | None:
    """A name's last words say what it holds: `db_password` is a password, `password_file` is not."""
    name = MARKER.sub(" redacted ", name[-MAX_NAME:])
    lowered = name.lower()
    if not any(stem in lowered for stem in STEMS):
        return None
    words = _VARIANT.sub("", " ".join(_WORD.findall(name)).lower())
    if _NOT_SECRET.search(words):
        return None
    named = next((named for pattern, named in _PATTERNS if pattern.search(words)), None)
    # A variable such as STRIPE_KEY or RABBIT_PASS is likelier to be a credential than a field of that name.
    if named and name.isupper() and " " in words:
        if words.endswith(" pass"):
            return Named("password", Evidence.LITERAL)
        if named.evidence is Evidence.RANDOM and words.endswith(" key"):
            return Named("api_key", Evidence.OPAQUE)
    return named


def context_of(name: str, outer: str) -> str:
    """The name that governs a nested field: `{"password": {"old": …}}` is a password, its `type` is not."""
    name = name[-MAX_NAME:]
    if not classify(outer) or classify(name):
        return name
    return name if _DESCRIBES.search(name.lower()) else outer
