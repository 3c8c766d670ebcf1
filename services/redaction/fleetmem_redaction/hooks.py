"""Runs the installed hooks: Python entry points, and HTTP endpoints."""

import asyncio
import inspect
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import entry_points

import httpx
from pydantic import ValidationError

from fleetmem_contracts.errors import FleetmemError
from fleetmem_contracts.hooks import HookRequest, HookResponse
from fleetmem_contracts.messages import HookAnswer, Hooked
from fleetmem_redaction.domain.chain import Chain
from fleetmem_runtime.hooks import HookSettings
from fleetmem_telemetry.tracing import carrier

logger = logging.getLogger(__name__)

_GROUP = "fleetmem.hooks"
_THREADS = 16
_MAX_ANSWER_BYTES = 12 * 2**20

Hook = Callable[[HookRequest], Awaitable[HookResponse]]


class _Failed(Exception):
    """Its message is ours, and so may be shown."""


class Hooks:
    def __init__(self, settings: HookSettings, hooks: dict[str, Hook]) -> None:
        self._settings = settings
        self._hooks = hooks

    async def presence(self, _: bytes) -> Hooked:
        return Hooked(installed=bool(self._hooks))

    async def run(self, data: bytes) -> HookAnswer:
        if not self._hooks:
            return HookAnswer(verdicts=[], failures=["FLEETMEM_HOOKS is not set in the redaction service."])
        request = HookRequest.model_validate_json(data)
        chain, failures = Chain(request.hits), []
        for name, hook in self._hooks.items():
            if chain.hits and (cause := await self._consult(name, hook, request, chain)):
                failures.append(f"The hook {name} {cause}.")
                if self._settings.hook_failure == "closed":
                    return HookAnswer(verdicts=[], failures=failures)
        return HookAnswer(verdicts=chain.verdicts, failures=failures)

    async def _consult(self, name: str, hook: Hook, request: HookRequest, chain: Chain) -> str | None:
        """How it failed, if it did. An exception's message may quote a hit, and is never repeated."""
        try:
            async with asyncio.timeout(self._settings.hook_seconds):
                response = await hook(request.model_copy(update={"hits": chain.hits}, deep=True))
            if not chain.take(response):
                raise _Failed("did not give one verdict for each hit")
        except Exception as error:
            logger.exception("A hook failed", extra={"hook": name})
            return self._cause(error)
        return None

    def _cause(self, error: Exception) -> str:
        match error:
            case _Failed():
                return str(error)
            case TimeoutError():
                return f"did not answer in {self._settings.hook_seconds:g} s"
            case ValidationError():
                return "gave an answer that does not fit the contract"
            case httpx.TransportError():
                return "could not be reached"
        return f"raised {type(error).__name__}"


@asynccontextmanager
async def installed(settings: HookSettings) -> AsyncIterator[Hooks]:
    if not settings.hooks:
        yield Hooks(settings, {})
        return
    headers = {"Content-Type": "application/json"}
    if settings.hook_token:
        headers["Authorization"] = f"Bearer {settings.hook_token.get_secret_value()}"
    # Threads of their own, so that a hook that hangs cannot starve screening.
    threads = ThreadPoolExecutor(_THREADS, "hook")
    try:
        async with httpx.AsyncClient(headers=headers, timeout=None) as client:
            hooks: dict[str, Hook] = {}
            for number, name in enumerate(settings.hooks, 1):
                if name.startswith(("http://", "https://")):
                    # Its address may hold a credential, so callers and logs know it by its place.
                    hooks[f"#{number}"] = partial(_post, client, name)
                else:
                    hooks[name] = partial(_call, threads, _entry_point(name))
            yield Hooks(settings, hooks)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _entry_point(name: str) -> Callable[[HookRequest], object]:
    known = entry_points(group=_GROUP)
    if name not in known.names:
        raise FleetmemError(
            "invalid",
            f"FLEETMEM_HOOKS: each must be an http(s) URL, or an entry point in {_GROUP}. "
            f"Installed there: {', '.join(sorted(known.names)) or 'none'}.",
        )
    function: Callable[[HookRequest], object] = known[name].load()
    return function


async def _call(
    threads: Executor, function: Callable[[HookRequest], object], request: HookRequest
) -> HookResponse:
    if inspect.iscoroutinefunction(function):
        answer: object = function(request)
    else:
        answer = await asyncio.get_running_loop().run_in_executor(threads, function, request)
    return HookResponse.model_validate(await answer if inspect.isawaitable(answer) else answer)


async def _post(client: httpx.AsyncClient, url: str, request: HookRequest) -> HookResponse:
    async with client.stream("POST", url, content=request.model_dump_json(), headers=carrier()) as response:
        if not response.is_success:
            raise _Failed(f"answered HTTP {response.status_code}")
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > _MAX_ANSWER_BYTES:
                raise _Failed("gave an answer of more than 12 MB")
    return HookResponse.model_validate_json(body)
