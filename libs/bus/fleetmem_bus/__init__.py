"""NATS: requests between services, streams, consumers and the log."""
