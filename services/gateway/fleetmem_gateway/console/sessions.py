"""A session is a sealed cookie, so any replica can serve it and none stores it."""

import base64
import hmac
import secrets
from dataclasses import dataclass, field

from cryptography.fernet import Fernet, InvalidToken
from starlette.requests import Request
from starlette.responses import Response

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.hashing import Hasher

LIFETIME_SECONDS = 12 * 3_600
_MESSAGE_SECONDS = 60
MAX_KEY_BYTES = 2_800
"""Sealed, it must fit the 4,096 bytes that a browser keeps of a cookie."""


@dataclass(frozen=True)
class Session:
    key: str = field(default="", repr=False)
    """Empty before signing in."""
    csrf: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)

    def check(self, request: Request, token: str) -> None:
        """Refuses a form that this session was not given."""
        is_foreign = request.headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none")
        if is_foreign or not hmac.compare_digest(token.encode(), self.csrf.encode()):
            raise FleetmemError(
                "forbidden",
                "That form is out of date, or came from another site. Nothing was done: "
                "allow cookies, load the page again and retry.",
            )


class Sessions:
    def __init__(self, hasher: Hasher, path: str, *, secure: bool) -> None:
        self._seal = _cipher(hasher, "console session v1")
        self._messages = _cipher(hasher, "console message v1")
        # Cookies ignore ports, so two installations on one host need two names.
        self._name = f"fleetmem_{hasher('console cookie', length=8)}"
        self._path = path
        self._secure = secure

    def of(self, request: Request) -> Session:
        """A new one, where the cookie is absent, altered or too old."""
        try:
            opened = self._seal.decrypt(request.cookies.get(self._name, "").encode(), LIFETIME_SECONDS)
        except InvalidToken:
            return Session()
        csrf, _, key = opened.decode().partition(" ")
        return Session(key, csrf)

    def seal_message(self, session: Session, said: str) -> str:
        """For an address, so that no link can make a page claim what was not done."""
        return self._messages.encrypt(f"{session.csrf} {said}".encode()).decode()

    def message(self, session: Session, sealed: str) -> str | None:
        """None unless it was sealed for this session, just now."""
        try:
            csrf, _, said = self._messages.decrypt(sealed.encode(), _MESSAGE_SECONDS).decode().partition(" ")
        except InvalidToken:
            return None
        return said if csrf == session.csrf else None

    def keep(self, session: Session, response: Response) -> Response:
        sealed = self._seal.encrypt(f"{session.csrf} {session.key}".encode()).decode()
        response.set_cookie(
            self._name, sealed, path=self._path, secure=self._secure, httponly=True, samesite="lax"
        )
        return response


def _cipher(hasher: Hasher, purpose: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(bytes.fromhex(hasher(purpose, length=64))))
