"""Erasure: hide at once, then destroy. Each step is safe to repeat, so a crash only delays it."""
