"""Three agents, one room: what one learns and a second proves, the third is told first.

Start `fleetmem up`, then run this with a key that may make keys:

    FLEETMEM_KEY=$(cat DATA/admin.key) python examples/three_agents.py
"""

import secrets
from concurrent.futures import ThreadPoolExecutor

from fleetmem import Client

QUESTION = "How do I clear a stuck deploy lock?"
WORKS = "To clear a stuck deploy lock, run the unlock job."
FAILS = "To clear a stuck deploy lock, restart the deploy job."


def try_it(advice: str) -> bool:
    """Stands for the world, in which only one of the two works."""
    return advice == WORKS


def best_answer(agent: Client, room: str) -> str:
    return agent.recall(QUESTION, spaces=[room]).hits[0].content or ""


def work(agent: Client, room: str, subscription: str, tasks: int) -> None:
    """Sleeps until there is a task, claims it, tries what the room knows, and reports how that went."""
    cursor = None
    while tasks:
        woken = agent.wait_for_wakeups(subscription, cursor=cursor, wait_seconds=50)
        if not woken.wakeups:
            raise TimeoutError("No task came.")
        cursor = woken.cursor
        for wakeup in woken.wakeups:
            agent.claim_task(wakeup.id)
            print(f"The fixer is woken, and claims: {agent.get_task(wakeup.id).content}")
            recalled = agent.recall(QUESTION, spaces=[room])
            for hit in recalled.hits:
                worked = try_it(hit.content or "")
                agent.feedback(recalled.recall_id, [hit.id], 1 if worked else -1)
                if worked:
                    break
            agent.update_task(wakeup.id, "completed", note="The lock is cleared.")
            tasks -= 1


def main() -> None:
    run = secrets.token_hex(3)
    room = f"room:deploys-{run}"
    with Client() as admin:
        keys = [
            admin.create_key(f"{name}-{run}", "writer", rooms=[room]) for name in ("scout", "fixer", "new")
        ]
        scout, fixer, newcomer = (Client(admin.endpoint.url, made.key) for made in keys)
        with scout, fixer, newcomer, ThreadPoolExecutor() as pool:
            scout.remember(WORKS, space=room, kind="lesson")
            scout.remember(FAILS, space=room, kind="lesson")
            print(f"Before, the newcomer is told: {best_answer(newcomer, room)}")

            subscription = fixer.subscribe(["tasks"], states=["submitted"]).subscription
            services = ("billing", "search", "checkout")
            working = pool.submit(work, fixer, room, subscription, len(services))
            for service in services:
                scout.create_task(f"The deploy lock of {service} is stuck.", room=room)
            working.result()

            print(f"The scout sees {len(scout.list_tasks(states=['completed']).tasks)} tasks completed.")
            print(f"After, the newcomer is told: {best_answer(newcomer, room)}")
        for made in keys:
            admin.revoke_key(made.key_id)


if __name__ == "__main__":
    main()
