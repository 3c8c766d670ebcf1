"""Draws grounded facts and summaries from conversations."""
