"""Through a relay on loopback, which stands for a gateway that lags, fails or has low limits."""

import json
from dataclasses import replace
from http.server import BaseHTTPRequestHandler

import pytest

from tests.support.files import Mover, json_lines
from tests.support.loopback import LoopbackServer

LAG = [{"stage": "keyword", "reason": "The index lags."}]


@pytest.fixture
def relayed(mover):
    """`relayed(meddle)` gives a mover. `meddle(body, forward)` returns a status and a document."""

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))

            def forward():
                response = mover.agent.post(self.path.removeprefix("/v1/"), **json.loads(body))
                return response.status_code, response.json()

            status, document = server.meddle(body, forward)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(document).encode())

        def log_message(self, *_):
            pass

    def through(meddle):
        server.meddle = meddle
        return Mover(replace(mover.agent, url=server.origin), mover.folder)

    with LoopbackServer(Relay) as server:
        yield through


def test_an_export_waits_for_an_index_that_lags_and_fails_rather_than_give_less(mover, relayed):
    mover.agent.remember(content="Here")
    lags = [True, True]

    def lagging(_, forward):
        status, page = forward()
        return status, page | ({"memories": [], "degraded": LAG} if lags and lags.pop() else {})

    failed = relayed(lagging).run("export", "--space", "default", "--wait", "0", status=1)
    assert failed.stdout == ""
    assert "The index lags." in failed.stderr
    assert list(relayed(lagging).by_text("--space", "default")) == ["Here"]


def test_batches_are_split_by_bytes_and_again_for_a_gateway_with_a_lower_limit(relayed):
    sizes = []

    def strict(body, forward):
        sizes.append(len(body))
        return (413, {"code": "too_large", "detail": "Send less."}) if len(body) > 300_000 else forward()

    rows = [{"content": f"Row {n}", "metadata": {"padding": "語" * 5_400}} for n in range(45)]
    assert relayed(strict).take(json_lines(*rows))["stored"] == 45
    assert 300_000 < max(sizes) < 600_000


def test_an_import_that_is_cut_short_serves_nothing_stale_and_a_second_run_ends_it(mover, relayed):
    table = "id,content,superseded_by\n1,Old,2\n2,New,\n"

    def failing(body, forward):
        return (503, {"code": "unavailable", "detail": "Down."}) if b"successor" in body else forward()

    assert "Run it again" in relayed(failing).take(table, status=1)["detail"]
    assert mover.active() == ["New"]
    assert mover.take(table)["superseded"] == 1
