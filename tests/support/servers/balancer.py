"""Hands each connection to the next of several ports, as a Kubernetes Service does."""

import asyncio
import itertools
import threading
from contextlib import contextmanager, suppress


@contextmanager
def balancer(ports):
    """Yields its URL."""
    turns, loop = itertools.cycle(ports), asyncio.new_event_loop()

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(2**16):
                writer.write(data)
                await writer.drain()
        writer.close()

    async def relay(reader, writer):
        try:
            theirs, to_them = await asyncio.open_connection("127.0.0.1", next(turns))
        except OSError:
            writer.close()
        else:
            await asyncio.gather(copy(reader, to_them), copy(theirs, writer))

    server = loop.run_until_complete(asyncio.start_server(relay, "127.0.0.1", backlog=1024))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        loop.call_soon_threadsafe(server.close)
