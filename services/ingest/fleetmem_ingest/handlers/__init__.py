"""The operations that ingest performs. Each module defines `handlers(runtime)`."""
