"""Backups of a whole installation: the `archive`, `saving`, `restoring`, and the `places` they work on."""
