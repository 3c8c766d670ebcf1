"""Decisions, a module for each aggregate. Time and ids are arguments, and nothing here does I/O."""
