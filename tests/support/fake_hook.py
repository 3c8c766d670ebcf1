"""An HTTP retrieval hook on loopback, which behaves for each tenant as a test tells it to."""

import json
from collections import defaultdict

from tests.support.loopback import Handler, LoopbackServer

TOKEN = "hook-token-for-tests"


def every(verdict, **more):
    """A behaviour: the same verdict on each hit."""
    return lambda request: {
        "verdicts": [{"id": hit["id"], "verdict": verdict, **more} for hit in request["hits"]]
    }


class FakeHook(LoopbackServer):
    """`behaviours[tenant]` takes the request, and returns the answer or an HTTP status. By default all is kept."""

    def __init__(self):
        super().__init__(_Handler)
        self.behaviours = defaultdict(lambda: every("kept"))
        self.requests = defaultdict(list)
        self.url = f"{self.origin}/check"
        self.environment = {"FLEETMEM_HOOKS": self.url, "FLEETMEM_HOOK_TOKEN": TOKEN}


class _Handler(Handler):
    def do_POST(self):
        fake, request = self.server.fake, json.loads(self.body())
        tenant = request["caller"]["tenant"]
        fake.requests[tenant].append(request)
        answer = (
            fake.behaviours[tenant](request) if self.headers["authorization"] == f"Bearer {TOKEN}" else 401
        )
        status, body = (answer, b"") if isinstance(answer, int) else (200, json.dumps(answer).encode())
        self.reply(status, body)
