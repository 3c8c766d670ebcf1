"""A deploy pipeline that tells the fleet what it shipped.

fleetmem publisher add deploys          # prints a url
FLEETMEM_PUBLISHER_URL=... python examples/publisher.py
"""

import asyncio

from fleetmem import FleetmemError
from fleetmem.publisher import Publisher

RELEASES = {"billing-41": "billing 4.1 went out, with the new tax tables.", "search-9": "search 9 went out."}


async def main() -> None:
    async with Publisher(source="deploy-pipeline") as publisher:
        for release, note in RELEASES.items():
            # The release names the event, so running this again stores nothing twice.
            data = {"content": note, "kind": "fact", "tags": ["release"]}
            result = await publisher.request("fleetmem.remember.v1", data, id=release)
            print(release, result["status"], result["id"])
        try:
            await publisher.request("fleetmem.forget.v1", {"id": result["id"]})
        except FleetmemError as refusal:
            print("refused:", refusal.code)


if __name__ == "__main__":
    asyncio.run(main())
