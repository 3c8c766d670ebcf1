"""The events of LOG. Each carries its aggregate's resulting state, so one read loads the present."""
