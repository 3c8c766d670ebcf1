"""Wakes those who have subscribed: by long poll, and by webhook."""
