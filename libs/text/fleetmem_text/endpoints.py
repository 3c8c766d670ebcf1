"""What the clients of OpenAI-compatible APIs share."""

import ssl

import httpx
from pydantic import HttpUrl, SecretStr

UNREACHABLE = (httpx.HTTPError, ssl.SSLError)
"""httpx lets a failure of TLS through as it is, once the handshake is over."""


def route(url: HttpUrl | None, path: str) -> httpx.URL:
    """`url` may be the API's base, or the route itself."""
    given = httpx.URL(str(url))
    return given.copy_with(path=given.path.rstrip("/").removesuffix(path) + path)


def client(key: SecretStr | None) -> httpx.AsyncClient:
    """With no timeout: httpx's is for each read, so callers put one around the whole call."""
    token = key.get_secret_value().strip() if key else ""
    return httpx.AsyncClient(headers={"Authorization": f"Bearer {token}"} if token else {}, timeout=None)
