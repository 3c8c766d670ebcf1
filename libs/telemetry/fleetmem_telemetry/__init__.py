"""Traces and logs. Neither ever holds users' text."""
