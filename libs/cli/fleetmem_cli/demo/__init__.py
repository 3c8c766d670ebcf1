"""A small made-up fleet, for a first look at the console."""
