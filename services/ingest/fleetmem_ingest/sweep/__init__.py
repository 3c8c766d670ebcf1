"""Applies a policy to what is stored. Each step is safe to repeat, so after a crash the same call goes on."""
