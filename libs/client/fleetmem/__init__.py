"""The Python client of fleetmem."""

from fleetmem.client import AsyncClient, Client
from fleetmem_contracts.errors import FleetmemError

__all__ = ["AsyncClient", "Client", "FleetmemError"]
