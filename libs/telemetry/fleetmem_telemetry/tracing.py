"""OpenTelemetry spans, carried across NATS in W3C headers.

Each service has its own provider, so a trace names the services even when they share a process.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext

from opentelemetry import trace
from opentelemetry.trace import Link, Span, SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

_PROPAGATOR = TraceContextTextMapPropagator()
_NO_SPAN = nullcontext(trace.INVALID_SPAN)
Carrier = Mapping[str, str]


class Tracing:
    """Exports over OTLP/HTTP when an `OTEL_EXPORTER_OTLP_*` endpoint is set, and otherwise costs nothing."""

    def __init__(self, service: str) -> None:
        self._is_exporting = _is_exporting()
        self._provider = _exporting_provider(service) if self._is_exporting else trace.NoOpTracerProvider()
        self._tracer = self._provider.get_tracer("fleetmem")

    def span(
        self,
        name: str,
        *,
        parent: Carrier | None = None,
        links: Iterable[Carrier] = (),
        kind: SpanKind = SpanKind.INTERNAL,
    ) -> AbstractContextManager[Span]:
        """A failure is recorded by its code or type, since its message may quote users' text."""
        # A caller's trace is passed on even when nothing is exported, since the audit records its id.
        if self._is_exporting or (parent and parent.get("traceparent")) or _is_in_trace():
            return self._span(name, parent, links, kind)
        return _NO_SPAN

    @contextmanager
    def _span(
        self, name: str, parent: Carrier | None, links: Iterable[Carrier], kind: SpanKind
    ) -> Iterator[Span]:
        contexts = (trace.get_current_span(_PROPAGATOR.extract(link)).get_span_context() for link in links)
        with self._tracer.start_as_current_span(
            name,
            context=None if parent is None else _PROPAGATOR.extract(parent),
            kind=kind,
            links=[Link(context) for context in contexts if context.is_valid],
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            try:
                yield span
            except Exception as error:
                span.set_attribute("error.type", str(getattr(error, "code", type(error).__name__)))
                span.set_status(StatusCode.ERROR)
                raise

    def close(self) -> None:
        if shutdown := getattr(self._provider, "shutdown", None):
            shutdown()


def carrier() -> dict[str, str]:
    """The headers that continue the present trace. `tracestate` is callers' free text, and is dropped."""
    headers: dict[str, str] = {}
    if _is_in_trace():
        _PROPAGATOR.inject(headers)
        headers.pop("tracestate", None)
    return headers


def current_trace_id() -> str | None:
    context = trace.get_current_span().get_span_context()
    return trace.format_trace_id(context.trace_id) if context.is_valid else None


def _is_in_trace() -> bool:
    return trace.get_current_span().get_span_context().is_valid


def _is_exporting() -> bool:
    endpoint = os.getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") or os.getenv("OTEL_EXPORTER_OTLP_ENDPOINT")
    return bool(endpoint) and os.getenv("OTEL_TRACES_EXPORTER") != "none"


def _exporting_provider(service: str) -> trace.TracerProvider:
    # Imported here because the exporter adds a third of a second to every start.
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider(resource=Resource.create({"service.name": f"fleetmem-{service}"}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    return provider
