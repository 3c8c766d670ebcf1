"""Answers every read: two arms, fusion, ranking, one release gate and a token budget."""
