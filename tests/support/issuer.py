"""An OAuth issuer on loopback, for tests. It signs anyone in, by an authorization code with PKCE."""

import base64
import hashlib
import json
import secrets
import time
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from tests.support.loopback import Handler, LoopbackServer

_MAKERS = {
    "RS256": lambda: rsa.generate_private_key(65537, 2048),
    "ES256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate,
}


class FakeIssuer(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)
        self.keys = {}
        """The published keys, by id: an algorithm and a private key each."""
        self.is_down = False
        self.key_fetches = 0
        self.user = {}
        """The claims of whoever signs in."""
        self.grants = {}
        self.url = f"{self.origin}/realm"
        self.usual_key = self.add_key()

    def add_key(self, algorithm="ES256"):
        key_id = secrets.token_hex(4)
        self.keys[key_id] = algorithm, _MAKERS[algorithm]()
        return key_id

    def token(self, key_id=None, **claims):
        """A claim given as None is left out."""
        key_id = key_id or self.usual_key
        algorithm, key = self.keys[key_id]
        claims = {"iss": self.url, "exp": int(time.time()) + 600, **claims}
        given = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(given, key, algorithm, {"kid": key_id})

    def answer(self, path, form):
        """A status, and a document or where to go next."""
        match "down" if self.is_down else path:
            case "/.well-known/oauth-authorization-server/realm":
                endpoints = {
                    f"{name}_endpoint": f"{self.url}/{name}"
                    for name in ("authorization", "token", "registration")
                }
                supported = {
                    "response_types_supported": ["code"],
                    "code_challenge_methods_supported": ["S256"],
                }
                return 200, {"issuer": self.url, "jwks_uri": f"{self.url}/keys", **endpoints, **supported}
            case "/realm/keys":
                self.key_fetches += 1
                return 200, {"keys": [_public(key_id, *each) for key_id, each in dict(self.keys).items()]}
            case "/realm/registration":
                return 201, {**form, "client_id": "client", "token_endpoint_auth_method": "none"}
            case "/realm/authorization":
                self.grants[code := secrets.token_hex(8)] = form
                return 302, f"{form['redirect_uri']}?{urlencode({'code': code, 'state': form['state']})}"
            case "/realm/token":
                grant = self.grants.pop(form["code"])
                digest = hashlib.sha256(form["code_verifier"].encode()).digest()
                assert base64.urlsafe_b64encode(digest).decode().rstrip("=") == grant["code_challenge"]
                token = self.token(aud=grant["resource"], scope=grant.get("scope"), **self.user)
                return 200, {"access_token": token, "token_type": "Bearer", "expires_in": 600}
        return (503 if self.is_down else 404), {}


def _public(key_id, algorithm, key):
    jwk = jwt.get_algorithm_by_name(algorithm).to_jwk(key.public_key(), as_dict=True)
    return {**jwk, "kid": key_id, "use": "sig"}


class _Handler(Handler):
    def do_GET(self):
        target, body = urlsplit(self.path), self.body().decode()
        form = json.loads(body) if body.startswith("{") else dict(parse_qsl(body or target.query))
        status, document = self.server.fake.answer(target.path, form)
        headers = {"Location": document} if status == 302 else {"Content-Type": "application/json"}
        self.reply(status, json.dumps(document).encode(), headers)

    do_POST = do_GET
