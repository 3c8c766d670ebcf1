"""Filters, ranking and budgets. Time is an argument, and nothing here does I/O."""
