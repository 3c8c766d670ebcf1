"""Connects agent programs: their configuration, the stdio bridge, and Claude Code's hooks."""
