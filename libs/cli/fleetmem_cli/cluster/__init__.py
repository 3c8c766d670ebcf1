"""Bootstraps a cluster: its secrets, its NATS configuration, its streams and its first key."""
