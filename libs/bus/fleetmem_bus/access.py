"""ACCESS, where the record of a call waits for the audit."""

from nats.aio.client import Client

from fleetmem_bus.streams import Stream
from fleetmem_contracts import subjects
from fleetmem_contracts.messages import AccessRecord


async def record_access(client: Client, record: AccessRecord) -> None:
    """Returns once it is durable. A record that is sent again within two minutes is stored once."""
    subject = subjects.of_stream(subjects.ACCESS, record.tenant)
    await Stream(client, subjects.ACCESS).publish(
        subject, record.model_dump_json().encode(), record.request_id
    )
