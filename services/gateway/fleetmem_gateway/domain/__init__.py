"""The gateway's rules. Time is an argument, and nothing here does I/O."""
