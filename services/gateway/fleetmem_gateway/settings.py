from typing import Annotated, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl
from pydantic_settings import NoDecode

from fleetmem_contracts.fields import Identifier, Role
from fleetmem_contracts.settings import Settings
from fleetmem_runtime.settings import COMMAS, ListenSettings, split_commas


class GatewaySettings(ListenSettings):
    """The gateway."""

    allowed_hosts: Annotated[list[str], NoDecode, COMMAS] = Field(
        default=[],
        description="Host names to answer to, separated by commas, besides `localhost`, IP addresses, "
        "`FLEETMEM_HOST`, the certificate's and the public URL's.",
    )
    allowed_origins: Annotated[list[HttpUrl], NoDecode, COMMAS] = Field(
        default=[], description="Web origins that may call, separated by commas, besides the gateway's own."
    )
    max_calls_in_flight: int = Field(
        512,
        ge=2,
        description="Calls in hand at each replica, shared by tenant. One principal may hold half. "
        "More get `unavailable` at once.",
    )
    max_bytes_in_flight: int = Field(
        256 * 2**20,
        ge=16 * 2**20,
        description="Of the bodies over 64 KB in hand at each replica, shared by tenant. More get `unavailable`.",
    )
    max_connections: int = Field(
        8_192,
        ge=16,
        description="At each replica. A further one closes an unused connection of the tenant that has the most.",
    )
    target_call_seconds: float = Field(
        0.5,
        gt=0,
        description="While calls take longer, a replica admits fewer at once, down to 64 or in a flood 16, "
        "and the rest get `unavailable`. "
        "Long polls, bulk operations and audits do not count, and are not refused for it.",
    )
    max_header_seconds: float = Field(
        10,
        gt=0,
        description="The time that a request's line and headers may take to arrive, with any TLS handshake.",
    )
    max_body_seconds: float = Field(
        30, gt=0, description="The time that a request's body may take to arrive."
    )

    @property
    def own_url(self) -> str:
        return self.base_url or f"{'https' if self.tls_cert_file else 'http'}://localhost:{self.port}"

    @property
    def prefix(self) -> str:
        """The public URL's path."""
        return (self.public_url.path or "").rstrip("/") if self.public_url else ""


def _secure(url: str) -> str:
    """Left as given, since an issuer is compared letter for letter."""
    parts = urlsplit(url)
    is_local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    if not (is_local or (parts.scheme == "https" and parts.hostname)):
        raise ValueError("must be an https URL, or an http one on loopback")
    HttpUrl(url)
    return url


def _pairs(value: object) -> object:
    parts = split_commas(value)
    if isinstance(parts, list):
        return {name.strip(): role.strip() for name, _, role in (part.rpartition("=") for part in parts)}
    return value


SecureUrl = Annotated[str, AfterValidator(_secure)]
_Scope = Annotated[str, Field(pattern=r"^[!#-\[\]-~]+$")]


class SignInSettings(Settings):
    """Sign-in with OAuth. The gateway reads these; see [sign-in](sign-in.md)."""

    oauth_issuer: SecureUrl | None = Field(
        None,
        description="The `iss` of the tokens to accept. Needs `FLEETMEM_PUBLIC_URL`. Default: keys only.",
    )
    oauth_jwks_url: SecureUrl | None = Field(
        None, description="The issuer's signing keys. Default: where its metadata says."
    )
    oauth_refresh_seconds: float = Field(300, gt=0, description="How often those keys are fetched again.")
    oauth_audiences: Annotated[list[str], NoDecode, COMMAS] = Field(
        default=[],
        description="A token's `aud` must hold one, separated by commas. "
        "Default: the public URL, alone or with `/mcp` or `/mcp/v2`.",
    )
    oauth_scopes: Annotated[list[_Scope], NoDecode, COMMAS] = Field(
        default=[], description="The scopes that clients are told to ask for, separated by commas."
    )
    oauth_tenant: Identifier | None = Field(
        None, description="The tenant of every token. Default: the one in its tenant claim."
    )
    oauth_tenant_claim: str = Field("tenant", description="The claim that names the tenant.")
    oauth_principal_claim: str = Field(
        "sub", description="The claim that names the principal. Users must not be able to choose its value."
    )
    oauth_role_claim: str = Field(
        "roles", description="The claim whose values grant roles. The highest counts."
    )
    oauth_roles: Annotated[
        dict[Annotated[str, Field(min_length=1)], Role], NoDecode, BeforeValidator(_pairs)
    ] = Field(
        default_factory=lambda: {f"fleetmem:{role}": role for role in get_args(Role) if role != "operator"},
        description="What those values grant, as in `engineers=writer,sre=admin`. Default: `fleetmem:reader` "
        "grants `reader`, and so on up to `admin`.",
    )
    oauth_default_role: Role | None = Field(
        None, description="The role of a token that is granted none. Default: it is refused."
    )
    oauth_rooms_claim: str | None = Field(
        None, description="The claim that lists rooms which the token may read and write. Default: none does."
    )
