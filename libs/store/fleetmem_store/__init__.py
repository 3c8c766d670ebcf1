"""What fleetmem stores, and how it is read: the log's port and adapters, the read model and the repositories."""
