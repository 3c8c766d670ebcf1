"""OAuth access tokens: JWTs that the operator's issuer signed for this gateway."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import jwt

from fleetmem_contracts.callers import Caller
from fleetmem_contracts.errors import FleetmemError
from fleetmem_gateway.domain.token_claims import ClaimRules, Claims
from fleetmem_gateway.issuer import Issuer

MAX_TOKEN_CHARACTERS = 16_384
_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
"""Public-key only: with a shared-secret algorithm, the published key would be the secret."""
_CLOCK_SKEW_SECONDS = 30
_FAULTS: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: "has expired",
    jwt.ImmatureSignatureError: "is not valid yet",
    jwt.InvalidAudienceError: "is for another audience",
    jwt.InvalidIssuerError: "is from another issuer",
    jwt.MissingRequiredClaimError: "lacks `iss`, `aud` or `exp`",
}


@dataclass(frozen=True)
class Tokens:
    issuer: Issuer
    audiences: Sequence[str]
    rules: ClaimRules

    async def caller(self, token: str) -> Caller:
        if len(token) > MAX_TOKEN_CHARACTERS:
            raise _refused(f"is past the limit of {MAX_TOKEN_CHARACTERS:,} characters")
        try:
            claims = await self._verified(token)
        except (jwt.PyJWTError, ValueError, TypeError, RecursionError) as error:
            raise _refused(_FAULTS.get(type(error), "is not a well-formed JWT")) from None
        return self.rules.caller(claims)

    async def _verified(self, token: str) -> Claims:
        header = jwt.get_unverified_header(token)
        algorithm = header.get("alg")
        for key in await self.issuer.keys(header.get("kid")) if algorithm in _ALGORITHMS else ():
            if key.get("alg", algorithm) == algorithm:
                with suppress(jwt.InvalidSignatureError, jwt.InvalidKeyError):
                    return jwt.decode(
                        token,
                        jwt.PyJWK(key, algorithm),
                        algorithms=_ALGORITHMS,
                        issuer=[self.issuer.url],
                        audience=self.audiences,
                        leeway=_CLOCK_SKEW_SECONDS,
                        options={"require": ["iss", "aud", "exp"]},
                    )
        raise _refused("was not signed by a key of the issuer")


def _refused(fault: str) -> FleetmemError:
    return FleetmemError("unauthenticated", f"The token {fault}. Sign in again.")
