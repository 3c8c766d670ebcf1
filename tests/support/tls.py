"""TLS for `fleetmem up`, and for the fake HTTP servers."""

import os
import ssl

import trustme

from fleetmem_supervisor.folder import DataFolder
from tests.support.installation import FLEETMEM, Installation
from tests.support.loopback import Handler, LoopbackServer

AUTHORITY = trustme.CA()


def certificate_files(write, authority=AUTHORITY):
    """A certificate and its key, for `TlsInstallation`. `write(name, content)` stores a file and returns its path."""
    issued = authority.issue_cert("localhost", "memory.example.com")
    return write("cert.pem", issued.cert_chain_pems[0].bytes()), write(
        "key.pem", issued.private_key_pem.bytes()
    )


class TlsInstallation(Installation):
    """Serves TLS at `public_url`. Its `url` is the second address, without TLS, that its own commands use."""

    def __init__(self, data, cert, key, env=None, command=FLEETMEM):
        super().__init__(data, env, command)
        self.options = ("--host", "localhost", "--tls-cert", cert, "--tls-key", key)
        self.public_url = f"https://localhost:{self.port}"

    def ready(self):
        self.url = DataFolder(self.data).instance().url
        return super().ready()


def certify(server, name):
    """Makes a `LoopbackServer` speak TLS, with a certificate for `name`."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    AUTHORITY.issue_cert(name).configure_cert(context)
    server.http.socket = context.wrap_socket(server.http.socket, server_side=True)


class BrokenTls(LoopbackServer):
    """Shakes hands, and then answers in the clear."""

    def __init__(self):
        super().__init__(_Handler)
        certify(self, "127.0.0.1")
        self.url = self.origin.replace("http:", "https:")


class _Handler(Handler):
    def do_POST(self):
        self.body()
        os.write(self.connection.fileno(), b"HTTP/1.0 204 No Content\r\n\r\n")

    do_GET = do_POST
