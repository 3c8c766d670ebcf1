import socket
import threading
from contextlib import aclosing

import pytest

from fleetmem_extraction.domain.findings import ModelFailed
from fleetmem_extraction.domain.prompts import Question
from fleetmem_extraction.endpoint import ChatEndpoint
from fleetmem_extraction.settings import ExtractionSettings
from tests.support.fake_chat import KEY, FakeChat


async def trouble(url, **more):
    endpoint = ChatEndpoint(ExtractionSettings(url=url, model="fake", retries=1, backoff=0, **more))
    async with aclosing(endpoint):
        with pytest.raises(ModelFailed) as failure:
            await endpoint.ask(Question("", "[{}]", {}))
    return failure.value.trouble


async def test_a_wrong_key_is_not_tried_again():
    with FakeChat() as chat:
        assert (await trouble(f"{chat.origin}/v1", key="wrong"), len(chat.requests)) == ("unauthorised", 1)


async def test_a_silent_model_times_out():
    with FakeChat() as chat:
        ended = threading.Event()
        chat.answer = lambda _: ended.wait(60) and 500
        assert await trouble(f"{chat.origin}/v1/chat/completions/", key=KEY, timeout=0.05) == "timeout"
        ended.set()


async def test_a_failure_of_tls_is_unreachable(broken_tls):
    assert await trouble(broken_tls) == "unreachable"


async def test_a_closed_port_is_unreachable():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        assert await trouble(f"http://127.0.0.1:{held.getsockname()[1]}") == "unreachable"
