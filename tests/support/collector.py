"""An OTLP/HTTP trace collector on loopback, for tests."""

from dataclasses import dataclass

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.loopback import Handler, LoopbackServer


@dataclass(frozen=True)
class Span:
    service: str
    name: str
    trace_id: str
    id: str
    parent_id: str
    linked_traces: frozenset


class FakeCollector(LoopbackServer):
    """Use as a context manager, and give `environment` to the process under test."""

    def __init__(self):
        super().__init__(_Handler)
        self.spans = []
        self.received = []
        """Every export, as it came."""
        self.environment = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": self.origin,
            "OTEL_BSP_SCHEDULE_DELAY": "100",
        }

    def trace(self, trace_id):
        return [span for span in self.spans if span.trace_id == trace_id]

    def receive(self, data):
        self.received.append(data)
        for batch in ExportTraceServiceRequest.FromString(data).resource_spans:
            [service] = (
                each.value.string_value for each in batch.resource.attributes if each.key == "service.name"
            )
            self.spans += [
                Span(
                    service.removeprefix("fleetmem-"),
                    span.name,
                    span.trace_id.hex(),
                    span.span_id.hex(),
                    span.parent_span_id.hex(),
                    frozenset(link.trace_id.hex() for link in span.links),
                )
                for scope in batch.scope_spans
                for span in scope.spans
            ]


class _Handler(Handler):
    def do_POST(self):
        self.server.fake.receive(self.body())
        self.reply(200)
