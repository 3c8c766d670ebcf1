"""Chains every event and call, signs checkpoints, and verifies."""
