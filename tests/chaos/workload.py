"""Writers, forgetters and readers of several tenants, whose principals and spaces all have the same names."""

import itertools
import random
import threading
import time
from collections import deque
from contextlib import suppress

import httpx

from tests.chaos.history import Call
from tests.support.agents import http

TENANTS = 4
WORKERS = 12
_PAUSE_SECONDS = 0.25
"""Between a worker's calls, which bounds the load at 48 a second."""
_ATTEMPT_SECONDS = 4
"""Shorter than a pause and than the gateway's deadline, so that a retry can race its first attempt."""
_RETRY_SECONDS = 180
_WORDS = (
    "build cache canary deploy disk index lease merge pager queue quota region replica schema shard token"
)


class Clients:
    """Makes calls, through any gateway, and records them."""

    def __init__(self, cluster):
        self.agents = {f"tenant{n}": cluster.agent(f"tenant{n}", "agent", "admin") for n in range(TENANTS)}
        self.calls = []
        self._urls = itertools.cycle(cluster.gateway_urls)
        self._start = time.monotonic()

    def now(self):
        return time.monotonic() - self._start

    def call(self, tenant, operation, arguments, patient=False):
        """A call with an idempotency key, or a `patient` one, is retried through any outage."""
        began, attempts = self.now(), 0
        while True:
            attempts, status, result = attempts + 1, 0, {}
            with suppress(httpx.TransportError):
                response = http().post(
                    f"{next(self._urls)}/v1/{operation}",
                    json=arguments,
                    headers=self.agents[tenant].headers,
                    timeout=_RETRY_SECONDS if patient else _ATTEMPT_SECONDS,
                )
                status, result = response.status_code, response.json()
            retried = patient or "idempotency_key" in arguments
            if status not in (0, 503) or not retried or self.now() > began + _RETRY_SECONDS:
                break
            time.sleep(0.2)
        call = Call(tenant, operation, arguments, began, self.now(), attempts, status, result)
        self.calls.append(call)
        return call


class Workload:
    def __init__(self, clients, seed):
        self._clients = clients
        self._seed = seed
        self._serial = itertools.count()
        self._unchanged = {tenant: deque() for tenant in clients.agents}
        """Writes that nobody has forgotten or revised. Each is taken by one worker."""
        self._recent = {tenant: deque(maxlen=6) for tenant in clients.agents}
        """Writes that were just made or forgotten, which is where a stale read would show."""
        self.stopping = threading.Event()

    def work(self, number):
        rng = random.Random(f"{self._seed}/{number}")
        steps = {
            self._remember: 32,
            self._revise: 5,
            self._forget: 12,
            self._resend: 4,
            self._recall: 25,
            self._get: 14,
            self._list: 3,
            self._trespass: 5,
        }
        while not self.stopping.wait(_PAUSE_SECONDS):
            tenant = rng.choice(list(self._clients.agents))
            [step] = rng.choices(list(steps), steps.values())
            (step if self._recent[tenant] else self._remember)(rng, tenant)

    def _fresh(self, rng):
        """A text that begins with a label of its own, and an idempotency key."""
        label = f"item{next(self._serial)}x"
        return {"content": " ".join([label, *rng.sample(_WORDS.split(), 4)]), "idempotency_key": label}

    def _write(self, tenant, operation, arguments):
        if (call := self._clients.call(tenant, operation, arguments)).acknowledged:
            self._unchanged[tenant].append(call)
            self._recent[tenant].append(call)

    def _take(self, rng, tenant):
        with suppress(IndexError):
            return self._unchanged[tenant].pop() if rng.random() < 0.5 else self._unchanged[tenant].popleft()
        return None

    def _any(self, rng, tenant):
        return rng.choice(self._recent[tenant].copy())

    def _remember(self, rng, tenant):
        # A turn is not de-duplicated by its text, so only its idempotency key keeps a retry from doubling it.
        turn = {"kind": "message", "session": "chaos", "speaker": "user"} if rng.random() < 0.5 else {}
        self._write(tenant, "remember", self._fresh(rng) | turn)

    def _revise(self, rng, tenant):
        if write := self._take(rng, tenant):
            self._write(tenant, "revise", self._fresh(rng) | {"id": write.result["id"]})

    def _forget(self, rng, tenant):
        if write := self._take(rng, tenant):
            id_, mode = write.result["id"], rng.choice(["retract", "retract", "erase"])
            self._clients.call(
                tenant, "forget", {"id": id_, "mode": mode, "confirm": True, "idempotency_key": id_}
            )
            self._recent[tenant].append(write)

    def _resend(self, rng, tenant):
        """A late duplicate, perhaps of what has been forgotten since."""
        write = self._any(rng, tenant)
        self._clients.call(tenant, write.operation, write.arguments)

    def _recall(self, rng, tenant):
        label = self._any(rng, tenant).label
        self._clients.call(
            tenant, "recall", {"query": label, "mode": rng.choice(["hybrid", "keyword", "keyword"])}
        )

    def _get(self, rng, tenant):
        self._clients.call(tenant, "get_memory", {"id": self._any(rng, tenant).result["id"]})

    def _list(self, _, tenant):
        self._clients.call(tenant, "list_memories", {"limit": 10})

    def _trespass(self, rng, tenant):
        write, other = self._any(rng, tenant), rng.choice([each for each in self._recent if each != tenant])
        id_, label = write.result["id"], write.label
        attempts = [
            ("get_memory", {"id": id_}),
            ("forget", {"id": id_, "confirm": True}),
            ("recall", {"query": label, "mode": "keyword"}),
        ]
        self._clients.call(other, *rng.choice(attempts))
