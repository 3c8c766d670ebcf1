"""What every service stands on: its settings, its process, and the serving of operations."""
