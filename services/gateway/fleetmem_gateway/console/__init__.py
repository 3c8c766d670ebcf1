"""The console: pages made on the server, from the same operations that any client calls."""
