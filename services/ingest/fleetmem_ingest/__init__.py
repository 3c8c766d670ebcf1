"""The only writer of LOG: screen, load, decide, append."""
