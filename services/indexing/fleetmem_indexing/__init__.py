"""Projects LOG into the lexical and the vector index."""
