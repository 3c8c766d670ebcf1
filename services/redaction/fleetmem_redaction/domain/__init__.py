"""Finds and replaces what must not be stored. Pure: no I/O."""
