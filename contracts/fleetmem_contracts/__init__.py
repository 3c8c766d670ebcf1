"""The single source of fleetmem's operations, events and internal messages."""
