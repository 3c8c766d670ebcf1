"""The NATS credentials of publishers, for `fleetmem up` and for a cluster alike."""
