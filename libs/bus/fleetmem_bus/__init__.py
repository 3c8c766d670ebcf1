"""NATS: the connection, requests between services, streams and their consumers."""
