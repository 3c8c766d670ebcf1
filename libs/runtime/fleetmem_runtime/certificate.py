"""A listener's certificate, which is read again when it is renewed."""

import asyncio
import logging
import ssl
from datetime import datetime
from pathlib import Path

from cryptography import x509

from fleetmem_contracts.errors import FleetmemError
from fleetmem_runtime.settings import ListenSettings

logger = logging.getLogger(__name__)

_RENEWAL_SECONDS = 2
_MAX_FILE_BYTES = 2**20


class Certificate:
    """`names` are the host names and addresses that it is for, and `expires_at` is when it ends."""

    def __init__(self, file: Path, key_file: Path) -> None:
        self.file, self.key_file = file, key_file
        self.context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self._load(self._read())

    @classmethod
    def of(cls, settings: ListenSettings) -> "Certificate | None":
        if settings.tls_cert_file is None:
            if settings.tls_key_file:
                raise FleetmemError("invalid", "A TLS key needs its certificate (FLEETMEM_TLS_CERT_FILE).")
            return None
        files = (settings.tls_cert_file, settings.tls_key_file or settings.tls_cert_file)
        return cls(*(file.expanduser().absolute() for file in files))

    async def follow_renewals(self) -> None:
        """New connections get the new certificate. Files that cannot be used leave the old one in place."""
        fault = None
        while True:
            await asyncio.sleep(_RENEWAL_SECONDS)
            try:
                if (contents := self._read()) != self._contents:
                    self._load(contents)
                    logger.info("Loaded the renewed certificate")
                fault = None
            except FleetmemError as error:
                if fault != (fault := error.detail):
                    logger.warning("Kept the old certificate", extra={"cause": fault})

    def _read(self) -> list[bytes]:
        return [_read(self.file), _read(self.key_file)]

    def _load(self, contents: list[bytes]) -> None:
        leaf = _leaf(self.file, contents[0])
        try:
            # On a spare context first, since a load that fails leaves its context half changed.
            for context in (ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), self.context):
                context.load_cert_chain(self.file, self.key_file, password="")
        except OSError as error:
            wanted = (
                f"{self.file} needs its key (--tls-key, or FLEETMEM_TLS_KEY_FILE)"
                if self.key_file == self.file
                else f"{self.key_file} must hold the key of {self.file}"
            )
            raise FleetmemError(
                "invalid",
                f"{wanted}, in PEM format and with no password "
                f"({getattr(error, 'reason', None) or 'it cannot be loaded'}).",
            ) from None
        self._contents = contents
        self.expires_at = leaf.not_valid_after_utc
        self.names = [
            str(name.value)
            for extension in leaf.extensions
            if isinstance(extension.value, x509.SubjectAlternativeName)
            for name in extension.value
            if isinstance(name, x509.DNSName | x509.IPAddress)
        ]


def expiry_of(file: Path) -> datetime:
    """Of the certificate that a listener would serve from it."""
    return _leaf(file, _read(file)).not_valid_after_utc


def _read(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(_MAX_FILE_BYTES)
    except OSError as error:
        raise FleetmemError("invalid", f"{file} cannot be read ({error.strerror}).") from None


def _leaf(file: Path, chain: bytes) -> x509.Certificate:
    try:
        return x509.load_pem_x509_certificate(chain)
    except ValueError:
        raise FleetmemError("invalid", f"{file} holds no certificate in PEM format.") from None
