"""`fleetmem up`: one supervisor, with NATS and the services as its children."""
