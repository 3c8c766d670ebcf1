import secrets

from tests.support.agents import http, unique
from tests.support.installation import wait_until
from tests.support.mcp_calls import call, result_of, send
from tests.support.metrics import ports_of, scrape, total
from tests.support.publishing import event, line_of

CALLERS_SPAN = "00f067aa0ba902b7"


def traced(agent, name, carried_in="_meta", **arguments):
    """Calls a tool within a new trace, and returns the trace's id."""
    trace_id = secrets.token_hex(16)
    context = {"traceparent": f"00-{trace_id}-{CALLERS_SPAN}-01", "tracestate": "vendor=quillfern"}
    params = {"name": name, "arguments": arguments, "_meta": context if carried_in == "_meta" else {}}
    result_of(send(agent, "tools/call", params, headers=context if carried_in == "headers" else None))
    return trace_id


def connected(collector, trace_id):
    """The services of the spans that descend from the caller's."""
    reached, services = {CALLERS_SPAN}, set()
    while below := [span for span in collector.trace(trace_id) if span.parent_id in reached]:
        reached = {span.id for span in below}
        services |= {span.service for span in below}
    return services


def linked(collector, trace_id):
    return {span.service for span in collector.spans if trace_id in span.linked_traces}


def test_a_write_continues_the_callers_trace_through_every_service(watched, collector):
    agent = watched.agent(role="reviewer")
    trace_id = traced(agent, "remember", content="Builds use the amber runner pool.")
    wanted = {"gateway", "ingest", "redaction", "indexing", "audit"}
    wait_until(lambda: connected(collector, trace_id) >= wanted, what="the spans to connect")
    [record] = agent.query_audit(operation="remember")["records"]
    assert record["trace_id"] == trace_id


def test_a_recall_continues_a_trace_given_in_http_headers(watched, collector):
    trace_id = traced(watched.agent(), "recall", "headers", query="Which runner pool?")
    wait_until(lambda: connected(collector, trace_id) >= {"gateway", "retrieval", "redaction", "audit"})


async def test_a_published_event_continues_its_publishers_trace(watched, collector):
    trace_id = secrets.token_hex(16)
    message = event(content="Published by a pipeline.") | {"traceparent": f"00-{trace_id}-{CALLERS_SPAN}-01"}
    async with line_of(watched.nats(), watched.agent()) as line:
        await line.ask(message)
    wait_until(lambda: connected(collector, trace_id) >= {"ingest", "redaction", "indexing", "audit"})


def test_a_batch_links_to_each_trace_that_it_does_not_continue(watched, collector, embeddings):
    agent = watched.agent()
    embeddings.hang()
    try:
        # The vector index is held at the first write, so the others reach it as one batch.
        agent.remember(content=(first := unique("Held back")))
        wait_until(lambda: any(first in text for text in embeddings.inputs))
        traces = [traced(agent, "remember", content=f"Queued write {number}.") for number in range(3)]
    finally:
        embeddings.repair()

    def batches():
        return [span for span in collector.trace(traces[-1]) if span.linked_traces >= set(traces[:-1])]

    wait_until(lambda: "indexing" in {span.service for span in batches()})


def test_no_span_log_line_or_metric_holds_a_callers_text(watched, collector):
    agent, word = watched.agent(), "quillfern"
    text = {"space": word, "tags": [word], "metadata": {word: word}, "about": word, "idempotency_key": word}
    stored = agent.remember(content=f"{word} is at postgres://app:Fake-pw-5521@db.example/x", **text)
    agent.revise(id=stored["id"], content=f"{word} moved.", reason=word)
    agent.recall(query=word, spaces=[word], tags=[word])
    agent.refused("remember", content=word, kind=word)
    agent.refused(word)
    agent.refused("get_memory", id=word)
    call(agent, word)
    send(agent, word, {word: word})
    send(agent, "tools/call", {"name": [word]})
    http().get(f"{agent.url}/{word}?{word}")
    last = traced(agent, "remember", content=word)
    wait_until(
        lambda: connected(collector, last) | linked(collector, last) >= {"gateway", "indexing", "audit"}
    )
    emitted = b"".join(collector.received).decode(errors="replace") + watched.output()
    emitted += repr(scrape(*ports_of(watched)))
    assert "gateway revise" in emitted
    assert word not in emitted
    assert "Fake-pw-5521" not in emitted


def test_calls_redactions_and_degraded_answers_are_counted(watched, embeddings):
    agent, before = watched.agent(), scrape(*ports_of(watched))
    agent.remember(content="Use postgres://app:Fake-pw-5521@db.example/x")
    agent.refused("remember")
    http().post(f"{agent.url}/v1/remember")
    embeddings.status = 500
    try:
        agent.recall(query=unique("unseen"))
    finally:
        embeddings.repair()
    grown = scrape(*ports_of(watched)) - before
    for outcome in ("ok", "invalid", "unauthenticated"):
        assert total(grown, "fleetmem_calls_total", operation="remember", outcome=outcome) == 1
    assert total(grown, "fleetmem_calls_seconds_count", operation="remember") == 2
    assert total(grown, "fleetmem_requests_total", service="retrieval", operation="recall") == 1
    assert total(grown, "fleetmem_redactions_total") == 1
    assert total(grown, "fleetmem_degraded_total", operation="recall") >= 1


def test_a_stuck_consumers_lag_grows_and_then_clears(watched, embeddings):
    def lag():
        series = scrape(*ports_of(watched))
        return max(value for (name, _), value in series.items() if name == "fleetmem_consumer_lag_seconds")

    agent = watched.agent()
    embeddings.hang()
    try:
        agent.remember(content=unique("Waiting for the embedder"))
        wait_until(lambda: lag() >= 1)
    finally:
        embeddings.repair()
    wait_until(lambda: lag() < 1)


def test_each_process_answers_its_own_probes(watched):
    for port in ports_of(watched):
        assert [
            http().get(f"http://127.0.0.1:{port}/{path}").status_code for path in ("healthz", "readyz")
        ] == [200, 200]
        assert total(scrape(port), "fleetmem_ready") >= 2
