"""Text analysis for the lexical index, and embedding for the vector index."""
