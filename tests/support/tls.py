"""TLS for the fake HTTP servers."""

import os
import ssl

import trustme

from tests.support.loopback import Handler, LoopbackServer

AUTHORITY = trustme.CA()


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
