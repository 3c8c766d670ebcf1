"""Finds secrets in what callers send."""
