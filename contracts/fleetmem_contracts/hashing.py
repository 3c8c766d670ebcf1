"""Keyed hashes: how text becomes an id, a subject or an index term without being readable there."""

import hashlib


class Hasher:
    def __init__(self, key: str) -> None:
        self._keyed = hashlib.blake2b(key=hashlib.sha256(key.encode()).digest(), digest_size=32)

    def __call__(self, purpose: str, *parts: str, length: int = 32) -> str:
        """`length` hex digits. Different purposes, or different splits into parts, never collide."""
        state = self._keyed.copy()
        for part in (purpose, *parts):
            encoded = part.encode()
            state.update(b"%d:%b" % (len(encoded), encoded))
        return state.hexdigest()[:length]

    @property
    def fingerprint(self) -> str:
        return self("fingerprint", length=16)
