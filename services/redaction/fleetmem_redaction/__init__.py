"""Finds secrets, personal data and planted instructions, and runs hooks."""
