"""Bootstraps a cluster: its secrets, its streams and its first key."""
