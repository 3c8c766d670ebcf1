"""Runs an installation on one machine: its data folder, and NATS and the services as child processes."""
