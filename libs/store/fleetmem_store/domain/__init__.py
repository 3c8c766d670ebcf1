"""State as it is loaded. Nothing here does I/O, so decisions may use it."""
