"""How far a stream's consumers and replicas have come."""

from fleetmem_bus.streams import Stream


async def has_handled(stream: Stream, consumer: str, seq: int) -> bool:
    floor = await stream.handled(consumer)
    if floor >= seq:
        return True
    # The floor stays short of a message that was deleted before it was delivered.
    following = await stream.next(">", floor)
    return following is None or following.seq > seq


async def is_current_everywhere(stream: Stream) -> bool:
    info = await stream.info()
    followers = info.get("cluster", {}).get("replicas") or []
    current = [each for each in followers if each["current"] and not each.get("offline")]
    return bool(len(current) == info["config"]["num_replicas"] - 1)
